package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// findDependencies loads a file:// dependency from its folder, and a remote one from the cache unless charts/ has it.
// It notes the others as absent.
func (r *rendering) findDependencies(m *member) (found []member, _ error) {
	m.absent = map[string]unit.Built{}
	for i, dependency := range m.Helm.Metadata.Dependencies {
		name := cmp.Or(dependency.Alias, dependency.Name)
		hasName := func(c *charts.Chart) bool { return c.Helm.Name() == dependency.Name }
		isInCharts := slices.ContainsFunc(m.Subcharts, hasName)
		scheme, _, _ := strings.Cut(dependency.Repository, "://")
		next := m.subchart(nil)
		folder := r.localFolder(m, dependency)
		if !isInCharts && slices.Contains([]string{"http", "https", "oci"}, scheme) {
			item := cache.Chart(dependency.Repository, dependency.Name, m.LockedVersion(dependency, r.ObeysLock))
			r.built.RemoteItems = append(r.built.RemoteItems, item)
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
		case isInCharts && (folder == "" || isOutside): // the copy in charts/ is used
		case isOutside:
			m.absent[name] = unit.Failed(r.outside(refusal).In(m.locationOfDependency(i)))
		case err != nil:
			return nil, err
		case folder == "" || scheme == "file" && !fits(next.Chart, dependency):
			if !slices.ContainsFunc(m.Subcharts, func(c *charts.Chart) bool { return fits(c, dependency) }) {
				f := r.absentDependency(m, dependency, next.Chart)
				m.absent[name] = unit.Failed(f.In(m.locationOfDependency(i)))
			}
		case !slices.ContainsFunc(found, func(o member) bool { return o.Chart == next.Chart }):
			found = append(found, next)
		}
	}
	return found, nil
}

// fits reports whether Helm accepts a chart for a dependency.
// A dependency without a version gets the chart only if it has no alias.
func fits(c *charts.Chart, dependency *chart.Dependency) bool {
	if c.Helm.Name() != dependency.Name {
		return false
	}
	takesAny := dependency.Version == "" && dependency.Alias == ""
	return takesAny || chartutil.IsCompatibleRange(dependency.Version, c.Helm.Metadata.Version)
}

// localFolder returns the folder of a file:// dependency, or "".
func (r *rendering) localFolder(m *member, dependency *chart.Dependency) string {
	folder, local := strings.CutPrefix(dependency.Repository, "file://")
	if !local || m.Packed {
		return ""
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(m.Path, folder)
	}
	entry := r.input.Cache.EntryOf(r.input.Files, m.Path)
	if entry != "" && r.input.Cache.EntryOf(r.input.Files, folder) != entry {
		return "" // a pulled chart must not read the user's other files
	}
	if !files.MayBeFile(r.input.Files, filepath.Join(folder, charts.MetadataName)) {
		return ""
	}
	return folder
}

// absentDependency returns the finding for a dependency that is not available.
// It is only unchecked, unless the chart's Flux or Argo CD source is known to leave the dependency out.
func (r *rendering) absentDependency(m *member, dependency *chart.Dependency, mismatch *charts.Chart) finding.Finding {
	if folder, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal {
		metadata := filepath.Join(m.Path, folder, charts.MetadataName)
		if omission := files.OmissionOf(r.input.Files, metadata); omission != nil {
			f := finding.New(finding.HelmRender, "the dependency %q does not exist", dependency.Name)
			return unit.Omitted(f, omission)
		}
	}
	f := finding.New(finding.Unchecked, "the dependency %q is not at hand", dependency.Name)
	return f.WithHelp(helpForAbsent(dependency, mismatch))
}

// helpForAbsent says how to supply a dependency.
// mismatch is the chart at its file:// path if that has another name or version, or else nil.
func helpForAbsent(dependency *chart.Dependency, mismatch *charts.Chart) string {
	switch path := dependency.Repository; {
	case !strings.HasPrefix(path, "file://"):
		return "run helm dependency build, or put it into charts/"
	case mismatch == nil:
		return path + " has no " + charts.MetadataName + "; correct the path, or put the chart into charts/"
	case mismatch.Helm.Name() != dependency.Name:
		return fmt.Sprintf("%s has the chart %q; correct the name or the path", path, mismatch.Helm.Name())
	default:
		const help = "%s has version %s, which does not fit %q; change one of the two"
		return fmt.Sprintf(help, path, mismatch.Helm.Metadata.Version, dependency.Version)
	}
}

func (m *member) locationOfDependency(index int) finding.Location {
	file := cmp.Or(m.Files[charts.RequirementsName], m.Files[charts.MetadataName])
	path := yamlnode.Path{{Key: "dependencies"}, {Index: index, InList: true}}
	location := file.LocationOf(path...)
	if text := string(file.Source.Text); cache.WithoutCredentials(text) == text {
		location = public(location)
	}
	return m.editable(location)
}
