// Package charts loads a chart's folder or archive with Helm's loader, and remembers the path of each of its files.
package charts

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The names of the files that have a special meaning to Helm.
const (
	MetadataName     = "Chart.yaml"
	ValuesName       = "values.yaml"
	SchemaName       = "values.schema.json"
	RequirementsName = "requirements.yaml"
)

// Chart is loaded once, and shared by all of its releases. It must not be changed.
type Chart struct {
	// ID is unique among the charts that the process has loaded.
	ID uint64
	// Path is the chart's folder or archive. A file in an archive has a path such as shop.tgz/values.yaml.
	Path string
	// Helm is the chart as Helm's loader returns it, without its templates and subcharts.
	Helm *chart.Chart
	// Files and Templates are keyed by the file's name within the chart, such as templates/service.yaml.
	Files     map[string]*File
	Templates map[string]*templates.File
	// Subcharts are the charts in its charts/ folder.
	Subcharts []*Chart
	// Packed says that the chart is in an archive, so no relative path can lead out of it.
	Packed bool
	// Schema compiles values.schema.json on first use. It returns nil if the chart has no such file.
	Schema func() (*Schema, error)
}

var lastID atomic.Uint64

// LoadError says why Helm cannot load a chart.
type LoadError struct {
	File    *File
	Message string
	// Path leads to the field in the file, if that is known.
	Path yamlnode.Path
}

func (e *LoadError) Error() string { return e.File.Path + ": " + e.Message }

// Load reads the chart at a path. In a report, all its files sort where its Chart.yaml does.
func Load(from files.Files, path string) (*Chart, error) {
	r := &reader{from: from, sortsAs: from.RealPath(filepath.Join(path, MetadataName)), left: files.MaxInput}
	if files.IsFolder(from, path) {
		found, err := r.folder(path)
		if err != nil {
			return nil, err
		}
		return r.chart(path, found, false)
	}
	data, err := from.Read(path)
	if err != nil {
		return nil, err
	}
	return r.packedChart(path, data)
}

func (r *reader) packedChart(path string, data []byte) (*Chart, error) {
	found, err := r.unpack(path, data)
	if err != nil {
		return nil, err
	}
	return r.chart(path, found, true)
}

func (r *reader) file(path string, data []byte) *File { return NewFile(path, data, r.sortsAs) }

// chart makes a Chart, with its subcharts, from the files that were found below root.
func (r *reader) chart(root string, found []*archive.BufferedFile, packed bool) (*Chart, error) {
	c := &Chart{
		ID:        lastID.Add(1),
		Path:      root,
		Packed:    packed,
		Files:     map[string]*File{},
		Templates: map[string]*templates.File{},
	}
	var own []*archive.BufferedFile
	subcharts := map[string][]*archive.BufferedFile{}
	for _, f := range found {
		if inCharts, ok := strings.CutPrefix(f.Name, "charts/"); ok && path.Ext(f.Name) != ".prov" {
			subchart, name, _ := strings.Cut(inCharts, "/")
			subcharts[subchart] = append(subcharts[subchart], &archive.BufferedFile{Name: name, Data: f.Data})
			continue
		}
		c.Files[f.Name] = r.file(filepath.Join(root, f.Name), f.Data)
		if strings.HasPrefix(f.Name, "templates/") {
			c.Templates[f.Name] = templates.NewFile(c.Files[f.Name].Path, string(f.Data))
		} else {
			own = append(own, f)
		}
	}
	if c.Files[MetadataName] == nil {
		const message = "it has no " + MetadataName + ", or .helmignore names that"
		return nil, &LoadError{File: r.file(root, nil), Message: message}
	}
	for _, name := range []string{MetadataName, ValuesName, RequirementsName, "Chart.lock", "requirements.lock"} {
		if file := c.Files[name]; file != nil && file.isOverLimit() {
			return nil, &LoadError{File: file, Message: name + " is over the limit of 16 MiB"}
		}
	}
	var err error
	if c.Helm, err = loader.LoadFiles(own); err != nil {
		return nil, c.explain(err)
	}
	c.Schema = sync.OnceValues(c.compileSchema)
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		if err := r.addSubchart(c, name, subcharts[name]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (r *reader) addSubchart(c *Chart, name string, found []*archive.BufferedFile) (err error) {
	var subchart *Chart
	switch root := filepath.Join(c.Path, "charts", name); {
	case strings.HasPrefix(name, "_") || strings.HasPrefix(name, "."):
		return nil
	case strings.Count(root, "charts") > maxSubchartDepth:
		return &LoadError{File: c.Files[MetadataName], Message: "its subcharts are nested past the limit of 100 levels"}
	case path.Ext(name) == ".tgz":
		subchart, err = r.packedChart(root, found[0].Data)
	default:
		subchart, err = r.chart(root, found, c.Packed)
	}
	c.Subcharts = append(c.Subcharts, subchart)
	return err
}

const maxSubchartDepth = 100

// explain turns an error of Helm's loader into a LoadError for the file that it is about.
// Most of Helm's message is dropped, since it may quote that file.
func (c *Chart) explain(err error) *LoadError {
	if invalid, ok := errors.AsType[chart.ValidationError](err); ok {
		message := strings.NewReplacer("chart.metadata.", "", "chart.metadata ", "").Replace(string(invalid))
		field, _, _ := strings.Cut(message, " ")
		return &LoadError{File: c.Files[MetadataName], Message: message, Path: yamlnode.Path{{Key: field}}}
	}
	for _, name := range []string{ValuesName, RequirementsName, "Chart.lock", "requirements.lock"} {
		if strings.HasPrefix(err.Error(), "cannot load "+name) {
			return &LoadError{File: c.Files[name], Message: "Helm cannot read " + name}
		}
	}
	const message = "a field of " + MetadataName + " is not of the type that Helm wants"
	return &LoadError{File: c.Files[MetadataName], Message: message}
}

// IsLibrary reports whether the chart is a library chart, which only defines templates for other charts.
func (c *Chart) IsLibrary() bool { return strings.EqualFold(c.Helm.Metadata.Type, "library") }

// Copy returns a copy of Helm's chart that Helm may modify while it processes one release.
func (c *Chart) Copy() *chart.Chart {
	metadata := *c.Helm.Metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, shared := range metadata.Dependencies {
		dependency := *shared
		metadata.Dependencies[i] = &dependency
	}
	copied := *c.Helm
	copied.Metadata = &metadata
	return &copied
}

// LockedVersion returns a dependency's version in the lock file, or else the range that Chart.yaml asks for.
// A locked version outside that range is returned only with evenIfStale.
func (c *Chart) LockedVersion(dependency *chart.Dependency, evenIfStale bool) string {
	version := dependency.Version
	if c.Helm.Lock == nil {
		return version
	}
	for _, locked := range c.Helm.Lock.Dependencies {
		switch {
		case locked == nil || locked.Name != dependency.Name || locked.Repository != dependency.Repository:
		case chartutil.IsCompatibleRange(dependency.Version, locked.Version):
			return locked.Version
		case evenIfStale:
			version = locked.Version
		}
	}
	return version
}

// CountUses counts the dependencies with a chart name. There are several if the chart is used under several aliases.
func (c *Chart) CountUses(name string) (uses int) {
	for _, dependency := range c.Helm.Metadata.Dependencies {
		if dependency.Name == name {
			uses++
		}
	}
	return uses
}

// CRDs lists the manifests in crds/, in the order of their names.
func (c *Chart) CRDs() (crds []*File) {
	for _, f := range c.Helm.CRDObjects() {
		crds = append(crds, c.Files[f.Name])
	}
	return crds
}
