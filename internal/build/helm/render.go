// Package helm renders charts, and leads each field back to its template or values line.
//
// A rendering loads the chart and its dependencies (package charts), merges the values, holds them against the
// chart's schema, executes the templates (package templates), and puts their documents into Helm's order.
package helm

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// rendering is a release on its way to a unit.
type rendering struct {
	Release
	input *load.Input
	unit  *unit.Unit
	// onDefaults says that nobody has chosen values, so that the chart may well demand some.
	onDefaults bool
	// given is the layers of Values that are at hand, and merged what they come to.
	given  []*valuesTree
	merged map[string]any
	// members are the chart and the subcharts that are turned on, each before its own subcharts.
	members []*member
	// printed is what the templates wrote, once they have, and documents are its parts.
	printed   *yamltext.Source
	documents []*document

	// These are worked out on first use, since only findings need them.
	settings    func() []*setting
	secretTexts func() []string
	secretNames func() templates.Names
	namesInData func() templates.Names
}

// errStopped ends a rendering whose unit has the finding that says why.
var errStopped = errors.New("the chart is not rendered")

// Render makes the unit of a release, which the caller names. A fault of the chart or its values is a finding in the unit.
func Render(input *load.Input, release Release) (*unit.Unit, error) {
	return newRendering(input, release).finish()
}

func newRendering(input *load.Input, release Release) *rendering {
	r := &rendering{Release: release, input: input}
	r.unit = &unit.Unit{Namespace: release.Namespace, Maps: map[*yamltext.Source]unit.SourceMap{}}
	r.settings, r.secretTexts, r.secretNames = sync.OnceValue(r.listSettings), sync.OnceValue(r.listSecretTexts), sync.OnceValue(r.listSecretNames)
	r.namesInData = sync.OnceValue(r.listNamesInData)
	r.unit.CopySearches = []unit.SecretSearch{sync.OnceValue(r.listCopiedSecrets)}
	r.unit.InputSearches = []unit.SecretSearch{sync.OnceValue(r.listSecretInputs)}
	return r
}

func (r *rendering) finish() (*unit.Unit, error) {
	err := r.render()
	if errors.Is(err, files.ErrTooLarge) {
		return nil, err
	}
	if err != nil {
		r.unit.Missing = unit.TheBuild
		r.reportError(err)
	} else if r.lacksValues() {
		r.unit.Missing = unit.SomeObjects
	}
	if r.input.Purpose == load.ToPrint && err != nil {
		for i, f := range r.unit.Findings {
			if f.Rule() == finding.Unchecked { // there is nothing to print
				r.unit.Findings[i] = f.WithRule(finding.HelmRender)
			}
		}
	}
	return r.unit, nil
}

func (r *rendering) render() error {
	root, err := loadChart(r.input, r.Chart)
	if err != nil {
		return err
	}
	if err := r.mergeLayers(); err != nil {
		return err
	}
	if root.IsLibrary() {
		return r.checkLibrary(root)
	}
	if err := r.chooseMembers(root); err != nil {
		return err
	}
	if !r.isInFocus() {
		return nil
	}
	r.checkGivenKeys()
	result, err := r.execute(templates.FirstDraw)
	if err != nil {
		return err
	}
	if r.input.Purpose == load.ToPrint && len(result.Chances) > 0 {
		if err := r.refuseChance(result); err != nil {
			return err
		}
	}
	r.addCRDs()
	r.addDocuments(result)
	return nil
}

func (r *rendering) isInFocus() bool {
	if r.input.Focus == nil {
		return true
	}
	for _, m := range r.members {
		for _, file := range m.Files {
			if r.input.IsInFocus(file.Path) {
				return true
			}
		}
	}
	// A value that is set as text may be a file's.
	return slices.ContainsFunc(r.Values, func(layer Layer) bool {
		return layer.AsText || layer.File != "" && r.input.IsInFocus(layer.File)
	})
}

func (r *rendering) lacksValues() bool {
	return slices.ContainsFunc(r.Values, func(layer Layer) bool { return layer.Unknown })
}

// checkLibrary only parses, since a library's definitions mean nothing without a chart that uses them.
func (r *rendering) checkLibrary(library *charts.Chart) error {
	r.members = []*member{{source: source{Chart: library, pulled: r.Pulled, askedAt: r.Place}}}
	for _, name := range slices.Sorted(maps.Keys(library.Templates)) {
		if failure := library.Templates[name].Parse(); failure != nil && path.Base(name)[0] == '_' {
			return failure
		}
	}
	return nil
}

func (r *rendering) execute(draw templates.Draw) (*templates.Result, error) {
	root := r.members[0]
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	if wanted := root.Helm.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, capabilities.KubeVersion.String()) {
		place := root.own(root.Files[charts.MetadataName].PlaceOf(yamlnode.Turn{Key: "kubeVersion"}))
		refusal := finding.New(finding.HelmRender, "the chart needs Kubernetes %s, and not %s", wanted, capabilities.KubeVersion.Version)
		return nil, r.stop(refusal.WithHelp("give the cluster's version with --kubernetes-version").In(public(place)))
	}
	options := common.ReleaseOptions{Name: cmp.Or(r.Name, "release-name"), Namespace: cmp.Or(r.Namespace, "default"), Revision: 1, IsInstall: true}
	values, err := util.ToRenderValuesWithSchemaValidation(root.processed, r.merged, options, capabilities, true)
	if err != nil {
		return nil, r.stopOnSubchartValues()
	}
	if draw == templates.FirstDraw && !r.SkipSchema {
		if err := r.checkSchemas(values["Values"].(common.Values)); err != nil {
			return nil, err
		}
	}
	scope, err := templates.Scope(root.processed, values)
	if err != nil {
		return nil, err
	}
	var entries []templates.Entry
	for _, m := range r.members {
		entries = append(entries, m.entries(scope)...)
	}
	result, failure := templates.Run(entries, draw)
	if failure != nil {
		return nil, failure
	}
	return result, nil
}

// refuseChance stops a release whose output is another with other stand-ins.
func (r *rendering) refuseChance(first *templates.Result) error {
	second, err := r.execute(templates.SecondDraw)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(first.Outputs)) {
		if isNotes(name) || first.Outputs[name].Text == second.Outputs[name].Text {
			continue
		}
		// One file may keep what it drew in the values, for another to write.
		chance := first.Chances[max(0, slices.IndexFunc(first.Chances, func(c templates.Chance) bool { return c.Entry == name }))]
		refusal := finding.New(finding.HelmRender, "%s depends on %s, which gives another result on each run", name, chance.Function)
		const help = "give the value yourself, or render with Helm; a stand-in could be a password that anyone can predict"
		return r.stop(refusal.WithHelp(help).In(r.placeOfNode(chance.Node, chance.Node.Offset())))
	}
	return nil
}
