package kustomize

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// What keeps a function from being run in process.
var (
	functionFlags    = feature{"the kustomize program, to give a function its args", plugins.flags}
	containerFiles   = feature{"a container, which sees only the files that are mounted", plugins.flags}
	echoingValidator = feature{"the kustomize program, which may refuse a validator that lacks kustomizeValidator", plugins.flags}
)

// function is a Slipway configuration under a kustomization's transformers or validators.
type function struct {
	pluginConfig
	unit.FunctionConfig
	layer *layer
	// prepare gives what runs it, or the faults of the configuration.
	prepare func() (load.Function, []finding.Finding)
}

// isForSlipway goes by the name of a function's image or executable. A plugin has no spec, and goes by its kind.
func isForSlipway(config *manifest.Object, spec *runtimeutil.FunctionSpec) bool {
	switch {
	case spec == nil:
		return config.APIVersion == manifest.ConfigAPIVersion && config.Kind == manifest.ConfigKind
	case spec.Container.Image != "":
		return path.Base(image.Split(spec.Container.Image).Name) == "slipway"
	}
	return strings.TrimSuffix(path.Base(filepath.ToSlash(spec.Exec.Path)), ".exe") == "slipway"
}

// readFunction takes up a configuration that is not for a built-in plugin.
func (p *project) readFunction(l *layer, config pluginConfig) {
	spec, err := runtimeutil.GetFunctionSpec(kyaml.NewRNode(config.Node))
	switch {
	case !isForSlipway(config.Object, spec) || config.list == generators || p.input.NewFunction == nil:
		l.needs = append(l.needs, need{l, config.entry, plugins})
	case p.request != nil && p.request.WithoutPlugins:
		refusal := finding.New(finding.GitOpsInvalid, "Flux runs no plugins, so it cannot build a kustomization with this entry")
		refusal = refusal.WithHelp("use kustomize's own namespace, images and patches, or commit what slipway render prints")
		l.refused = append(l.refused, refusal.At(l.nodeLocationOf(config.entry)))
	case err != nil: // its message may quote the annotation, with the values of its envs
		at, _ := yamlnode.Follow(config.Node, "metadata.annotations")
		unreadable := finding.New(finding.KustomizeBuild, "kustomize cannot read which function this configuration is for")
		unreadable = unreadable.WithHelp("write exec: {path: slipway} or container: {image: IMAGE} in the annotation")
		l.refused = append(l.refused, unreadable.In(config.Location(config.Steps(at))))
	case spec != nil && len(spec.Exec.Args) > 0:
		l.needs = append(l.needs, need{l, config.entry, functionFlags})
	default:
		f := p.newFunction(l, config)
		l.functions = append(l.functions, f)
		p.readFunctionFiles(f)
		isContainer := spec != nil && spec.Container.Image != ""
		if isContainer && (f.namesFiles() || len(spec.Container.StorageMounts) > 0) {
			l.needs = append(l.needs, need{l, config.entry, containerFiles})
		}
	}
}

func (p *project) newFunction(l *layer, config pluginConfig) *function {
	f := &function{pluginConfig: config, layer: l}
	f.FunctionConfig = unit.FunctionConfig{Text: config.asJSON(), Folder: filepath.Dir(l.path)}
	f.prepare = sync.OnceValues(func() (load.Function, []finding.Finding) {
		return p.input.NewFunction(p.input, f.FunctionConfig)
	})
	return f
}

// asJSON is the configuration as kustomize passes it on, in which yes and off are text.
func (c pluginConfig) asJSON() string {
	if c.Node == c.written.Tree.Root {
		if object, err := resourceFactory.FromBytes(c.written.Tree.Document.Body()); err == nil {
			if text, err := object.MarshalJSON(); err == nil {
				return string(text)
			}
		}
	}
	return string(yamlnode.AppendJSON(nil, c.Node))
}

func (p *project) readFunctionFiles(f *function) {
	l := f.layer
	for _, patch := range f.patches() {
		// Kustomize does not hold a function to the kustomization's folder.
		if patch.Path != "" && !p.noteOutside(l, patch.Path, true) {
			l.settings = append(l.settings, p.resolveFile(l, patch.Path)...)
		}
		l.embedded = append(l.embedded, l.textOf(patch))
	}
}

func (f *function) patches() []types.Patch {
	return decodeEach[types.Patch](f.Get("render", "patches"))
}

// consulted lists the paths of some lint settings.
func (f *function) consulted(settings ...string) []string {
	return flatMap(settings, func(setting string) []string { return yamlnode.Texts(f.Get("lint", setting)) })
}

// consultsFiles reports whether the function reads files that are no part of the build.
func (f *function) consultsFiles() bool {
	return len(f.consulted("schemas", "existing", "previous")) > 0
}

func (f *function) namesFiles() bool {
	return f.consultsFiles() || slices.ContainsFunc(f.patches(), func(patch types.Patch) bool { return patch.Path != "" })
}

// renderSettings has the render sections of the kustomization's functions, which have the form of a kustomization.
func (l *layer) renderSettings() (sections []*manifest.Object) {
	for _, f := range l.functions {
		if section := f.Get("render"); f.list == transformers && section != nil {
			above := f.Steps(section)
			locate := func(steps []yamlnode.Step) finding.Location { return f.Location(slices.Concat(above, steps)) }
			sections = append(sections, manifest.Elsewhere(section, locate))
		}
	}
	return sections
}

// functions lists those of a build, bases first.
func (b *build) functions() []*function {
	return flatMap(b.layers, func(l *layer) []*function { return l.functions })
}

// faultsOf are those with which a function would end the build, or empty it.
func (b *build) faultsOf(f *function) []finding.Finding {
	prepared, faults := f.prepare()
	if faults != nil {
		return f.placed(faults)
	}
	echoes := f.list == validators && !prepared.IsValidator()
	isTransformer := func(other *function) bool { return other.list == transformers }
	switch {
	case f.Name() == "":
		return f.refusal("metadata", "kustomize takes no configuration without metadata.name", "")
	case echoes && slices.ContainsFunc(b.functions(), isTransformer):
		// Kustomize compares even lines and columns, and those may agree if a function wrote them.
		return []finding.Finding{b.root.unbuildable(need{f.layer, f.entry, echoingValidator})}
	case echoes:
		const message = "the function hands its objects back, and kustomize refuses that of a validator"
		return f.refusal("kind", message, "add kustomizeValidator: true, or list it under transformers")
	case isTransformer(f) && prepared.IsValidator():
		const message = "the function hands no objects back, so under transformers it deletes them all"
		return f.refusal("kustomizeValidator", message, "list it under validators, or remove this setting")
	}
	return nil
}

func (f *function) refusal(field, message, help string) []finding.Finding {
	return f.placed([]finding.Finding{finding.New(finding.KustomizeBuild, "%s", message).WithHelp(help).WithField(field)})
}

// placed puts the findings that have no place on the setting that they name, or else on the configuration.
func (f *function) placed(findings []finding.Finding) (placed []finding.Finding) {
	for _, found := range findings {
		if found.Location().File == "" {
			at, _ := yamlnode.Follow(f.Node, found.Field())
			found = found.In(f.Location(f.Steps(at)))
		}
		placed = append(placed, found)
	}
	return placed
}

// functionNeeds are the settings that would span the phases of a build, and cannot be carried from one to the next.
func (b *build) functionNeeds() (needs []need) {
	if len(b.functions()) == 0 {
		return nil
	}
	if slices.Contains(b.root.BuildMetadata, types.TransformerAnnotations) {
		needs = append(needs, need{b.root, types.TransformerAnnotations, besideFunction(types.TransformerAnnotations)})
	}
	for _, l := range b.layers {
		if l != b.root && len(l.OpenAPI) > 0 {
			needs = append(needs, need{l, "openapi", besideFunction("a base's openapi")})
		}
	}
	return needs
}

func besideFunction(setting string) feature {
	return feature{"the kustomize program, to run a function beside " + setting, plugins.flags}
}
