package kustomize

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/hasher"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Kustomize can run a function only as a program. So a kustomization that lists one is built in stages:
// kustomize runs up to the function, the function runs in process, and kustomize goes on from its output.

// staging is one such build.
type staging struct {
	*build
	// from has the files, and what is shown in place of the kustomizations that have been staged.
	from        files.Files
	withOrigins bool
	calls       []call
}

// stage is the part of a kustomization that kustomize has yet to run, and what the earlier parts have left for it.
type stage struct {
	layer *layer
	todo  types.Kustomization
	// earlier is nil in the first stage.
	earlier *state
}

// state is all that kustomize keeps in the middle of a build.
type state struct {
	objects              []*resource.Resource
	configurations, crds []*file
	vars                 []declaredVar
}

// isStaged reports whether kustomize cannot make the build in one run.
func (b *build) isStaged() bool { return b.isOfConfigs || len(b.functions()) > 0 }

// objects runs the build. It also gives the calls of functions if the build fails.
func (v *view) objects(withOrigins bool) ([]*resource.Resource, []call, error) {
	if !v.build.isStaged() {
		objects, err := v.run(v.build.root)
		return objects, nil, err
	}
	s := &staging{build: v.build, from: v.from}
	s.withOrigins = withOrigins || slices.Contains(s.root.BuildMetadata, types.OriginAnnotations)
	objects, err := s.run()
	return objects, s.calls, err
}

func (s *staging) run() ([]*resource.Resource, error) {
	for _, l := range s.layers {
		// A component is staged by each kustomization that uses it, since it works on that one's objects.
		if l != s.root && (!l.runsFunctions || l.Kind == types.ComponentKind) {
			continue
		}
		last, err := s.advance(l, nil)
		if err != nil {
			return nil, err
		}
		if l == s.root && s.isOfConfigs {
			end, err := s.finish(last)
			return end.objects, err
		}
		if s.from, err = s.show(last); err != nil {
			return nil, err
		}
	}
	objects, err := newView(s.build, s.from).run(s.root)
	if err != nil {
		return nil, err
	}
	return objects, s.restoreCarriedOrigins(s.root, objects)
}

// stagedComponent is the component that an entry leads to, if that runs functions.
func (l *layer) stagedComponent(entry string) *layer {
	if c := l.folders[entry]; c != nil && c.Kind == types.ComponentKind && c.runsFunctions {
		return c
	}
	return nil
}

// advance runs a kustomization up to the end of its last function, and gives the rest.
func (s *staging) advance(l *layer, earlier *state) (stage, error) {
	whole := s.adjust(l, l == s.root && s.withOrigins)
	now := stage{layer: l, todo: whole, earlier: earlier}
	now.todo.Components, now.todo.Transformers, now.todo.Validators, now.todo.Vars = nil, nil, nil, nil
	for i, entry := range l.Components {
		c := l.stagedComponent(entry)
		if c == nil {
			now.todo.Components = append(now.todo.Components, whole.Components[i])
			continue
		}
		after, err := s.runComponent(stage{layer: l, todo: loading(now.todo), earlier: now.earlier}, c)
		if err != nil {
			return now, err
		}
		now = stage{layer: l, todo: withoutLoading(now.todo), earlier: after}
	}
	now, err := s.runPlugins(now)
	now.todo.Vars = l.Vars
	return now, err
}

func (s *staging) runComponent(before stage, component *layer) (*state, error) {
	earlier, err := s.finish(before)
	if err != nil {
		return nil, err
	}
	last, err := s.advance(component, &earlier)
	if err != nil {
		return nil, err
	}
	after, err := s.finish(last)
	return &after, err
}

// plugin is a transformer or a validator: a function, or the text of a built-in one's configuration.
type plugin struct {
	list     pluginList
	function *function
	text     string
}

// resources reads objects as kustomize does.
var resources = resource.NewFactory(&hasher.Hasher{})

// listedPlugins are in their order. It fails where kustomize refuses the lists.
func (l *layer) listedPlugins() (listed []plugin, _ error) {
	for _, list := range []pluginList{transformers, validators} {
		configs := resmap.New()
		for _, entry := range l.pluginEntries(list) {
			more, err := resmap.NewFactory(resources).NewResMapFromBytes(l.pluginTexts[entry])
			if err == nil {
				err = configs.AppendAll(more)
			}
			if err != nil {
				return nil, err
			}
		}
		for _, config := range configs.Resources() {
			text, err := config.RNode.String()
			if err != nil {
				return nil, err
			}
			listed = append(listed, plugin{list, l.functionOf(list, config), text})
		}
	}
	return listed, nil
}

func (l *layer) functionOf(list pluginList, config *resource.Resource) *function {
	for _, f := range l.functions {
		if f.list == list && f.Kind == config.GetKind() && f.Name() == config.GetName() && f.Namespace() == config.GetNamespace() {
			return f
		}
	}
	return nil
}

// runPlugins adds the built-in transformers and validators to a stage, and starts a new one after each function that changes objects.
func (s *staging) runPlugins(now stage) (stage, error) {
	l := now.layer
	listed, err := l.listedPlugins()
	for i, plugin := range listed {
		isLast := l == s.root && i == len(listed)-1
		switch f := plugin.function; {
		case err != nil:
		case f == nil && plugin.list == transformers:
			now.todo.Transformers = append(now.todo.Transformers, plugin.text)
		case f == nil:
			now.todo.Validators = append(now.todo.Validators, plugin.text)
		case f.list == validators:
			err = s.validate(now, f, isLast)
		default:
			now.earlier, err = s.transform(now, f, isLast)
			now.todo = finishing(now.todo)
		}
	}
	return now, inFolder(l, err)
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

// finish runs a stage, without the steps that end a build.
func (s *staging) finish(now stage) (next state, err error) {
	if now.earlier != nil {
		next = *now.earlier
	}
	work := now.todo
	work.OpenAPI, work.BuildMetadata, work.SortOptions, work.Vars = nil, nil, nil, nil
	if isEmpty := work.CheckEmpty() != nil; !isEmpty {
		if next.objects, err = s.capture(now); err != nil {
			return next, inFolder(now.layer, err)
		}
	}
	next.add(now)
	return next, nil
}

// add takes what a stage leaves to later ones besides its objects.
func (st *state) add(now stage) {
	l := now.layer
	for _, entry := range slices.Concat(now.todo.Resources, now.todo.Components) {
		if included := l.folders[entry]; included != nil {
			st.add(stage{layer: included, todo: included.Kustomization})
		}
	}
	named := func(entry string) []*file { return []*file{l.named[entry]} }
	st.configurations = slices.Concat(st.configurations, flatMap(now.todo.Configurations, named))
	st.crds = slices.Concat(st.crds, flatMap(now.todo.Crds, named))
	for _, v := range now.todo.Vars {
		st.vars = append(slices.Clip(st.vars), declaredVar{Var: v, in: l})
	}
}

// show gives the files with a stage in place of its kustomization. The earlier state is in made-up files beside that.
func (s *staging) show(now stage) (files.Files, error) {
	shown, k := map[string]files.Change{}, now.todo
	put := func(change files.Change) (entry string) {
		entry = fmt.Sprintf("(stage file %d).yaml", len(shown)+1)
		shown[filepath.Join(now.layer.folder, entry)] = change
		return entry
	}
	copyOf := func(f *file) []string { return []string{put(files.Change{CopyOf: f.real})} }
	k.OpenAPI = s.root.OpenAPI // the root's schema holds for all that it includes
	if schema := s.root.named[k.OpenAPI["path"]]; schema != nil {
		k.OpenAPI = map[string]string{"path": copyOf(schema)[0]}
	}
	if earlier := now.earlier; earlier != nil {
		text, err := s.withCarriedOrigins(earlier.objects)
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
	return files.With(s.from, shown), err
}
