package helm

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// OwnChart is a chart of the input, on its defaults or on the values that the user gave.
type OwnChart struct {
	unit.Placement
	input   *load.Input
	release Release
}

// OwnCharts lists the charts in the input's paths, whether or not a cluster deploys them. It skips library charts.
func OwnCharts(input *load.Input) (own []OwnChart, _ error) {
	layers, err := givenLayers(input)
	if err != nil {
		return nil, err
	}
	folders := chartFolders(input.Listed)
	for _, f := range input.Listed {
		path := filepath.Dir(f.Path)
		if isArchive(f) {
			path = f.Path
		} else if filepath.Base(f.Path) != charts.MetadataName || !folders[path] || !folders.standsAlone(input, path) {
			continue
		}
		if loaded := Load(input, path); loaded == nil || !loaded.IsLibrary() {
			release := Release{
				Chart:     path,
				Name:      input.Charts.ReleaseName,
				Namespace: input.Charts.Namespace,
				Values:    layers,
			}
			own = append(own, OwnChart{placementOf(input, path), input, release})
		}
	}
	return own, nil
}

// Path is the chart's folder or archive, as the user would type it.
func (c OwnChart) Path() string { return filepath.Clean(c.release.Chart) }

// Explorable returns what the search needs. It is not ok for a chart that cannot be put together.
func (c OwnChart) Explorable() (_ explore.Chart, ok bool) { return explorable(c.input, c.release) }

// Variant is a rendering of a chart with the changes that exploring has made.
type Variant struct {
	Changes explore.Variant
	// Unit has the objects, and the findings of the build other than a template's failure.
	Unit *unit.Unit
	// Outcome is complete except for its Faults, which only linting the objects can fill in.
	Outcome explore.Outcome

	rendering *rendering
}

// Render renders a variant, bypassing the memo.
// It leaves out the rules about values, since a variant's values are not the user's.
func (c OwnChart) Render(changes explore.Variant) *Variant {
	release := c.release
	release.Name = cmp.Or(changes.ReleaseName, release.Name)
	release.Stamp = Stamp{
		Metadata: changes.VersionMetadata,
		Note:     "Flux and many release pipelines add such a plus to a chart's version",
	}
	release.Values = withSettings(release.Values, changes.Settings)

	v := &Variant{Changes: changes, rendering: newRendering(c.input, release)}
	v.rendering.trace = &v.Outcome.Trace
	if err := v.render(); err != nil {
		v.rendering.built.Missing = unit.TheBuild
		v.Outcome.Failure, _ = errors.AsType[*templates.Failure](err)
		if !errors.Is(err, errStopped) && v.Outcome.Failure == nil {
			v.rendering.report(v.rendering.findingOf(err))
		}
	}
	v.Unit = &unit.Unit{Built: v.rendering.built, Placement: c.Placement}
	v.Unit.Order = c.input.Order
	return v
}

// withSettings adds a variant's settings to the given layers in Helm's order: a values file goes before
// the user's --set, and another --set goes after it.
func withSettings(given []Layer, settings []explore.Setting) []Layer {
	inFile, bySet := splitBySet(settings)
	firstSet := slices.IndexFunc(given, func(layer Layer) bool { return layer.Set != "" })
	if firstSet < 0 {
		firstSet = len(given)
	}
	return slices.Concat(given[:firstSet], []Layer{{explored: inFile}}, given[firstSet:], []Layer{{explored: bySet}})
}

func splitBySet(settings []explore.Setting) (inFile, bySet []explore.Setting) {
	for _, s := range settings {
		if s.Kind == explore.FromSet {
			bySet = append(bySet, s)
		} else {
			inFile = append(inFile, s)
		}
	}
	return inFile, bySet
}

func (r *rendering) mergeExplored(settings []explore.Setting) {
	values := explore.Variant{Settings: settings}.Values()
	r.given = append(r.given, &valuesTree{root: nodeWithNulls(values), explored: settings})
	r.merged = loader.MergeMaps(r.merged, values)
}

func (v *Variant) render() error {
	r := v.rendering
	loaded, err := loadChart(r.input, r.Chart)
	if err != nil {
		return err
	}
	if err := r.mergeLayers(); err != nil {
		return err
	}
	if err := r.chooseMembers(member{Chart: loaded}); err != nil {
		return err
	}
	capabilities, err := r.compatibleCapabilities()
	if err != nil {
		return err
	}
	done, err := r.runTemplates(capabilities, templates.FirstStubs)
	for i, m := range r.members {
		for _, violation := range done.violations[i] {
			violation.Path = slices.Concat(m.keys, violation.Path)
			v.Outcome.Violations = append(v.Outcome.Violations, violation)
		}
	}
	if err != nil {
		return err
	}
	// No values change the files of crds/, so they only define their kinds.
	for _, m := range r.members {
		for _, file := range m.CRDs() {
			r.built.Definitions = append(r.built.Definitions, file.Source)
		}
	}
	r.addDocuments(done.result)
	return nil
}
