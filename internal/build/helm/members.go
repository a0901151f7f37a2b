package helm

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// member is a chart or subchart of a release. A chart that is used under two aliases is two members.
type member struct {
	*charts.Chart
	// pulled says that its files are not the user's.
	// Their faults are then reported at askedAt, which asks for the chart.
	pulled  bool
	askedAt finding.Location
	// absent has the reason for each dependency that is not available, by its alias or else its name.
	absent map[string]unit.Built

	// processed is the chart after Helm has processed it. keys lead from the release's values to the chart's own.
	processed *chart.Chart
	keys      []string
}

// isOwn reports whether the chart is the user's to change, and neither pulled nor in an archive.
func (m *member) isOwn() bool { return !m.pulled && !m.Packed }

// loadedCharts is keyed by the path as it was written, since findings name a chart's files by that path.
var loadedCharts = snapshot.Func[string, *charts.Chart]{Name: "chart's files"}

func loadChart(input *load.Input, path string) (*charts.Chart, error) {
	type chartAt string
	path = filepath.Clean(path)
	return load.Once(input, chartAt(path), func() (*charts.Chart, error) {
		return load.Memoize(input, loadedCharts, path, func(from files.Files) (*charts.Chart, error) {
			return charts.Load(from, path)
		})
	})
}

// Load reads the chart at a path, as a rendering does. It returns nil if that fails, which Build reports.
func Load(input *load.Input, path string) *charts.Chart {
	loaded, err := loadChart(input, path)
	if err != nil {
		return nil
	}
	return loaded
}

// maxMembers bounds a release whose dependencies multiply each other by their aliases.
const maxMembers = 1000

// candidates are the charts that may become members. Helm copies a chart while it processes it,
// but keeps the pointers to its files. So each is keyed by its first file.
type candidates map[*common.File]member

// chooseMembers has Helm apply the aliases, conditions and tags.
func (r *rendering) chooseMembers(root member) error {
	all := candidates{}
	processed, _, err := r.assemble(all, root, true, 0)
	if err != nil {
		return err
	}
	r.allCharts = all.withDependencies(processed)
	if r.SkipDefaults {
		processed.Values = r.defaults
	}
	processed.Metadata.Version = r.Stamp.apply(processed.Metadata.Version)
	err = chartutil.ProcessDependencies(processed, r.merged)
	r.addMember(all, processed, nil)
	if err != nil {
		return r.stopOnSubchartValues()
	}
	for _, m := range r.members {
		for _, dependency := range m.processed.Metadata.Dependencies { // Helm has kept only the enabled ones
			if reason, isAbsent := m.absent[dependency.Name]; isAbsent {
				r.built = unit.Merge(r.built, reason)
				err = errStopped
			}
		}
	}
	return err
}

func (r *rendering) addMember(all candidates, processed *chart.Chart, keys []string) {
	m := all[processed.Raw[0]]
	m.processed = processed
	m.keys = keys
	r.members = append(r.members, &m)
	for _, subchart := range processed.Dependencies() {
		r.addMember(all, subchart, append(slices.Clip(keys), subchart.Name()))
	}
}

// assemble puts a chart and its dependencies together for Helm to process. size is the most members that can result.
// Only an unbuilt chart gets dependencies from outside its folder, since Helm takes a subchart as it is.
func (r *rendering) assemble(all candidates, m member, unbuilt bool, depth int) (_ *chart.Chart, size int, err error) {
	var outer []member
	if unbuilt {
		if outer, err = r.findDependencies(&m); err != nil {
			return nil, 0, err
		}
	}
	subcharts := slices.Clone(outer)
	for _, inner := range m.Subcharts {
		if !slices.ContainsFunc(outer, func(o member) bool { return o.Helm.Name() == inner.Helm.Name() }) {
			subcharts = append(subcharts, m.subchart(inner))
		}
	}
	assembled := m.Copy()
	size = 1
	all[assembled.Raw[0]] = m
	for i, subchart := range subcharts {
		if size+depth > maxMembers {
			break
		}
		below, sizeBelow, err := r.assemble(all, subchart, i < len(outer) && subchart.pulled == m.pulled, depth+1)
		if err != nil {
			return nil, 0, err
		}
		assembled.AddDependency(below)
		size += sizeBelow * max(1, m.CountUses(below.Name()))
	}
	if size+depth > maxMembers {
		const message = "the chart depends on itself, or has more than the limit of 1,000 subcharts"
		return nil, 0, r.stop(finding.New(finding.HelmRender, message).In(m.locationOfDependency(0)))
	}
	return assembled, size, nil
}

// subchart returns a member for one of m's subcharts, which is pulled if m is.
func (m *member) subchart(c *charts.Chart) member {
	return member{Chart: c, pulled: m.pulled, askedAt: m.askedAt}
}

// editable returns a location that the user can change for one in the chart's files.
// For a pulled chart, that is the line which asks for the chart.
func (m *member) editable(location finding.Location) finding.Location {
	if !m.pulled {
		return location
	}
	name := m.nameOf(location)
	chart := m.Helm.Name()
	note := "it comes from " + name + " in the chart " + chart
	return m.askedAt.AsProxyFor(fmt.Sprint(chart, name, location.Span.Column), note)
}

// nameOf formats a location relative to the chart, since the path of the cache differs between machines.
func (m *member) nameOf(location finding.Location) string {
	inChart, _ := filepath.Rel(m.Path, location.File)
	location.File = filepath.ToSlash(inChart)
	return location.String()
}

// entries returns the member's templates with their root context, which it finds within the release's.
func (m *member) entries(scope map[string]any) (entries []templates.Entry) {
	for _, key := range m.keys {
		scope = scope["Subcharts"].(map[string]any)[key].(map[string]any)
	}
	// Helm copies all but the annotations, and a template may merge into them.
	scope["Chart"].(map[string]any)["Annotations"] = maps.Clone(m.Helm.Metadata.Annotations)
	base := m.processed.ChartFullPath()
	for name, file := range m.Templates {
		if !m.IsLibrary() || templates.IsPartial(name) {
			entries = append(entries, templates.Entry{
				File:     file,
				Name:     path.Join(base, name),
				BasePath: path.Join(base, "templates"),
				Scope:    scope,
			})
		}
	}
	return entries
}

// templates lists the templates of all members.
func (r *rendering) templates() (all []*templates.File) {
	for _, m := range r.members {
		all = slices.AppendSeq(all, maps.Values(m.Templates))
	}
	return all
}

// fileOf finds a template among the members' files. For any other, it returns the top chart and its Chart.yaml.
func (r *rendering) fileOf(template *templates.File) (*member, *charts.File) {
	for _, m := range r.members {
		for name, candidate := range m.Templates {
			if candidate == template {
				return m, m.Files[name]
			}
		}
	}
	return r.members[0], r.members[0].Files[charts.MetadataName]
}

func (m *member) hasTemplate(file *templates.File) bool {
	return slices.Contains(slices.Collect(maps.Values(m.Templates)), file)
}

// stopOnSubchartValues reports the one thing that Helm cannot merge: values for a subchart that are not a mapping.
func (r *rendering) stopOnSubchartValues() error {
	for _, m := range r.members[1:] {
		if s := r.settingAt(m.keys); s != nil && len(s.path) == len(m.keys) && !yamlnode.IsMapping(s.node()) {
			const message = "the values of the subchart %q must be a mapping, not %s"
			f := finding.New(finding.HelmRender, message, s.key(), yamlnode.Describe(s.node()))
			return r.stop(f.In(r.locationOfSetting(s, r.locationOfChart(), r.mayBeSecret(s))))
		}
	}
	return r.stop(finding.New(finding.HelmRender, "%s", errSubchartValues).In(r.locationOfChart()))
}
