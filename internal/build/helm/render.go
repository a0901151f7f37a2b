// Package helm renders charts, and leads each field back to its template or values line.
//
// A rendering loads the chart and its dependencies (package charts), merges the values, holds them against the
// chart's schema, executes the templates (package templates), and puts their documents into Helm's order.
package helm

import (
	"errors"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// rendering is a release on its way to its objects.
type rendering struct {
	Release
	input *load.Input
	built unit.Built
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

// errStopped ends a rendering that has the finding that says why.
var errStopped = errors.New("the chart is not rendered")

// Build renders a release. A fault of the chart or its values is a finding in the result.
func Build(input *load.Input, release Release) (unit.Built, error) {
	r := &rendering{Release: release, input: input}
	r.settings = sync.OnceValue(r.listSettings)
	r.secretTexts = sync.OnceValue(r.listSecretTexts)
	r.secretNames = sync.OnceValue(r.listSecretNames)
	r.namesInData = sync.OnceValue(r.listNamesInData)
	r.built.Secret.CopySearches = []unit.SecretSearch{sync.OnceValue(r.listCopiedSecrets)}
	r.built.Secret.InputSearches = []unit.SecretSearch{sync.OnceValue(r.listSecretInputs)}

	switch err := r.render(); {
	case errors.Is(err, files.ErrTooLarge):
		return unit.Built{}, err
	case err != nil:
		r.fail(err)
	case slices.ContainsFunc(r.Values, func(layer Layer) bool { return layer.Unknown && !layer.Placeholders }):
		r.built.Missing = unit.SomeObjects
	}
	return r.built, nil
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
	if len(result.Chances) > 0 {
		r.built.StandIns = append(r.built.StandIns, func() []finding.Finding { return r.reportStandIns(result) })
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
