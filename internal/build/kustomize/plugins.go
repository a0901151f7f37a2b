package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The keys under which the configurations of built-in plugins name files or hold patches. Kustomize forgives their case.
var (
	pluginSettingKeys = []string{"path", "paths", "targetfilepath"}
	pluginPatchKeys   = []string{"patch", "patches", "jsonop"}
	pluginDataKeys    = []string{"files", "envs", "env"}
	pluginKeys        = slices.Concat(pluginSettingKeys, pluginPatchKeys, pluginDataKeys, []string{"replacements"})
)

// readPluginConfig follows an entry of generators, transformers or validators.
func (p *project) readPluginConfig(l *layer, entry string) {
	var configs []*manifest.Object
	if isInline(entry) {
		l.inPlugins = append(l.inPlugins, embedded{entry: entry, text: entry})
		configs = rootsOf(inlineTrees(entry))
	}
	named, included := p.resolve(l, entry)
	l.settings = append(l.settings, named...)
	for _, f := range named {
		configs = append(configs, f.objects()...)
	}
	if included != nil {
		configs = p.builtConfigs(included)
	}
	for _, config := range configs {
		switch {
		case yamlnode.TextAt(config.Node, "apiVersion") != konfig.BuiltinPluginApiVersion:
			l.needs = append(l.needs, need{entry, "a plugin", pluginFlags})
		case yamlnode.TextAt(config.Node, "kind") == "HelmChartInflationGenerator":
			l.needs = append(l.needs, need{entry, "Helm", helmFlags})
		default:
			p.readPluginFiles(l, entry, config.Node)
		}
	}
}

// builtConfigs builds a folder of plugins' configurations. A patch in it may write an address that kustomize would fetch.
func (p *project) builtConfigs(folder *layer) []*manifest.Object {
	if slices.ContainsFunc(folder.all(), func(l *layer) bool { return !l.read }) {
		return nil // it includes what includes it, which kustomize refuses before it runs a plugin
	}
	if built := p.build(folder); built.source != nil {
		return manifest.NewBatch(built.source).Objects()
	}
	return nil // what stops it also stops the kustomization that includes it
}

func (p *project) readPluginFiles(l *layer, entry string, config *yaml.Node) {
	var target *resid.ResId
	if selectors := decodeEach[resid.ResId](getFolded(config, "target")); len(selectors) > 0 {
		target = &selectors[0]
	}
	made := generator{entry: entry}
	yamlnode.Walk(config, func(key string, n *yaml.Node) bool {
		key, text := strings.ToLower(key), yamlnode.Text(n)
		switch {
		case text == "":
		case slices.Contains(pluginDataKeys, key):
			made.files = append(made.files, p.resolveFile(l, withoutKey(text))...)
		case slices.Contains(pluginPatchKeys, key), slices.Contains(pluginSettingKeys, key):
			if slices.Contains(pluginSettingKeys, key) {
				l.settings = append(l.settings, p.resolveFile(l, text)...)
			}
			l.inPlugins = append(l.inPlugins, embedded{entry: entry, target: target, text: text, file: l.named[text]})
		}
		// Elsewhere, as in fieldSpecs, a path leads to a field.
		return n == config || slices.Contains(pluginKeys, key)
	})
	l.data, l.generators = append(l.data, made.files...), append(l.generators, made)
	l.pluginConfigs = append(l.pluginConfigs, config)
}
