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

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Release is a chart with one set of values.
type Release struct {
	// Chart is the path of a chart's folder or archive.
	Chart string
	// Name and Namespace default to "release-name" and "default".
	Name, Namespace string
	// Values are merged in order over the chart's own, so the last one wins.
	Values []Layer
	// OnDefaults says that nobody has chosen values, so that the chart may well demand some.
	OnDefaults bool
	// SkipDefaults leaves the chart's own values.yaml out. The files of Values that are AsDefaults take its place.
	SkipDefaults bool
	// Stamp is put into the chart's version, if it is set.
	Stamp Stamp
	// ObeysLock takes a remote dependency at the version of Chart.lock, even if Chart.yaml asks for another, as Flux does.
	ObeysLock bool
	// IncludeCRDs adds the files of crds/ to the objects.
	IncludeCRDs bool
	// SkipTests leaves out the hooks of helm test, and SkipHooks all hooks.
	SkipTests, SkipHooks bool
	// SkipSchema does not hold the values against values.schema.json.
	SkipSchema bool
	// KubernetesVersion is what .Capabilities says in place of the run's version, if it is set.
	KubernetesVersion string
	// CRDs and APIVersions add to what .Capabilities has from Kubernetes, the input and the chart itself. CRDs may be nil.
	CRDs        func() []*yaml.Node
	APIVersions []string
	// OnlyAPIVersions says that APIVersions take the place of the cluster's, and add only to the groups that Helm itself knows.
	OnlyAPIVersions bool
	// Pulled says that the chart is not the user's. A fault then stands on the values that cause it, or
	// else on Place, and a warning is shown only where the values cause it.
	Pulled bool
	// ByController says that Flux or Argo CD renders the chart, with no files but those of its source.
	ByController bool
	// WithoutCluster says that lookup finds nothing in the real release either, as under Argo CD and kustomize.
	WithoutCluster bool
	// Location is the text that asks for the release. It is zero for a chart that is judged alone.
	Location finding.Location
}

func (r Release) releaseName() string { return cmp.Or(r.Name, standInName) }

func (r Release) releaseNamespace() string { return cmp.Or(r.Namespace, "default") }

// Hidden replaces a value that is not known or cannot be masked. As a placeholder, it is not judged.
const Hidden = "${hidden}"

// Layer is some values. It has one of File, Set and Node, or none if it is Unknown.
type Layer struct {
	// File is the path of a values file. With AsDefaults it is a part of the chart, so that a later null removes its keys.
	File       string
	AsDefaults bool
	// Set is in the form of Helm's --set. With AsText it is that of --set-string.
	Set    string
	AsText bool
	// Node is a mapping that lies inside another object.
	Node *yaml.Node
	// Locate gives the place of what some steps lead to from Node. For Set it gets no steps. It may be nil.
	Locate func(steps []yamlnode.Step) finding.Location
	// LocateKey is for a Set whose key is written apart from its value. It gets no steps, and may be nil.
	LocateKey func(steps []yamlnode.Step) finding.Location
	// Secret values are never shown.
	Secret bool
	// Unknown says that values are missing here, so an error that they could mend is only unchecked.
	Unknown bool
	// Placeholders says that only single values are missing, and that the next layer has placeholders for them.
	Placeholders bool

	// explored has the settings of a variant, in place of any other values.
	explored []explore.Setting
}

// rendering is a release on its way to its objects.
type rendering struct {
	Release
	input *load.Input
	built unit.Built
	// given is the layers of Values that are at hand. Those that are AsDefaults come to defaults, and the others to merged.
	given            []*valuesTree
	defaults, merged map[string]any
	// mergedFrom has the text of each of those layers, for the memo's key.
	mergedFrom []byte
	// members are the chart and the subcharts that are turned on, each before its own subcharts.
	members []*member
	// allCharts also has the subcharts that are off, or not at hand.
	allCharts *reads.Chart
	// result is what the templates wrote, once they have. printed is that as one text, and documents are its parts.
	result    *templates.Result
	printed   *yamltext.Source
	documents []*document
	// trace is nil unless the release is a variant.
	trace *templates.Trace

	// These are worked out on first use, since only findings need them.
	settings    func() []*setting
	winners     func() map[string]*setting
	secretTexts func() []string
	secretNames func() templates.Names
	namesInData func() templates.Names
	analysis    func() (*reads.Analysis, error)
	probes      *lazy.Map[string, probe]
}

// errStopped ends a rendering that has the finding that says why.
var errStopped = errors.New("the chart is not rendered")

func newRendering(input *load.Input, release Release) *rendering {
	r := &rendering{Release: release, input: input, probes: &lazy.Map[string, probe]{}}
	r.settings = sync.OnceValue(r.listSettings)
	r.winners = sync.OnceValue(r.listWinners)
	r.secretTexts = sync.OnceValue(r.listSecretTexts)
	r.secretNames = sync.OnceValue(r.listSecretNames)
	r.namesInData = sync.OnceValue(r.listNamesInData)
	r.analysis = sync.OnceValues(r.analyze)
	r.built.Secret.CopySearches = []unit.CopySearch{sync.OnceValue(r.searchCopies)}
	r.built.Secret.InputSearches = []unit.InputSearch{sync.OnceValue(r.listSecretInputs)}
	return r
}

// Build renders a release. A fault of the chart or its values is a finding in the result.
func Build(input *load.Input, release Release) (unit.Built, error) {
	r := newRendering(input, release)
	switch err := r.render(); {
	case errors.Is(err, files.ErrTooLarge):
		return unit.Built{}, err
	case err != nil:
		r.fail(err)
	case r.lacksValuesFile():
		r.built.Missing, r.built.Placeholders = unit.SomeObjects, r.built.Mentions(Hidden)
	}
	r.built.Reviews = []unit.Review{newReview(r, func() []*valuesTree { return r.given })}
	r.built.Inputs = append(r.built.Inputs, r.isBuiltFrom)
	if r.ByController && !r.Pulled {
		r.built.Reads = r.reads()
	}
	if !r.Pulled {
		r.built.Reads = append(r.built.Reads, r.environmentsRead()...)
	}
	return r.built, nil
}

func (r *rendering) render() error {
	loaded, err := loadChart(r.input, r.Chart)
	if err != nil {
		return err
	}
	root := member{Chart: loaded, pulled: r.Pulled, askedAt: r.Location}
	r.built.ChartName = loaded.Helm.Name()
	if err := r.mergeLayers(); err != nil {
		return err
	}
	if root.IsLibrary() {
		return r.checkLibrary(&root)
	}
	if err := r.chooseMembers(root); err != nil {
		return err
	}
	if r.input.Postpones() {
		r.built.Postponed = r.texts()
		return nil
	}
	if !r.isInFocus() {
		return nil
	}
	result, err := r.execute(templates.FirstDraw)
	if err != nil {
		return err
	}
	r.result = result
	if len(result.Chances) > 0 {
		r.built.StandIns = append(r.built.StandIns, func() []finding.Finding { return r.reportStandIns(result) })
	}
	for _, failure := range result.Skipped {
		r.report(r.findingOfFailure(failure))
		r.built.Missing = unit.SomeObjects
	}
	r.addCRDs()
	r.built.AsksForKinds = r.ByController && r.asksForKinds()
	r.addDocuments(result)
	r.built.LacksValues = r.OnDefaults && slices.ContainsFunc(r.documents, r.handsOnBlank)
	r.built.LacksValuesFile = r.lacksValuesFile()
	return nil
}

// texts are the values and the files, less those that only describe the chart and speak of kinds in prose.
func (r *rendering) texts() unit.Texts {
	texts := unit.Texts{r.mergedFrom}
	for _, m := range r.members {
		for name, file := range m.Files {
			if name != charts.MetadataName && name != "README.md" {
				texts = append(texts, file.Source.Text)
			}
		}
	}
	return texts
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

// checkLibrary only parses, since a library's definitions mean nothing without a chart that uses them.
func (r *rendering) checkLibrary(library *member) error {
	r.members = []*member{library}
	for _, name := range slices.Sorted(maps.Keys(library.Templates)) {
		if failure := library.Templates[name].Parse(); failure != nil && path.Base(name)[0] == '_' {
			return failure
		}
	}
	return nil
}
