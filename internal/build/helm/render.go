// Package helm renders charts, and traces each field back to its line in a template or in the values.
//
// A rendering loads the chart and its dependencies (package charts), merges the values, validates them against the
// chart's schema, executes the templates (package templates), and puts their documents into Helm's order.
//
// A member is the chart or one of its enabled subcharts. A setting is one key or item of some values, as it is
// written. It is given if it comes from the user or a deployer, and not from a chart's values.yaml.
//
// Most files are grouped by a prefix. sourcemap traces a field to its line, review has the rules about values,
// secrets decides what a report may show, editor answers the language server, and variant renders for --explore.
package helm

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// rendering is the state of rendering one release. Afterwards, it is the source map of the result.
type rendering struct {
	Release
	input *load.Input
	built unit.Built
	// given has the layers of Values that are available.
	given []*valuesTree
	// defaults is the merge of the layers that are AsDefaults, and merged is that of the others.
	defaults, merged map[string]any
	// mergedFrom has the text of each of those layers, for the memo's key.
	mergedFrom []byte
	// members are the chart and its enabled subcharts, each before its own subcharts.
	members []*member
	// allCharts also has the subcharts that are disabled or not available.
	allCharts *reads.Chart
	// result is what the templates wrote. printed joins that into one text, and documents are the parts of that text.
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

// errStopped ends a rendering that has already reported why.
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
		r.built.Missing = unit.SomeObjects
		r.built.HasPlaceholders = r.built.Mentions(HiddenValue)
	}
	r.built.Reviews = []unit.Review{newReview(r, func() []*valuesTree { return r.given })}
	r.built.Inputs = append(r.built.Inputs, r.isBuiltFrom)
	if r.ByController && !r.Pulled {
		r.built.Reads = r.chartsRead()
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
	result, err := r.execute(templates.FirstStubs)
	if err != nil {
		return err
	}
	r.result = result
	if len(result.StubbedCalls) > 0 {
		r.built.StubSearches = append(r.built.StubSearches, func() []finding.Finding { return r.reportStubs(result) })
	}
	for _, failure := range result.Skipped {
		r.report(r.findingOfFailure(failure))
		r.built.Missing = unit.SomeObjects
	}
	r.addCRDs()
	r.built.AsksForKinds = r.ByController && r.asksForKinds()
	r.addDocuments(result)
	r.built.LacksValues = r.OnDefaults && slices.ContainsFunc(r.documents, r.passesOnBlank)
	r.built.LacksValuesFile = r.lacksValuesFile()
	return nil
}

// texts returns the values and the files that the objects would be built from.
// It leaves out the files that only describe the chart, since their prose may name any kind.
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
	// A value that is set as text may be the content of any file.
	return slices.ContainsFunc(r.Values, func(layer Layer) bool {
		return layer.AsText || layer.File != "" && r.input.IsInFocus(layer.File)
	})
}

// checkLibrary only parses a library chart, since its templates mean nothing without a chart that uses them.
func (r *rendering) checkLibrary(library *member) error {
	r.members = []*member{library}
	for _, name := range slices.Sorted(maps.Keys(library.Templates)) {
		if failure := library.Templates[name].Parse(); failure != nil && templates.IsPartial(name) {
			return failure
		}
	}
	return nil
}
