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
	// Resources are the entries of the kustomization that Flux makes up for a folder without one.
	Resources []string
	// Added is a mapping in the form of a kustomization, or nil. Its texts replace the folder's, and its lists add to them.
	Added *yaml.Node
	// IsLoose says that the controller reads the folder's own kustomization as Flux does, and writes it again for kustomize.
	IsLoose bool
	// ReplacesImages says that an added image takes the place of the folder's entry, except for a part that is *.
	ReplacesImages bool
	// Locate gives the place of what some steps lead to from Added. With no steps, it is that of the request itself.
	Locate func(steps []yamlnode.Step) finding.Location
	// Boundary is the real path of a folder in which any file may be read. If it is empty, kustomize's own restriction holds.
	Boundary string
	// WithoutHelm says that the controller refuses helmCharts, and WithoutPlugins that it refuses all but the built-in ones.
	WithoutHelm, WithoutPlugins bool
	// Capabilities are what the controller tells the charts of helmCharts, in place of their entries' own. It may be nil.
	Capabilities *Capabilities
	// Preprocessed says that a program may fill in the files, or make more, before kustomize runs.
	// Only the faults that it could not cure are reported.
	Preprocessed bool
	// IsPartial says that the controller may have more objects than were handed over, so that any setting may match one.
	IsPartial bool
}

// Capabilities are those of kustomize's flags for Helm. An empty version is the run's.
type Capabilities struct {
	KubernetesVersion string
	APIVersions       []string
}

// Build gives a fault in what was added as a gitops/invalid.
func Build(input *load.Input, request Request) (unit.Built, error) {
	return request.build(newProject(input))
}

// Transform gives built objects to a request that has no folder, as a post-renderer does. If that fails, they stay as they are.
func Transform(input *load.Input, built unit.Built, request Request) (unit.Built, error) {
	request.Folder = filepath.Join(input.Root(), "(post-renderer)")
	p := newProject(input)
	p.handed = &built
	for i, source := range built.Sources {
		name := strconv.Itoa(i) + ".yaml"
		request.Resources = append(request.Resources, name)
		f := p.madeUpFile(filepath.Join(request.Folder, name), built, source)
		f.size = int64(len(source.Text))
		p.files[f.real] = f
	}
	transformed, err := request.build(p)
	if transformed.Missing == unit.TheBuild {
		return unit.Merge(built, transformed.WithoutObjects()), err
	}
	return unit.Merge(built.WithoutObjects(), transformed), err
}

// build takes a new project, which has no files but those that it was handed.
func (r *Request) build(p *project) (unit.Built, error) {
	input := p.input
	madeUp := map[string]files.Change{}
	for real, handed := range p.files {
		madeUp[real] = files.Change{Data: handed.content().source.Text}
	}
	path := load.KustomizationIn(input.Files, r.Folder)
	if path == "" {
		path = filepath.Join(r.Folder, manifest.KustomizationNames[0])
		text, _ := json.Marshal(types.Kustomization{Resources: r.Resources}) // texts always encode
		madeUp[input.Files.RealPath(path)] = files.Change{Data: text}
	}
	p.input = input.With(madeUp)
	p.request = r
	p.buildsComponents = true
	root := p.read(path)
	if root == nil {
		return r.refused("%s is not a kustomization that kustomize can read; give it another name", path), nil
	}
	if outside := p.fileOutside(); outside != "" {
		return r.refused("%s lies outside the repository", outside), nil
	}
	built, err := p.builtOf(root)
	if err != nil {
		return built, err
	}
	isMadeUp := func(path string) bool {
		_, found := madeUp[p.input.Files.RealPath(path)]
		return found
	}
	built = built.Relocate(func(location finding.Location) finding.Location {
		if isMadeUp(location.File) {
			return r.Locate(nil)
		}
		if isMadeUp(location.Origin) {
			location.Origin = ""
		}
		return location
	})
	built.Reads = slices.Concat(slices.Sorted(maps.Keys(p.byFolder)), slices.Sorted(maps.Keys(p.files)))
	for i, f := range built.Findings {
		built.Findings[i] = r.blameAdditions(input, root, p.files, f)
	}
	if p.handed == nil && isMadeUp(path) && built.Missing == unit.TheBuild {
		r.blameObject(built)
	}
	return built, nil
}

func (r *Request) refused(format string, args ...any) unit.Built {
	return unit.Failed(finding.New(finding.GitOpsInvalid, format, args...).In(r.Locate(nil)))
}

// fileOutside is a file that the build would read beyond its boundary, or "".
func (p *project) fileOutside() string {
	for _, real := range slices.Sorted(maps.Keys(p.files)) {
		if p.request.Boundary != "" && !files.Holds(p.request.Boundary, real) && !p.input.Cache.Holds(p.input.Files, real) {
			return p.files[real].path
		}
	}
	return ""
}

// blameAdditions gives a failure that the request brings about to the request.
func (r *Request) blameAdditions(input *load.Input, root *layer, read map[string]*file, f finding.Finding) finding.Finding {
	site := f.NodeLocation()
	isVague := site.File == root.path && len(site.Path) == 0
	switch {
	case f.Rule() != finding.KustomizeBuild:
	case isVague && r.buildsWithoutAdditions(input):
		return f.WithRule(finding.GitOpsInvalid).In(r.Locate(nil))
	case read[input.Files.RealPath(site.File)] == nil:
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

// blameObject moves a failure from the request to the object that causes it, since no kustomization lists that object's file.
func (r *Request) blameObject(built unit.Built) {
	request := r.Locate(nil).String()
	failure := slices.IndexFunc(built.Findings, func(f finding.Finding) bool { return f.Location().String() == request })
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
			f := o.Finding(finding.GitOpsInvalid, at, "%s is defined twice, so Flux cannot build its folder", secret.Name(o))
			built.Findings[failure] = f.In(locationOf(o, at)).WithHelp("the first is at " + locationOf(first, first.Get("metadata", "name")).String())
			return
		}
		seen[*o.Resource()] = o
	}
}
