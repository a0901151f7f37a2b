package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// indexResources has the objects in the files of the build, by their kinds. A file that is listed twice counts once.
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

// askForOrigins builds again with kustomize's own origin annotations, which also name the kustomization of a generator.
// It is for objects that have no origin field: those of generators, Lists, JSON files and phased builds.
func (m *sourceMap) askForOrigins() output {
	asked, _ := m.memoize(true, func(v *view) (output, error) { // without them, names are compared
		if slices.ContainsFunc(m.printed.origins, func(path string) bool { return path != "" }) {
			v.standIns = newStandIns(m.build) // they served the first build
		}
		objects, calls, err := v.objects(true)
		asked := output{calls: calls}
		for _, object := range objects {
			asked.origins = append(asked.origins, m.fileOf(object))
		}
		return asked, err
	})
	return asked
}

// fileOf is the real path in an object's origin annotation, or "".
func (b *build) fileOf(object *resource.Resource) string {
	origin, err := object.GetOrigin()
	if err != nil || origin == nil {
		return ""
	}
	return b.withoutAlias(b.input.Files.RealPath(b.root.pathOf(*pathIn(origin))))
}

// pathIn is the field of an origin that names its file.
func pathIn(origin *resource.Origin) *string {
	if origin.ConfiguredIn != "" {
		return &origin.ConfiguredIn
	}
	return &origin.Path
}

// originOf is nil if the object's file is not known.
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

// generator finds the one that made the object, in the kustomization that its origin names.
func (m *sourceMap) generator(built *manifest.Object) (kustomization *manifest.Object, generator *yaml.Node) {
	if origin := m.originOf(built); origin != nil {
		for _, root := range origin.roots() {
			kustomization, generator = root, generatorOf(root, subject{built: built})
		}
	}
	return kustomization, generator
}

// sourceOf finds the object that a built one was made from, or nil if it was generated.
func (m *sourceMap) sourceOf(built *manifest.Object) *manifest.Object {
	source := m.briefSourceOf(built)
	if source != nil && stubsIn(source.Node) != nil {
		for _, d := range flatMap(m.resources(), func(f *file) []*document { return f.content().documents }) {
			if crd := d.stubbed(); crd != nil && crd.Object == source {
				return d.parsed().Objects[0]
			}
		}
	}
	return source
}

func (m *sourceMap) briefSourceOf(built *manifest.Object) *manifest.Object {
	candidates := m.byKind()[built.Kind]
	if only := onlyCandidate(built, candidates); only != nil {
		return only
	}
	if origin := m.originOf(built); origin != nil && origin.resource {
		return likeliest(built, origin.objects(), 0)
	}
	if _, generator := m.generator(built); generator != nil {
		return nil
	}
	// A patch may have replaced both the origin field and the annotations.
	return likeliest(built, candidates, nameWeight)
}

// onlyCandidate saves the second build where the names are unambiguous.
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

// What a likeness counts in likeliest: each letter of the name, the API group, and the namespace.
const nameWeight, groupWeight, namespaceWeight = 4, 2, 1

// likeliest picks the object with the most in common with a built one, whose name may have got a prefix and a suffix.
func likeliest(built *manifest.Object, objects []*manifest.Object, least int) (best *manifest.Object) {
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
		if points >= least {
			best, least = o, points+1
		}
	}
	return best
}
