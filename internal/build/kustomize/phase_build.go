package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Kustomize can run a function only as a program. So a kustomization that lists one is built in phases:
// kustomize runs up to the function, the function runs in process, and kustomize goes on from its output.

// phasedBuild is a build that runs in phases.
type phasedBuild struct {
	*build
	// from has the files, and what is shown in place of the kustomizations whose functions have run.
	from        files.Files
	withOrigins bool
	calls       []call
	// inputBytes counts the bytes of input to all calls.
	inputBytes int
}

// isPhased reports whether kustomize cannot make the build in one run.
func (b *build) isPhased() bool { return b.isPluginConfigs || len(b.functions()) > 0 }

// objects runs the build. It returns the calls of functions even if the build fails.
func (v *view) objects(withOrigins bool) ([]*resource.Resource, []call, error) {
	if !v.build.isPhased() {
		objects, err := v.run(v.build.root)
		return objects, nil, err
	}
	b := &phasedBuild{build: v.build, from: v.from}
	b.withOrigins = withOrigins || slices.Contains(b.root.BuildMetadata, types.OriginAnnotations)
	objects, err := b.run()
	return objects, b.calls, err
}

func (b *phasedBuild) run() ([]*resource.Resource, error) {
	for _, l := range b.layers {
		// A component is run in phases by each kustomization that uses it, since it works on that parent's objects.
		if l != b.root && (!l.runsFunctions || l.Kind == types.ComponentKind) {
			continue
		}
		last, err := b.advance(l, nil)
		if err != nil {
			return nil, err
		}
		if l == b.root && b.isPluginConfigs {
			end, err := b.finish(last)
			return end.objects, err
		}
		if b.from, err = b.filesFor(last); err != nil {
			return nil, err
		}
	}
	objects, err := newView(b.build, b.from).run(b.root)
	if err != nil {
		return nil, err
	}
	return objects, b.restoreCarriedOrigins(b.root, objects)
}

// phasedComponent returns the component that an entry leads to, or nil unless that component runs functions.
func (l *layer) phasedComponent(entry string) *layer {
	if c := l.basesByEntry[entry]; c != nil && c.Kind == types.ComponentKind && c.runsFunctions {
		return c
	}
	return nil
}

// advance runs a kustomization up to the end of its last function, and returns the phase that remains.
func (b *phasedBuild) advance(l *layer, earlier *state) (phase, error) {
	whole := b.rewrite(l, l == b.root && b.withOrigins)
	current := phase{layer: l, todo: whole, earlier: earlier}
	// These run later, or are added back one by one.
	current.todo.Components = nil
	current.todo.Transformers = nil
	current.todo.Validators = nil
	current.todo.Vars = nil
	for i, entry := range l.Components {
		c := l.phasedComponent(entry)
		if c == nil {
			current.todo.Components = append(current.todo.Components, whole.Components[i])
			continue
		}
		after, err := b.runComponent(phase{layer: l, todo: loadingSettings(current.todo), earlier: current.earlier}, c)
		if err != nil {
			return current, err
		}
		current = phase{layer: l, todo: withoutLoadingSettings(current.todo), earlier: after}
	}
	current, err := b.runPlugins(current)
	current.todo.Vars = l.Vars
	return current, err
}

func (b *phasedBuild) runComponent(before phase, component *layer) (*state, error) {
	earlier, err := b.finish(before)
	if err != nil {
		return nil, err
	}
	last, err := b.advance(component, &earlier)
	if err != nil {
		return nil, err
	}
	after, err := b.finish(last)
	return &after, err
}

// runPlugins adds the built-in transformers and validators to a phase, and runs the functions among them.
// It starts a new phase after each function that changes objects.
func (b *phasedBuild) runPlugins(current phase) (phase, error) {
	listed, err := current.layer.listedPlugins()
	if err != nil {
		return current, wrapInFolder(current.layer, err)
	}
	for i, plugin := range listed {
		isLast := current.layer == b.root && i == len(listed)-1
		switch f := plugin.function; {
		case f == nil && plugin.list == transformers:
			current.todo.Transformers = append(current.todo.Transformers, plugin.text)
		case f == nil:
			current.todo.Validators = append(current.todo.Validators, plugin.text)
		case f.list == validators:
			err = b.validate(current, f, isLast)
		default:
			current.earlier, err = b.transform(current, f, isLast)
			current.todo = buildWideSettings(current.todo)
		}
		if err != nil {
			return current, wrapInFolder(current.layer, err)
		}
	}
	return current, nil
}

// finish runs a phase, without the steps that end a build.
func (b *phasedBuild) finish(current phase) (next state, err error) {
	if current.earlier != nil {
		next = *current.earlier
	}
	work := current.todo
	// These settings alone give kustomize nothing to do.
	work.OpenAPI = nil
	work.BuildMetadata = nil
	work.SortOptions = nil
	work.Vars = nil
	if isEmpty := work.CheckEmpty() != nil; !isEmpty {
		if next.objects, err = b.capture(current); err != nil {
			return next, wrapInFolder(current.layer, err)
		}
	}
	next.add(current)
	return next, nil
}
