package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Request is a build that a controller makes, with settings of its own added to the kustomization.
type Request struct {
	Folder string
	// Resources are the entries of the kustomization that Flux generates for a folder without one.
	Resources []string
	// Added is a mapping in the form of a kustomization, or nil.
	// Its strings replace the settings of the folder's kustomization, and its lists are appended to them.
	Added *yaml.Node
	// IsLenient means that the controller decodes the folder's own kustomization leniently, as Flux does,
	// and encodes it again for kustomize.
	IsLenient bool
	// ReplacesImages means that an added image replaces the folder's entry, except for any part that is *.
	ReplacesImages bool
	// Locate returns the location of the field at a path in Added. With no steps, it locates the request itself.
	Locate func(steps []yamlnode.Step) finding.Location
	// Boundary is the real path of a folder in which any file may be read.
	// If it is empty, kustomize's own load restrictions apply.
	Boundary string
	// WithoutHelm means that the controller refuses helmCharts.
	WithoutHelm bool
	// WithoutPlugins means that the controller refuses all but the built-in plugins.
	WithoutPlugins bool
	// Capabilities are what the controller passes to helmCharts, in place of the entries' own settings. It may be nil.
	Capabilities *Capabilities
	// Preprocessed means that a program may fill in the files, or create more, before kustomize runs.
	// Only the faults that such a program could not fix are reported.
	Preprocessed bool
	// IsPartial means that the controller may have more objects than were given, so any setting may match one.
	IsPartial bool
}

// Capabilities are the values of kustomize's flags for Helm. An empty version means the version of the run.
type Capabilities struct {
	KubernetesVersion string
	APIVersions       []string
}

// Build builds the request's folder. A fault in the added settings is reported as gitops/invalid.
func Build(input *load.Input, request Request) (unit.Built, error) {
	return request.build(newProject(input))
}

// Transform applies a request without a folder to built objects, as a post-renderer does.
// If that fails, the objects stay as they are.
func Transform(input *load.Input, built unit.Built, request Request) (unit.Built, error) {
	request.Folder = filepath.Join(input.Root(), "(post-renderer)")
	p := newProject(input)
	p.givenObjects = &built
	for i, source := range built.Sources {
		name := strconv.Itoa(i) + ".yaml"
		request.Resources = append(request.Resources, name)
		f := p.virtualFile(filepath.Join(request.Folder, name), built, source)
		f.size = int64(len(source.Text))
		p.files[f.real] = f
	}
	transformed, err := request.build(p)
	if transformed.Missing == unit.TheBuild {
		return unit.Merge(built, transformed.WithoutObjects()), err
	}
	return unit.Merge(built.WithoutObjects(), transformed), err
}

// build runs the request in a new project, whose only files so far are those of any given objects.
func (r *Request) build(p *project) (unit.Built, error) {
	input := p.input
	virtual := map[string]files.Change{}
	for real, given := range p.files {
		virtual[real] = files.Change{Data: given.content().source.Text}
	}
	path := load.KustomizationIn(input.Files, r.Folder)
	if path == "" {
		path = filepath.Join(r.Folder, manifest.KustomizationNames[0])
		text, _ := json.Marshal(types.Kustomization{Resources: r.Resources}) // texts always encode
		virtual[input.Files.RealPath(path)] = files.Change{Data: text}
	}
	p.input = input.With(virtual)
	p.request = r
	p.buildsComponents = true
	root := p.read(path)
	if root == nil {
		return r.refused("%s is not a kustomization that kustomize can read; give it another name", path), nil
	}
	if outside := p.fileOutside(); outside != "" {
		return r.refused("%s lies outside the repository", outside), nil
	}
	built, err := p.buildInFocus(root)
	if err != nil {
		return built, err
	}
	isVirtual := func(path string) bool {
		_, found := virtual[p.input.Files.RealPath(path)]
		return found
	}
	built = built.Relocate(func(location finding.Location) finding.Location {
		if isVirtual(location.File) {
			return r.Locate(nil)
		}
		if isVirtual(location.Origin) {
			location.Origin = ""
		}
		return location
	})
	built.Reads = slices.Concat(slices.Sorted(maps.Keys(p.byFolder)), slices.Sorted(maps.Keys(p.files)))
	for i, f := range built.Findings {
		built.Findings[i] = r.blameAdditions(input, root, p.files, f)
	}
	if p.givenObjects == nil && isVirtual(path) && built.Missing == unit.TheBuild {
		r.blameObject(built)
	}
	return built, nil
}

func (r *Request) refused(format string, args ...any) unit.Built {
	return unit.Failed(finding.New(finding.GitOpsInvalid, format, args...).In(r.Locate(nil)))
}

// fileOutside returns a file that the build would read beyond the request's boundary, or "".
func (p *project) fileOutside() string {
	if p.request.Boundary == "" {
		return ""
	}
	for _, real := range slices.Sorted(maps.Keys(p.files)) {
		if !files.Contains(p.request.Boundary, real) && !p.input.Cache.Contains(p.input.Files, real) {
			return p.files[real].path
		}
	}
	return ""
}

// blameAdditions makes a build failure a gitops/invalid if the request's own settings cause it.
func (r *Request) blameAdditions(
	input *load.Input, root *layer, read map[string]*file, f finding.Finding,
) finding.Finding {
	at := f.NodeLocation()
	isVague := at.File == root.path && len(at.Path) == 0
	switch {
	case f.Rule() != finding.KustomizeBuild:
	case isVague && r.buildsWithoutAdditions(input):
		return f.WithRule(finding.GitOpsInvalid).In(r.Locate(nil))
	case read[input.Files.RealPath(at.File)] == nil:
		return f.WithRule(finding.GitOpsInvalid)
	}
	return f
}

func (r Request) buildsWithoutAdditions(input *load.Input) bool {
	if yamlnode.IsEmpty(r.Added) {
		return false
	}
	r.Added = nil
	built, err := Build(input, r)
	return err == nil && built.Missing != unit.TheBuild
}

// blameObject moves a failure from the request to the object that causes it.
// It is for a generated kustomization, where no entry lists that object's file.
func (r *Request) blameObject(built unit.Built) {
	request := r.Locate(nil).String()
	isOnRequest := func(f finding.Finding) bool { return f.Location().String() == request }
	failure := slices.IndexFunc(built.Findings, isOnRequest)
	if failure < 0 {
		return
	}
	locationOf := func(o *manifest.Object, n *yaml.Node) finding.Location {
		return built.Locate(unit.FieldAt(o, o.Steps(n)))
	}
	seen := map[finding.Resource]*manifest.Object{}
	for _, o := range built.Objects() {
		if o.Name() == "" {
			at := cmp.Or(o.Get("metadata"), o.Node)
			f := o.Finding(finding.GitOpsInvalid, at, "the object has no name, so Flux cannot build its folder")
			built.Findings[failure] = f.In(locationOf(o, at))
			return
		}
		if first := seen[*o.Resource()]; first != nil {
			at := o.Get("metadata", "name")
			const message = "%s is defined twice, so Flux cannot build its folder"
			f := o.Finding(finding.GitOpsInvalid, at, message, secret.Name(o)).In(locationOf(o, at))
			firstName := locationOf(first, first.Get("metadata", "name"))
			built.Findings[failure] = f.WithHelp("the first is at " + firstName.String())
			return
		}
		seen[*o.Resource()] = o
	}
}
