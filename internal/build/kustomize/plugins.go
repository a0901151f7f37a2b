package kustomize

import (
	"cmp"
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
		inline := inlineFile(entry)
		l.embedded = append(l.embedded, embedded{inline, entry, nil})
		configs = inline.roots()
	}
	named, included := p.resolve(l, entry)
	l.settings = append(l.settings, named...)
	configs = append(configs, flatMap(named, (*file).objects)...)
	if included != nil {
		configs = p.builtConfigs(included)
	}
	for _, config := range configs {
		switch {
		case yamlnode.TextAt(config.Node, "apiVersion") != konfig.BuiltinPluginApiVersion:
			l.needs = append(l.needs, need{l, entry, plugins})
		case yamlnode.TextAt(config.Node, "kind") == "HelmChartInflationGenerator":
			l.needs = append(l.needs, need{l, entry, helmProgram})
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
	return p.buildOf(folder).result.Objects() // what stops it also stops the kustomization that includes it
}

func (p *project) readPluginFiles(l *layer, entry string, config *yaml.Node) {
	var target *resid.ResId
	if selectors := decodeEach[resid.ResId](getFolded(config, "target")); len(selectors) > 0 {
		target = &selectors[0]
	}
	var data []string
	yamlnode.Walk(config, func(key string, n *yaml.Node) bool {
		key, text := strings.ToLower(key), yamlnode.Text(n)
		switch {
		case text == "":
		case slices.Contains(pluginDataKeys, key):
			data = append(data, text)
			l.data = append(l.data, p.resolveFile(l, withoutKey(text))...)
		case slices.Contains(pluginSettingKeys, key):
			l.settings = append(l.settings, p.resolveFile(l, text)...)
			fallthrough
		case slices.Contains(pluginPatchKeys, key):
			l.embedded = append(l.embedded, embedded{cmp.Or(l.named[text], inlineFile(text)), entry, target})
		}
		// Elsewhere, as in fieldSpecs, a path leads to a field.
		return n == config || slices.Contains(pluginKeys, key)
	})
	l.checkGenerator(entry, data)
	l.pluginConfigs = append(l.pluginConfigs, config)
}

// getFolded is yamlnode.Get for a plugin's configuration, in which kustomize forgives the case of a key.
func getFolded(n *yaml.Node, key string) (found *yaml.Node) {
	for written, value := range yamlnode.Entries(n) {
		if strings.EqualFold(written, key) {
			found = value
		}
	}
	return found
}
