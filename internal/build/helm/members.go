package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// member is a chart in its place in a release. One with two aliases is two members.
type member struct {
	*charts.Chart
	// pulled says that its files are not the user's, so that their faults stand on askedAt.
	pulled  bool
	askedAt finding.Location
	// absent has the reason for each dependency that is not at hand, by its alias or else its name.
	absent map[string]unit.Built

	// processed is what Helm has made of the chart, and keys lead from the release's values to its own.
	processed *chart.Chart
	keys      []string
}

// isOwn reports whether the chart is the user's to change, and neither pulled nor in an archive.
func (m *member) isOwn() bool { return !m.pulled && !m.Packed }

// loadedCharts go by the path as it was written, since findings name a chart's files by it.
var loadedCharts = snapshot.Func[string, *charts.Chart]{Name: "chart's files"}

func loadChart(input *load.Input, path string) (*charts.Chart, error) {
	type chartAt string
	path = filepath.Clean(path)
	return load.Once(input, chartAt(path), func() (*charts.Chart, error) {
		return load.Memoize(input, loadedCharts, path, func(from files.Files) (*charts.Chart, error) { return charts.Load(from, path) })
	})
}

// Load reads the chart at a path, as a rendering does. It gives nil for one that cannot be read, which Build reports.
func Load(input *load.Input, path string) *charts.Chart {
	loaded, err := loadChart(input, path)
	if err != nil {
		return nil
	}
	return loaded
}

// maxMembers bounds a release whose dependencies multiply each other by their aliases.
const maxMembers = 1000

// candidates are the charts that may become members. They go by their first file, since Helm copies the rest.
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
	processed.Metadata.Version = r.Stamp.on(processed.Metadata.Version)
	err = chartutil.ProcessDependencies(processed, r.merged)
	r.addMember(all, processed, nil)
	if err != nil {
		return r.stopOnSubchartValues()
	}
	for _, m := range r.members {
		for _, dependency := range m.processed.Metadata.Dependencies { // Helm has left only those that are on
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

// assemble puts a chart and its dependencies together for Helm to process, and gives the most members that they can
// come to. Only an unbuilt chart gets dependencies from outside, since Helm takes a subchart with whatever it holds.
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
	assembled, size := m.Copy(), 1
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

// subchart is a chart that came the way that the member did.
func (m *member) subchart(c *charts.Chart) member {
	return member{Chart: c, pulled: m.pulled, askedAt: m.askedAt}
}

// findDependencies reads a file:// dependency where it lies, and a remote one from the cache unless charts/ has it.
// It notes the others as absent.
func (r *rendering) findDependencies(m *member) (found []member, _ error) {
	m.absent = map[string]unit.Built{}
	for i, dependency := range m.Helm.Metadata.Dependencies {
		name := cmp.Or(dependency.Alias, dependency.Name)
		isHeld := slices.ContainsFunc(m.Subcharts, func(c *charts.Chart) bool { return c.Helm.Name() == dependency.Name })
		scheme, _, _ := strings.Cut(dependency.Repository, "://")
		next, folder := m.subchart(nil), r.localFolder(m, dependency)
		if !isHeld && slices.Contains([]string{"http", "https", "oci"}, scheme) {
			item := cache.Chart(dependency.Repository, dependency.Name, m.Locked(dependency, r.ObeysLock))
			r.built.Wants = append(r.built.Wants, item)
			next = member{pulled: true, askedAt: m.locationOfDependency(i)}
			if folder, _ = r.input.Pulled(item); folder == "" {
				m.absent[name] = unit.NotPulled(item, next.askedAt, finding.Subject{})
				continue
			}
		}
		var err error
		if folder != "" {
			next.Chart, err = loadChart(r.input, folder)
		}
		switch refusal, isOutside := errors.AsType[*files.OutsideError](err); {
		case isHeld && (folder == "" || isOutside):
		case isOutside:
			m.absent[name] = unit.Failed(r.outside(refusal).In(m.locationOfDependency(i)))
		case err != nil:
			return nil, err
		case folder == "" || scheme == "file" && !fits(next.Chart, dependency):
			if !slices.ContainsFunc(m.Subcharts, func(c *charts.Chart) bool { return fits(c, dependency) }) {
				m.absent[name] = unit.Failed(r.absentDependency(m, dependency, next.Chart).In(m.locationOfDependency(i)))
			}
		case !slices.ContainsFunc(found, func(o member) bool { return o.Chart == next.Chart }):
			found = append(found, next)
		}
	}
	return found, nil
}

// fits reports whether Helm takes a chart for a dependency. One without a version gets the chart, but never its alias.
func fits(c *charts.Chart, dependency *chart.Dependency) bool {
	takesAny := dependency.Version == "" && dependency.Alias == ""
	return c.Helm.Name() == dependency.Name && (takesAny || chartutil.IsCompatibleRange(dependency.Version, c.Helm.Metadata.Version))
}

// localFolder is that of a file:// dependency, or "".
func (r *rendering) localFolder(m *member, dependency *chart.Dependency) string {
	folder, local := strings.CutPrefix(dependency.Repository, "file://")
	if !local || m.Packed {
		return ""
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(m.Path, folder)
	}
	if entry := r.input.Cache.EntryOf(r.input.Files, m.Path); entry != "" && r.input.Cache.EntryOf(r.input.Files, folder) != entry {
		return "" // a pulled chart has no business with the user's other files
	}
	if !files.MayBeFile(r.input.Files, filepath.Join(folder, charts.MetadataName)) {
		return ""
	}
	return folder
}

// absentDependency is unchecked, unless the chart's source is known to leave the dependency out.
func (r *rendering) absentDependency(m *member, dependency *chart.Dependency, misfit *charts.Chart) finding.Finding {
	if folder, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
		if omission := files.OmissionOf(r.input.Files, filepath.Join(m.Path, folder, charts.MetadataName)); omission != nil {
			return unit.Omitted(finding.New(finding.HelmRender, "the dependency %q does not exist", dependency.Name), omission)
		}
	}
	return finding.New(finding.Unchecked, "the dependency %q is not at hand", dependency.Name).WithHelp(helpForAbsent(dependency, misfit))
}

// helpForAbsent takes the chart that lies at a file:// path but has another name or version, or nil.
func helpForAbsent(dependency *chart.Dependency, misfit *charts.Chart) string {
	switch path := dependency.Repository; {
	case !strings.HasPrefix(path, "file://"):
		return "run helm dependency build, or put it into charts/"
	case misfit == nil:
		return path + " has no " + charts.MetadataName + "; correct the path, or put the chart into charts/"
	case misfit.Helm.Name() != dependency.Name:
		return fmt.Sprintf("%s has the chart %q; correct the name or the path", path, misfit.Helm.Name())
	default:
		return fmt.Sprintf("%s has version %s, which does not fit %q; change one of the two", path, misfit.Helm.Metadata.Version, dependency.Version)
	}
}

func (m *member) locationOfDependency(index int) finding.Location {
	file := cmp.Or(m.Files[charts.RequirementsName], m.Files[charts.MetadataName])
	location := file.LocationOf(yamlnode.PathElement{Key: "dependencies"}, yamlnode.PathElement{Index: index, InList: true})
	if text := string(file.Source.Text); cache.WithoutCredentials(text) == text {
		location = public(location)
	}
	return m.own(location)
}

// own gives the user's text that stands for a place in the chart's files.
func (m *member) own(location finding.Location) finding.Location {
	if !m.pulled {
		return location
	}
	name, chart := m.nameOf(location), m.Helm.Name()
	return m.askedAt.StandingFor(fmt.Sprint(chart, name, location.Span.Column), "it comes from "+name+" in the chart "+chart)
}

// nameOf leaves out where the chart lies, which for the cache differs between machines.
func (m *member) nameOf(location finding.Location) string {
	inChart, _ := filepath.Rel(m.Path, location.File)
	location.File = filepath.ToSlash(inChart)
	return location.String()
}

// entries gives the member's templates their scope, which lies within that of the release.
func (m *member) entries(scope map[string]any) (entries []templates.Entry) {
	for _, key := range m.keys {
		scope = scope["Subcharts"].(map[string]any)[key].(map[string]any)
	}
	// Helm copies all but the annotations, and a template may merge into them.
	scope["Chart"].(map[string]any)["Annotations"] = maps.Clone(m.Helm.Metadata.Annotations)
	base := m.processed.ChartFullPath()
	for name, file := range m.Templates {
		if !m.IsLibrary() || strings.HasPrefix(path.Base(name), "_") {
			entries = append(entries, templates.Entry{File: file, Name: path.Join(base, name), BasePath: path.Join(base, "templates"), Scope: scope})
		}
	}
	return entries
}

// templates lists those of all the members.
func (r *rendering) templates() (all []*templates.File) {
	for _, m := range r.members {
		all = slices.AppendSeq(all, maps.Values(m.Templates))
	}
	return all
}

// fileOf finds a template among the members' files.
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
