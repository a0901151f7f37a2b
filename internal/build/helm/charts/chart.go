// Package charts loads a chart's folder or archive with Helm's loader, and remembers where each of its files lies.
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

// The files that Helm gives a meaning.
const (
	MetadataName     = "Chart.yaml"
	ValuesName       = "values.yaml"
	SchemaName       = "values.schema.json"
	RequirementsName = "requirements.yaml"
)

// Chart is loaded once, and shared by all of its releases. It must not be changed.
type Chart struct {
	// ID is that of no other Chart of the process.
	ID uint64
	// Path is that of the folder or archive. A file in an archive has the archive's path and then its own.
	Path string
	// Helm has neither templates nor subcharts.
	Helm *chart.Chart
	// Files and Templates are by their names in the chart. Subcharts are those of its charts/ folder.
	Files     map[string]*File
	Templates map[string]*templates.File
	Subcharts []*Chart
	// Packed says that the chart is in an archive, where no path leads out of it.
	Packed bool
	// Schema gives nil if the chart has none.
	Schema func() (*Schema, error)
}

var lastID atomic.Uint64

// Fault says why Helm cannot load a chart.
type Fault struct {
	File    *File
	Message string
	// Path leads to the field in the file, if that is known.
	Path yamlnode.Path
}

func (f *Fault) Error() string { return f.File.Path + ": " + f.Message }

// Load reads the chart at a path. All its files take the place of its Chart.yaml in the input's order.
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

func (r *reader) chart(root string, found []*archive.BufferedFile, packed bool) (*Chart, error) {
	c := &Chart{ID: lastID.Add(1), Path: root, Packed: packed, Files: map[string]*File{}, Templates: map[string]*templates.File{}}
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
		return nil, &Fault{File: r.file(root, nil), Message: "it has no " + MetadataName + ", or .helmignore names that"}
	}
	for _, name := range []string{MetadataName, ValuesName, RequirementsName, "Chart.lock", "requirements.lock"} {
		if file := c.Files[name]; file != nil && file.isOverLimit() {
			return nil, &Fault{File: file, Message: name + " is over the limit of 16 MiB"}
		}
	}
	var err error
	if c.Helm, err = loader.LoadFiles(own); err != nil {
		return nil, c.faultOf(err)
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
		return &Fault{File: c.Files[MetadataName], Message: "its subcharts are nested past the limit of 100 levels"}
	case path.Ext(name) == ".tgz":
		subchart, err = r.packedChart(root, found[0].Data)
	default:
		subchart, err = r.chart(root, found, c.Packed)
	}
	c.Subcharts = append(c.Subcharts, subchart)
	return err
}

const maxSubchartDepth = 100

// faultOf finds the file that an error of Helm's loader is about. The rest of its message may quote that file.
func (c *Chart) faultOf(err error) *Fault {
	if invalid, ok := errors.AsType[chart.ValidationError](err); ok {
		message := strings.NewReplacer("chart.metadata.", "", "chart.metadata ", "").Replace(string(invalid))
		field, _, _ := strings.Cut(message, " ")
		return &Fault{File: c.Files[MetadataName], Message: message, Path: yamlnode.Path{{Key: field}}}
	}
	for _, name := range []string{ValuesName, RequirementsName, "Chart.lock", "requirements.lock"} {
		if strings.HasPrefix(err.Error(), "cannot load "+name) {
			return &Fault{File: c.Files[name], Message: "Helm cannot read " + name}
		}
	}
	return &Fault{File: c.Files[MetadataName], Message: "a field of " + MetadataName + " is not of the type that Helm wants"}
}

// IsLibrary reports whether the chart only has definitions for others.
func (c *Chart) IsLibrary() bool { return strings.EqualFold(c.Helm.Metadata.Type, "library") }

// Copy gives a chart that Helm may process for one release.
func (c *Chart) Copy() *chart.Chart {
	copied, metadata := *c.Helm, *c.Helm.Metadata
	copied.Metadata, metadata.Dependencies = &metadata, slices.Clone(metadata.Dependencies)
	for i, shared := range metadata.Dependencies {
		dependency := *shared
		metadata.Dependencies[i] = &dependency
	}
	return &copied
}

// Locked is the version of a dependency that the chart's lock file has, or else the one that it asks for.
// A locked version that does not fit counts only with evenIfStale.
func (c *Chart) Locked(dependency *chart.Dependency, evenIfStale bool) string {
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

// CountUses says how many of the chart's dependencies, each under its own alias, are the chart of a name.
func (c *Chart) CountUses(name string) (uses int) {
	for _, dependency := range c.Helm.Metadata.Dependencies {
		if dependency.Name == name {
			uses++
		}
	}
	return uses
}

// CRDs lists the manifests in crds/ by their names.
func (c *Chart) CRDs() (crds []*File) {
	for _, f := range c.Helm.CRDObjects() {
		crds = append(crds, c.Files[f.Name])
	}
	return crds
}
