package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The keys under which the configurations of built-in plugins name files or hold patches.
// They are in lower case, since kustomize ignores their case.
var (
	pluginSettingKeys = []string{"path", "paths", "targetfilepath"}
	pluginPatchKeys   = []string{"patch", "patches", "jsonop"}
	pluginDataKeys    = []string{"files", "envs", "env"}
	pluginKeys        = slices.Concat(pluginSettingKeys, pluginPatchKeys, pluginDataKeys, []string{"replacements"})
)

// pluginList is one of a kustomization's lists of plugins.
type pluginList int

const (
	generators pluginList = iota
	transformers
	validators
)

// pluginEntries returns a list's entries in the order in which kustomize runs them: inline configurations first.
func (l *layer) pluginEntries(list pluginList) []string {
	var inline, named []string
	lists := map[pluginList][]string{generators: l.Generators, transformers: l.Transformers, validators: l.Validators}
	for _, entry := range lists[list] {
		if isInline(entry) {
			inline = append(inline, entry)
		} else {
			named = append(named, entry)
		}
	}
	return append(inline, named...)
}

// pluginConfig is an object that an entry of a plugin list leads to. Its locations are where its author can change it.
type pluginConfig struct {
	*manifest.Object
	list  pluginList
	entry string
	// written is the object within its own text: a file, an inline entry, or the output of a build.
	written *manifest.Object
}

func (p *project) readPlugins(l *layer) {
	for _, list := range []pluginList{generators, transformers, validators} {
		for _, entry := range l.pluginEntries(list) {
			objects, locate := p.configsOf(l, entry)
			for _, o := range objects {
				location := func(steps []yamlnode.Step) finding.Location { return locate(unit.FieldAt(o, steps)) }
				p.readPlugin(l, pluginConfig{
					Object:  manifest.NewDetached(o.Node, location),
					list:    list,
					entry:   entry,
					written: o,
				})
			}
		}
	}
	isPhased := func(entry string) bool { return l.phasedComponent(entry) != nil }
	l.runsFunctions = len(l.functions) > 0 || slices.ContainsFunc(l.Components, isPhased)
}

// configsOf returns the configurations of an entry, which is inline text, a file or a folder, and their source map.
func (p *project) configsOf(l *layer, entry string) (configs []*manifest.Object, locate unit.MapFunc) {
	l.pluginTexts[entry] = []byte(entry)
	if isInline(entry) {
		inline := inlineFile(entry)
		l.patchTexts = append(l.patchTexts, patchText{file: inline, entry: entry})
		locate = func(at unit.Field) finding.Location { return l.nodeLocationOf(entry).Within(at.AsWritten()) }
		return inline.roots(), locate
	}
	named, included := p.resolve(l, entry)
	l.settings = append(l.settings, named...)
	if included == nil {
		for _, f := range named {
			l.pluginTexts[entry] = f.content().source.Text
		}
		return flatMap(named, (*file).objects), unit.Field.AsWritten
	}
	built := p.builtConfigs(included)
	if built.Missing == unit.TheBuild {
		l.pluginFaults = append(l.pluginFaults, built.Findings...)
	}
	for _, source := range built.Sources {
		l.pluginTexts[entry] = source.Text
	}
	return built.Objects(), built.Locate
}

// builtConfigs builds a folder of plugin configurations.
// Reading its files is not enough, since a patch in it may write an address that kustomize would fetch.
func (p *project) builtConfigs(folder *layer) unit.Built {
	if slices.ContainsFunc(folder.all(), func(l *layer) bool { return !l.isComplete }) {
		return unit.Built{} // it includes what includes it, which kustomize refuses before it runs a plugin
	}
	return p.configBuilds.Get(folder, func(*layer) *build { return p.newBuild(folder, true) }).result
}

func (p *project) readPlugin(l *layer, config pluginConfig) {
	switch {
	case config.APIVersion != konfig.BuiltinPluginApiVersion:
		p.readFunction(l, config)
	case config.Kind == "HelmChartInflationGenerator":
		l.requirements = append(l.requirements, requirement{l, config.entry, helmProgram})
	default:
		p.readPluginFiles(l, config.entry, config.Node)
		if config.list == transformers {
			l.builtInTransformers = append(l.builtInTransformers, config)
		}
	}
}

// readPluginFiles adds the files and patches that a built-in plugin's configuration names to the layer.
func (p *project) readPluginFiles(l *layer, entry string, config *yaml.Node) {
	var target *resid.ResId
	if selectors := decodeEach[resid.ResId](getFolded(config, "target")); len(selectors) > 0 {
		target = &selectors[0]
	}
	var data []string
	yamlnode.Walk(config, func(key string, n *yaml.Node) bool {
		key = strings.ToLower(key)
		text := yamlnode.Text(n)
		switch {
		case text == "":
		case slices.Contains(pluginDataKeys, key):
			data = append(data, text)
			l.data = append(l.data, p.resolveFile(l, withoutKey(text))...)
		case slices.Contains(pluginSettingKeys, key):
			l.settings = append(l.settings, p.resolveFile(l, text)...)
			fallthrough
		case slices.Contains(pluginPatchKeys, key):
			patch := cmp.Or(l.filesByEntry[text], inlineFile(text))
			l.patchTexts = append(l.patchTexts, patchText{file: patch, entry: entry, target: target})
		}
		// Elsewhere, as in fieldSpecs, a path leads to a field.
		return n == config || slices.Contains(pluginKeys, key)
	})
	l.checkGenerator(entry, data)
	l.builtInConfigs = append(l.builtInConfigs, config)
}
