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

// These features keep a function from being run in process.
var (
	functionFlags    = feature{"the kustomize program, to give a function its args", plugins.flags}
	containerFiles   = feature{"a container, which sees only the files that are mounted", plugins.flags}
	echoingValidator = feature{
		"the kustomize program, which may refuse a validator that lacks kustomizeValidator",
		plugins.flags,
	}
)

// function is a Slipway configuration under a kustomization's transformers or validators.
type function struct {
	pluginConfig
	unit.FunctionConfig
	layer *layer
	// prepare returns the function ready to run, or the faults of its configuration.
	prepare func() (load.Function, []finding.Finding)
}

// isForSlipway reports whether a configuration is for Slipway, by the name of the function's image or executable.
// A legacy plugin has no spec, so its kind decides.
func isForSlipway(config *manifest.Object, spec *runtimeutil.FunctionSpec) bool {
	switch {
	case spec == nil:
		return config.APIVersion == manifest.ConfigAPIVersion && config.Kind == manifest.ConfigKind
	case spec.Container.Image != "":
		return path.Base(image.Split(spec.Container.Image).Name) == "slipway"
	}
	return strings.TrimSuffix(path.Base(filepath.ToSlash(spec.Exec.Path)), ".exe") == "slipway"
}

// readFunction adds a configuration that is not for a built-in plugin to the layer, or records why it cannot run.
func (p *project) readFunction(l *layer, config pluginConfig) {
	spec, err := runtimeutil.GetFunctionSpec(kyaml.NewRNode(config.Node))
	switch {
	case !isForSlipway(config.Object, spec) || config.list == generators || p.input.NewFunction == nil:
		l.requirements = append(l.requirements, requirement{l, config.entry, plugins})
	case p.request != nil && p.request.WithoutPlugins:
		const message = "Flux runs no plugins, so it cannot build a kustomization with this entry"
		const help = "use kustomize's own namespace, images and patches, or commit what slipway render prints"
		refusal := finding.New(finding.GitOpsInvalid, message).WithHelp(help)
		l.refused = append(l.refused, refusal.At(l.nodeLocationOf(config.entry)))
	case err != nil: // its message may quote the annotation, with the values of its envs
		at, _ := yamlnode.Follow(config.Node, "metadata.annotations")
		const message = "kustomize cannot read which function this configuration is for"
		const help = "write exec: {path: slipway} or container: {image: IMAGE} in the annotation"
		unreadable := finding.New(finding.KustomizeBuild, message).WithHelp(help)
		l.refused = append(l.refused, unreadable.In(config.Location(config.Steps(at))))
	case spec != nil && len(spec.Exec.Args) > 0:
		l.requirements = append(l.requirements, requirement{l, config.entry, functionFlags})
	default:
		f := p.newFunction(l, config)
		l.functions = append(l.functions, f)
		p.readFunctionFiles(f)
		isContainer := spec != nil && spec.Container.Image != ""
		if isContainer && (f.namesFiles() || len(spec.Container.StorageMounts) > 0) {
			l.requirements = append(l.requirements, requirement{l, config.entry, containerFiles})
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

// asJSON returns the configuration as kustomize passes it on, in which yes and off are strings.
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
		// Kustomize does not restrict a function to the kustomization's folder.
		if patch.Path != "" && !p.noteOutside(l, patch.Path, true) {
			l.settings = append(l.settings, p.resolveFile(l, patch.Path)...)
		}
		l.patchTexts = append(l.patchTexts, l.patchTextOf(patch))
	}
}

func (f *function) patches() []types.Patch {
	return decodeEach[types.Patch](f.Get("render", "patches"))
}

// consulted lists the paths that the given lint settings name.
func (f *function) consulted(settings ...string) []string {
	return flatMap(settings, func(setting string) []string { return yamlnode.Texts(f.Get("lint", setting)) })
}

// consultsFiles reports whether the function reads files that are no part of the build.
func (f *function) consultsFiles() bool {
	return len(f.consulted("schemas", "existing", "previous")) > 0
}

func (f *function) namesFiles() bool {
	hasPath := func(patch types.Patch) bool { return patch.Path != "" }
	return f.consultsFiles() || slices.ContainsFunc(f.patches(), hasPath)
}

// renderSettings returns the render sections of the layer's functions, which have the form of a kustomization.
func (l *layer) renderSettings() (sections []*manifest.Object) {
	for _, f := range l.functions {
		if section := f.Get("render"); f.list == transformers && section != nil {
			above := f.Steps(section)
			locate := func(steps []yamlnode.Step) finding.Location { return f.Location(slices.Concat(above, steps)) }
			sections = append(sections, manifest.NewDetached(section, locate))
		}
	}
	return sections
}

// functions lists the functions of all layers, bases first.
func (b *build) functions() []*function {
	return flatMap(b.layers, func(l *layer) []*function { return l.functions })
}

// faultsOf returns the faults with which a function would make the build fail, or leave it empty.
func (b *build) faultsOf(f *function) []finding.Finding {
	prepared, faults := f.prepare()
	if faults != nil {
		return f.locate(faults)
	}
	echoes := f.list == validators && !prepared.IsValidator()
	isTransformer := func(other *function) bool { return other.list == transformers }
	switch {
	case f.Name() == "":
		return f.refusal("metadata", "kustomize takes no configuration without metadata.name", "")
	case echoes && slices.ContainsFunc(b.functions(), isTransformer):
		// Kustomize compares even lines and columns, and those may agree if a function wrote them.
		return []finding.Finding{b.root.unbuildable(requirement{f.layer, f.entry, echoingValidator})}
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
	refusal := finding.New(finding.KustomizeBuild, "%s", message).WithHelp(help).WithField(field)
	return f.locate([]finding.Finding{refusal})
}

// locate puts each finding without a location on the setting that it names, or else on the configuration.
func (f *function) locate(findings []finding.Finding) (located []finding.Finding) {
	for _, found := range findings {
		if found.Location().File == "" {
			at, _ := yamlnode.Follow(f.Node, found.Field())
			found = found.In(f.Location(f.Steps(at)))
		}
		located = append(located, found)
	}
	return located
}

// functionRequirements lists the settings that cannot be carried from one phase of a build to the next.
func (b *build) functionRequirements() (requirements []requirement) {
	if len(b.functions()) == 0 {
		return nil
	}
	if option := types.TransformerAnnotations; slices.Contains(b.root.BuildMetadata, option) {
		requirements = append(requirements, requirement{b.root, option, besideFunction(option)})
	}
	for _, l := range b.layers {
		if l != b.root && len(l.OpenAPI) > 0 {
			requirements = append(requirements, requirement{l, "openapi", besideFunction("a base's openapi")})
		}
	}
	return requirements
}

func besideFunction(setting string) feature {
	return feature{"the kustomize program, to run a function beside " + setting, plugins.flags}
}
