package kustomize

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// phase is the part of a kustomization that kustomize has yet to run, and what the earlier parts have left for it.
type phase struct {
	layer *layer
	todo  types.Kustomization
	// earlier is nil in the first phase.
	earlier *state
}

// state is all that kustomize keeps in the middle of a build.
type state struct {
	objects              []*resource.Resource
	configurations, crds []*file
	vars                 []declaredVar
}

// loadingSettings returns only the settings that kustomize runs before any of the kustomization's own transformers.
func loadingSettings(k types.Kustomization) types.Kustomization {
	return types.Kustomization{
		Resources:          k.Resources,
		Configurations:     k.Configurations,
		Crds:               k.Crds,
		ConfigMapGenerator: k.ConfigMapGenerator,
		SecretGenerator:    k.SecretGenerator,
		GeneratorOptions:   k.GeneratorOptions,
		Generators:         k.Generators,
		Components:         k.Components,
	}
}

// withoutLoadingSettings returns all the other settings.
func withoutLoadingSettings(k types.Kustomization) types.Kustomization {
	k.Resources = nil
	k.Configurations = nil
	k.Crds = nil
	k.ConfigMapGenerator = nil
	k.SecretGenerator = nil
	k.GeneratorOptions = nil
	k.Generators = nil
	k.Components = nil
	return k
}

// buildWideSettings returns only the settings that apply to a whole build.
func buildWideSettings(k types.Kustomization) types.Kustomization {
	return types.Kustomization{
		TypeMeta:      k.TypeMeta,
		OpenAPI:       k.OpenAPI,
		BuildMetadata: k.BuildMetadata,
		SortOptions:   k.SortOptions,
	}
}

// add records what a phase leaves to later phases besides its objects.
func (st *state) add(current phase) {
	l := current.layer
	for _, entry := range slices.Concat(current.todo.Resources, current.todo.Components) {
		if included := l.basesByEntry[entry]; included != nil {
			st.add(phase{layer: included, todo: included.Kustomization})
		}
	}
	named := func(entry string) []*file { return []*file{l.filesByEntry[entry]} }
	st.configurations = slices.Concat(st.configurations, flatMap(current.todo.Configurations, named))
	st.crds = slices.Concat(st.crds, flatMap(current.todo.Crds, named))
	for _, v := range current.todo.Vars {
		st.vars = append(slices.Clip(st.vars), declaredVar{Var: v, in: l})
	}
}

// filesFor returns the files with a phase in place of its kustomization.
// The state of the earlier phases is in virtual files in the same folder.
func (b *phasedBuild) filesFor(current phase) (files.Files, error) {
	shown := map[string]files.Change{}
	k := current.todo
	put := func(change files.Change) (entry string) {
		entry = fmt.Sprintf("(phase file %d).yaml", len(shown)+1)
		shown[filepath.Join(current.layer.folder, entry)] = change
		return entry
	}
	copyOf := func(f *file) []string { return []string{put(files.Change{CopyOf: f.real})} }
	k.OpenAPI = b.root.OpenAPI // the root's schema holds for all that it includes
	if schema := b.root.filesByEntry[k.OpenAPI["path"]]; schema != nil {
		k.OpenAPI = map[string]string{"path": copyOf(schema)[0]}
	}
	if earlier := current.earlier; earlier != nil {
		text, err := b.withCarriedOrigins(earlier.objects)
		if err != nil {
			return nil, err
		}
		k.Resources = append([]string{put(files.Change{Data: text})}, k.Resources...)
		k.Configurations = append(flatMap(earlier.configurations, copyOf), k.Configurations...)
		k.Crds = append(flatMap(earlier.crds, copyOf), k.Crds...)
		for _, v := range earlier.vars {
			k.Vars = append(slices.Clip(k.Vars), v.Var)
		}
	}
	text, err := json.Marshal(k)
	shown[current.layer.real] = files.Change{Data: text}
	return files.With(b.from, shown), err
}
