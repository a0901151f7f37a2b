package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// TargetOf returns the file or folder that an entry names, in a kustomization or in a plugin's configuration.
// The steps lead to the entry in the file at path. It returns "" if the text is not such an entry.
func TargetOf(input *load.Input, path string, steps []yamlnode.Step, entry string) string {
	if isKustomizationFile(path) {
		if target := newProject(input).targetOf(path, steps, entry); target != "" {
			return target
		}
	}
	isOfPlugin := func(step yamlnode.Step) bool { return slices.Contains(pluginKeys, strings.ToLower(step.Key())) }
	if !slices.ContainsFunc(steps, isOfPlugin) {
		return ""
	}
	real := input.Files.RealPath(path)
	for _, l := range reachedFrom(projectOf(input).roots...) {
		named := l.filesByEntry[withoutKey(entry)]
		isConfig := func(f *file) bool { return f.real == real && f.isPluginConfig() }
		if named != nil && slices.ContainsFunc(l.settings, isConfig) {
			return named.path
		}
	}
	return ""
}

func (f *file) isPluginConfig() bool {
	isBuiltIn := func(o *manifest.Object) bool { return o.APIVersion == konfig.BuiltinPluginApiVersion }
	return slices.ContainsFunc(f.objects(), isBuiltIn)
}

// targetOf reads a kustomization that has nothing but the entry, so that no fault elsewhere in the file is in the way.
func (p *project) targetOf(path string, steps []yamlnode.Step, entry string) string {
	l := p.newLayer(path, p.input.Files.RealPath(filepath.Dir(path)))
	if l.decode(yamlnode.AppendJSON(nil, treeWithOnly(steps, entry)), false) != nil {
		return ""
	}
	l.FixKustomization()
	p.readEntries(l)
	switch named := l.filesByEntry[withoutKey(entry)]; {
	case named != nil:
		return named.path
	case len(l.includes) > 0:
		return l.includes[0].path
	case len(l.charts) > 0 && steps[len(steps)-1].Key() == "name":
		return p.folderOf(l.charts[0])
	}
	return ""
}

// treeWithOnly returns a tree with just the entry, at the end of the steps, and the fields that locate a chart.
func treeWithOnly(steps []yamlnode.Step, entry string) *yaml.Node {
	if len(steps) == 0 {
		return yamlnode.NewString(entry)
	}
	step := steps[0]
	below := treeWithOnly(steps[1:], entry)
	if yamlnode.IsList(step.Parent) {
		return yamlnode.NewList(below)
	}
	tree := yamlnode.NewMapping()
	for _, key := range []string{"name", "repo", "version"} {
		if text := yamlnode.TextAt(step.Parent, key); text != "" {
			yamlnode.Put(tree, key, yamlnode.NewString(text))
		}
	}
	if home := yamlnode.TextAt(step.Parent, "helmGlobals", "chartHome"); home != "" {
		yamlnode.Put(tree, "helmGlobals", yamlnode.MappingOf("chartHome", yamlnode.NewString(home)))
	}
	yamlnode.Set(tree, step.Key(), below)
	return tree
}

// folderOf returns the folder of a chart, or "" if it has not been pulled.
func (p *project) folderOf(c *chartEntry) string {
	if c.isLocal {
		return c.layer.pathOf(c.home)
	}
	folder, _ := p.input.Pulled(cache.Chart(c.Repo, c.Name, c.Version))
	return folder
}
