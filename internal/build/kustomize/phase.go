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

// loading has the settings that kustomize runs before any transformer of the kustomization's own.
func loading(k types.Kustomization) types.Kustomization {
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

func withoutLoading(k types.Kustomization) types.Kustomization {
	k.Resources, k.Components = nil, nil
	k.Configurations, k.Crds = nil, nil
	k.ConfigMapGenerator, k.SecretGenerator, k.GeneratorOptions, k.Generators = nil, nil, nil, nil
	return k
}

// finishing has the settings that hold for a whole build.
func finishing(k types.Kustomization) types.Kustomization {
	return types.Kustomization{TypeMeta: k.TypeMeta, OpenAPI: k.OpenAPI, BuildMetadata: k.BuildMetadata, SortOptions: k.SortOptions}
}

// add takes what a phase leaves to later ones besides its objects.
func (st *state) add(now phase) {
	l := now.layer
	for _, entry := range slices.Concat(now.todo.Resources, now.todo.Components) {
		if included := l.folders[entry]; included != nil {
			st.add(phase{layer: included, todo: included.Kustomization})
		}
	}
	named := func(entry string) []*file { return []*file{l.named[entry]} }
	st.configurations = slices.Concat(st.configurations, flatMap(now.todo.Configurations, named))
	st.crds = slices.Concat(st.crds, flatMap(now.todo.Crds, named))
	for _, v := range now.todo.Vars {
		st.vars = append(slices.Clip(st.vars), declaredVar{Var: v, in: l})
	}
}

// show gives the files with a phase in place of its kustomization. The earlier state is in made-up files beside that.
func (b *phasedBuild) show(now phase) (files.Files, error) {
	shown, k := map[string]files.Change{}, now.todo
	put := func(change files.Change) (entry string) {
		entry = fmt.Sprintf("(phase file %d).yaml", len(shown)+1)
		shown[filepath.Join(now.layer.folder, entry)] = change
		return entry
	}
	copyOf := func(f *file) []string { return []string{put(files.Change{CopyOf: f.real})} }
	k.OpenAPI = b.root.OpenAPI // the root's schema holds for all that it includes
	if schema := b.root.named[k.OpenAPI["path"]]; schema != nil {
		k.OpenAPI = map[string]string{"path": copyOf(schema)[0]}
	}
	if earlier := now.earlier; earlier != nil {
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
	shown[now.layer.real] = files.Change{Data: text}
	return files.With(b.from, shown), err
}
