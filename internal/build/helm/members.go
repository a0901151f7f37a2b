package helm

import (
	"cmp"
	"errors"
	"fmt"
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

// source is a chart, and how a release came by it.
type source struct {
	*charts.Chart
	// pulled says that its files are not the user's, so that their faults stand on askedAt.
	pulled  bool
	askedAt finding.Place
	absent  []absence
}

// absence is a dependency that is not at hand.
type absence struct {
	index int
	// misfit is the chart that lies at its file:// path, but has another name or version. It may be nil.
	misfit *charts.Chart
	// outside is set if that path leads beyond the boundary.
	outside *files.OutsideError
}

// member is a chart in its place in a release. One with two aliases is two members.
type member struct {
	source
	processed *chart.Chart
	// keys lead from the release's values to its own.
	keys []string
}

// loadedCharts go by the path as it was written, since findings name a chart's files by it.
var loadedCharts = snapshot.Func[string, *charts.Chart]{Name: "chart's files"}

func loadChart(input *load.Input, path string) (*charts.Chart, error) {
	type chartAt string
	path = filepath.Clean(path)
	return load.Once(input, chartAt(path), func() (*charts.Chart, error) {
		return load.Memoize(input, loadedCharts, path, func(from files.Files) (*charts.Chart, error) { return charts.Load(from, path) })
	})
}

// mostMembers bounds a release whose dependencies multiply each other by their aliases.
const mostMembers = 1000

// assembly puts a chart and its dependencies together for Helm to process.
type assembly struct {
	*rendering
	// sources are found again by their first file, since Helm copies the rest of a chart.
	sources map[*common.File]source
}

// chooseMembers has Helm apply the aliases, conditions and tags.
func (r *rendering) chooseMembers(root *charts.Chart) error {
	a := &assembly{rendering: r, sources: map[*common.File]source{}}
	processed, _, err := a.assemble(source{Chart: root, pulled: r.Pulled, askedAt: r.Place}, true, 0)
	if err != nil {
		return err
	}
	if r.SkipDefaults {
		processed.Values = map[string]any{}
	}
	err = chartutil.ProcessDependencies(processed, r.merged)
	a.addMember(processed, nil)
	if err != nil {
		return r.stopOnSubchartValues()
	}
	for _, m := range r.members {
		for _, absent := range m.absent {
			wanted := m.Helm.Metadata.Dependencies[absent.index]
			isIt := func(d *chart.Dependency) bool { return d.Name == cmp.Or(wanted.Alias, wanted.Name) }
			if slices.ContainsFunc(m.processed.Metadata.Dependencies, isIt) { // Helm has left only those that are on
				r.reportAbsent(m.source, absent)
				err = errStopped
			}
		}
	}
	return err
}

func (a *assembly) addMember(processed *chart.Chart, keys []string) {
	a.members = append(a.members, &member{source: a.sources[processed.Raw[0]], processed: processed, keys: keys})
	for _, subchart := range processed.Dependencies() {
		a.addMember(subchart, append(slices.Clip(keys), subchart.Name()))
	}
}

// assemble also gives the most members that the chart can come to. Only an unbuilt chart
// gets dependencies from outside, since Helm takes a subchart with whatever it holds.
func (a *assembly) assemble(s source, unbuilt bool, depth int) (assembled *chart.Chart, size int, err error) {
	var outer []source
	if unbuilt {
		outer, s.absent, err = a.findDependencies(s)
	}
	if err != nil {
		return nil, 0, err
	}
	subcharts := slices.Clone(outer)
	for _, inner := range s.Subcharts {
		if !slices.ContainsFunc(outer, func(o source) bool { return o.Helm.Name() == inner.Helm.Name() }) {
			subcharts = append(subcharts, source{Chart: inner, pulled: s.pulled, askedAt: s.askedAt})
		}
	}
	assembled, size = s.Copy(), 1
	a.sources[assembled.Raw[0]] = s
	for i, subchart := range subcharts {
		if size+depth > mostMembers {
			break
		}
		below, sizeBelow, err := a.assemble(subchart, i < len(outer) && subchart.pulled == s.pulled, depth+1)
		if err != nil {
			return nil, 0, err
		}
		assembled.AddDependency(below)
		size += sizeBelow * max(1, s.CountUses(below.Name()))
	}
	if size+depth > mostMembers {
		const message = "the chart depends on itself, or has more than the limit of 1,000 subcharts"
		return nil, 0, a.stop(finding.New(finding.HelmRender, message).In(s.placeOfDependency(0)))
	}
	return assembled, size, nil
}

// findDependencies reads a file:// dependency where it lies, and a remote one from the cache unless charts/ has it.
func (a *assembly) findDependencies(s source) (found []source, absent []absence, _ error) {
	for i, dependency := range s.Helm.Metadata.Dependencies {
		isIt := func(c *charts.Chart) bool { return c.Helm.Name() == dependency.Name }
		held := slices.ContainsFunc(s.Subcharts, isIt)
		next, folder := source{pulled: s.pulled, askedAt: s.askedAt}, a.localFolder(s, dependency)
		if item, remote := s.itemOf(dependency); remote && !held {
			a.built.Wants = append(a.built.Wants, item)
			folder, _ = a.input.Pulled(item)
			next = source{pulled: true, askedAt: s.placeOfDependency(i)}
		}
		var err error
		if folder != "" {
			next.Chart, err = loadChart(a.input, folder)
		}
		if outside, isOutside := errors.AsType[*files.OutsideError](err); folder == "" || isOutside {
			if !held {
				absent = append(absent, absence{index: i, outside: outside})
			}
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		if strings.HasPrefix(dependency.Repository, "file://") && !fits(next.Chart, dependency) {
			if !slices.ContainsFunc(s.Subcharts, func(c *charts.Chart) bool { return fits(c, dependency) }) {
				absent = append(absent, absence{index: i, misfit: next.Chart})
			}
			continue
		}
		if !slices.ContainsFunc(found, func(o source) bool { return o.Chart == next.Chart }) {
			found = append(found, next)
		}
	}
	return found, absent, nil
}

// fits reports whether Helm takes a chart for a dependency. One without a version gets the chart, but never its alias.
func fits(c *charts.Chart, dependency *chart.Dependency) bool {
	takesAny := dependency.Version == "" && dependency.Alias == ""
	return c.Helm.Name() == dependency.Name && (takesAny || chartutil.IsCompatibleRange(dependency.Version, c.Helm.Metadata.Version))
}

// localFolder is that of a file:// dependency, or "".
func (a *assembly) localFolder(s source, dependency *chart.Dependency) string {
	folder, local := strings.CutPrefix(dependency.Repository, "file://")
	if !local || s.Packed {
		return ""
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(s.Path, folder)
	}
	if entry := a.input.Cache.EntryOf(a.input.Files, s.Path); entry != "" && a.input.Cache.EntryOf(a.input.Files, folder) != entry {
		return "" // a pulled chart has no business with the user's other files
	}
	if !files.MayBeFile(a.input.Files, filepath.Join(folder, charts.MetadataName)) {
		return ""
	}
	return folder
}

func (s source) itemOf(dependency *chart.Dependency) (item cache.Item, remote bool) {
	scheme, _, _ := strings.Cut(dependency.Repository, "://")
	return cache.Chart(dependency.Repository, dependency.Name, s.Locked(dependency)), slices.Contains([]string{"http", "https", "oci"}, scheme)
}

func (r *rendering) reportAbsent(s source, absent absence) {
	dependency, place := s.Helm.Metadata.Dependencies[absent.index], s.placeOfDependency(absent.index)
	if absent.outside != nil {
		r.report(r.outside(absent.outside.Path, absent.outside).In(place))
		return
	}
	if item, remote := s.itemOf(dependency); remote {
		r.built = unit.Merge(r.built, unit.NotPulled(item, place, finding.Subject{}))
		return
	}
	r.report(finding.New(finding.Unchecked, "the dependency %q is not at hand", dependency.Name).WithHelp(absent.cure(dependency)).In(place))
}

func (a absence) cure(dependency *chart.Dependency) string {
	switch path := dependency.Repository; {
	case !strings.HasPrefix(path, "file://"):
		return "run helm dependency build, or put it into charts/"
	case a.misfit == nil:
		return path + " has no " + charts.MetadataName + "; correct the path, or put the chart into charts/"
	case a.misfit.Helm.Name() != dependency.Name:
		return fmt.Sprintf("%s has the chart %q; correct the name or the path", path, a.misfit.Helm.Name())
	default:
		return fmt.Sprintf("%s has version %s, which does not fit %q; change one of the two", path, a.misfit.Helm.Metadata.Version, dependency.Version)
	}
}

func (s source) placeOfDependency(index int) finding.Place {
	file := cmp.Or(s.Files[charts.RequirementsName], s.Files[charts.MetadataName])
	place := file.PlaceOf(yamlnode.Turn{Key: "dependencies"}, yamlnode.Turn{Index: index, InList: true})
	if text := string(file.Source.Text); cache.WithoutCredentials(text) == text {
		place = public(place)
	}
	return s.own(place)
}

// own gives the user's text that stands for a place in the chart's files.
func (s source) own(place finding.Place) finding.Place {
	if !s.pulled {
		return place
	}
	name, chart := s.nameOf(place), s.Helm.Name()
	return s.askedAt.StandingFor(fmt.Sprint(chart, name, place.Span.Column), "it comes from "+name+" in the chart "+chart)
}

// nameOf leaves out where the chart lies, which for the cache differs between machines.
func (s source) nameOf(place finding.Place) string {
	inChart, _ := filepath.Rel(s.Path, place.File)
	place.File = filepath.ToSlash(inChart)
	return place.String()
}

// entries gives the member's templates their scope, which lies within that of the release.
func (m *member) entries(scope map[string]any) (entries []templates.Entry) {
	for _, key := range m.keys {
		scope = scope["Subcharts"].(map[string]any)[key].(map[string]any)
	}
	base := m.processed.ChartFullPath()
	for name, file := range m.Templates {
		if !m.IsLibrary() || strings.HasPrefix(path.Base(name), "_") {
			entries = append(entries, templates.Entry{File: file, Name: path.Join(base, name), BasePath: path.Join(base, "templates"), Scope: scope})
		}
	}
	return entries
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
