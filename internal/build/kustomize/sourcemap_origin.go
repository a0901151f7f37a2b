package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// indexResources groups the objects in the build's files by kind. A file that is listed twice counts once.
func (m *sourceMap) indexResources() map[string][]*manifest.Object {
	byKind := map[string][]*manifest.Object{}
	seen := map[*manifest.Object]bool{}
	for _, o := range flatMap(m.resources(), (*file).objects) {
		if !seen[o] {
			seen[o] = true
			byKind[o.Kind] = append(byKind[o.Kind], o)
		}
	}
	return byKind
}

// buildWithOrigins builds again with kustomize's own origin annotations, which also name a generator's kustomization.
// It serves the objects without an origin field: generated ones, and the ones from Lists, JSON files and phased builds.
func (m *sourceMap) buildWithOrigins() output {
	rebuilt, _ := m.memoize(true, func(v *view) (output, error) { // if this fails, objects are matched by name
		if slices.ContainsFunc(m.printed.origins, func(path string) bool { return path != "" }) {
			v.stubs = newStubSet(m.build) // stubs worked in the first build
		}
		objects, calls, err := v.objects(true)
		rebuilt := output{calls: calls}
		for _, object := range objects {
			rebuilt.origins = append(rebuilt.origins, m.fileOf(object))
		}
		return rebuilt, err
	})
	return rebuilt
}

// fileOf returns the real path in an object's origin annotation, or "".
func (b *build) fileOf(object *resource.Resource) string {
	origin, err := object.GetOrigin()
	if err != nil || origin == nil {
		return ""
	}
	return b.withoutAlias(b.input.Files.RealPath(b.root.pathOf(*pathIn(origin))))
}

// pathIn returns the field of an origin that names its file.
func pathIn(origin *resource.Origin) *string {
	if origin.ConfiguredIn != "" {
		return &origin.ConfiguredIn
	}
	return &origin.Path
}

// originOf returns the file that a built object came from, or nil if that is not known.
func (m *sourceMap) originOf(built *manifest.Object) *file {
	i := m.printed.indices[built.Tree.Document.Offset()]
	path := m.printed.origins[i]
	if path == "" && len(m.origins()) == len(m.printed.origins) {
		path = m.origins()[i]
	}
	if r := m.releaseAt(path); r != nil {
		return r.file
	}
	return m.files[path]
}

// generator finds the generator that made an object, in the kustomization that the object's origin names.
func (m *sourceMap) generator(built *manifest.Object) (kustomization *manifest.Object, generator *yaml.Node) {
	if origin := m.originOf(built); origin != nil {
		for _, root := range origin.roots() {
			kustomization = root
			generator = generatorOf(root, subject{built: built})
		}
	}
	return kustomization, generator
}

// sourceOf finds the object that a built one was made from, or nil if it was generated.
func (m *sourceMap) sourceOf(built *manifest.Object) *manifest.Object {
	source := m.stubbedSourceOf(built)
	if source != nil && stubsIn(source.Node) != nil {
		for _, d := range flatMap(m.resources(), func(f *file) []*document { return f.content().documents }) {
			if crd := d.stubbed(); crd != nil && crd.Object == source {
				return d.parsed().Objects[0]
			}
		}
	}
	return source
}

// stubbedSourceOf is like sourceOf, but may return a CRD with stubs for its schemas.
func (m *sourceMap) stubbedSourceOf(built *manifest.Object) *manifest.Object {
	candidates := m.byKind()[built.Kind]
	if only := onlyCandidate(built, candidates); only != nil {
		return only
	}
	if origin := m.originOf(built); origin != nil && origin.isResource {
		return likeliest(built, origin.objects(), 0)
	}
	if _, generator := m.generator(built); generator != nil {
		return nil
	}
	// A patch may have replaced both the origin field and the annotations.
	return likeliest(built, candidates, nameWeight)
}

// onlyCandidate returns the one candidate whose name fits a built object, or nil. It saves the build for origins.
func onlyCandidate(built *manifest.Object, candidates []*manifest.Object) (only *manifest.Object) {
	for _, candidate := range candidates {
		if !strings.Contains(built.Name(), candidate.Name()) {
			continue
		}
		if only != nil {
			return nil
		}
		only = candidate
	}
	mayBeGenerated := built.Kind == "ConfigMap" || built.Kind == "Secret"
	if only != nil && only.Name() != built.Name() && (mayBeGenerated || len(candidates) > 1) {
		return nil
	}
	return only
}

// The points that likeliest gives for what two objects have in common.
const (
	nameWeight      = 4 // for each letter of the name
	groupWeight     = 2
	namespaceWeight = 1
)

// likeliest picks the object that has most in common with a built one, whose name may have gained a prefix and a
// suffix. It returns nil if no object has at least minPoints.
func likeliest(built *manifest.Object, objects []*manifest.Object, minPoints int) (best *manifest.Object) {
	for _, o := range objects {
		if o.Kind != built.Kind {
			continue
		}
		points := 0
		if strings.Contains(built.Name(), o.Name()) {
			points += nameWeight * len(o.Name())
		}
		if o.Group == built.Group {
			points += groupWeight
		}
		if o.Namespace() == built.Namespace() {
			points += namespaceWeight
		}
		if points >= minPoints {
			best = o
			minPoints = points + 1
		}
	}
	return best
}
