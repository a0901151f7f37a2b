package kustomize

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// layer is one kustomization, with the files and kustomizations that its entries name.
type layer struct {
	types.Kustomization
	*file
	from files.Files
	// folder is a real path.
	folder string
	// err says why the kustomization cannot be read or is invalid.
	err error
	// isComplete is false while the layers that it includes are still being read.
	isComplete bool

	// bases has its bases and components.
	bases []*layer
	// includes has the bases, and also the folders of plugin configurations.
	includes []*layer
	// resources are the files that hold whole objects.
	resources []*file
	// settings are the files that hold patches and plugin configurations.
	settings []*file
	// data are all the other files that it reads, such as those of generators.
	data []*file
	// filesByEntry has the files by their entries.
	filesByEntry map[string]*file
	// basesByEntry has the bases and components by their entries, both as written and as rewritten.
	basesByEntry map[string]*layer
	// patchTexts has the patches and the inline plugin configurations.
	patchTexts []patchText
	// pluginTexts has the configurations that each entry of generators, transformers or validators leads to.
	pluginTexts map[string][]byte
	// pluginFaults say why a folder of plugin configurations does not build.
	pluginFaults []finding.Finding
	// builtInConfigs are the configurations for built-in plugins.
	builtInConfigs []*yaml.Node
	// functions are the configurations for Slipway.
	functions []*function
	// builtInTransformers are in the order in which they run.
	builtInTransformers []pluginConfig
	// runsFunctions means that the kustomization or one of its components lists a function.
	runsFunctions bool
	// remotes are the entries that name git repositories, or files by their URLs.
	remotes []remote
	charts  []*chartEntry
	// rewritten maps each entry that kustomize would fetch to the local path that it is shown instead.
	rewritten map[string]string

	// missing are the entries that name nothing that kustomize could read.
	missing []string
	// refused has a finding for each entry that leaves the boundary of the run or its pulled repository,
	// or that the controller does not accept.
	refused []finding.Finding
	// oversize has a finding for each generator whose files are too large.
	oversize []finding.Finding
	// requirements has the entries that only the kustomize program can follow.
	requirements []requirement

	// added is what a controller adds to the kustomization.
	added *manifest.Object
	// strictErr says why kustomize cannot decode the file. Flux may be able to, and then err is nil.
	strictErr error
}

func (p *project) newLayer(path, folder string) *layer {
	return &layer{
		file:         p.fileAt(path),
		from:         p.input.Files,
		folder:       folder,
		filesByEntry: map[string]*file{},
		basesByEntry: map[string]*layer{},
		pluginTexts:  map[string][]byte{},
		rewritten:    map[string]string{},
	}
}

// manifests lists the kustomization's own resources and settings.
func (l *layer) manifests() []*file { return slices.Concat(l.resources, l.settings) }

// parsedFiles lists the kustomization's own file and its manifests.
func (l *layer) parsedFiles() []*file { return append([]*file{l.file}, l.manifests()...) }

// files lists every file that the kustomization itself reads.
func (l *layer) files() []*file { return append(l.parsedFiles(), l.data...) }

func (l *layer) hasCharts() bool { return len(l.charts) > 0 }

// all lists the layer and what it includes, bases first.
func (l *layer) all() []*layer { return reachedFrom(l) }

// reachedFrom lists the given layers and all that they include, bases first and each once.
func reachedFrom(starts ...*layer) (layers []*layer) {
	seen := map[*layer]bool{}
	var visit func(*layer)
	visit = func(l *layer) {
		if seen[l] {
			return
		}
		seen[l] = true
		for _, included := range l.includes {
			visit(included)
		}
		layers = append(layers, l)
	}
	for _, start := range starts {
		visit(start)
	}
	return layers
}

func (l *layer) includesItself() bool {
	return slices.ContainsFunc(l.all(), func(part *layer) bool { return slices.Contains(part.includes, l) })
}

// isReadable reports whether the file is valid YAML. Duplicate keys do not count, since kustomize takes the later one.
func (l *layer) isReadable() bool {
	return !slices.ContainsFunc(l.faults(), func(f finding.Finding) bool { return f.Rule() != finding.DuplicateKey })
}

// reads reports whether the layer, or any layer that it includes, reads the file at a real path.
func (l *layer) reads(real string) bool {
	return slices.ContainsFunc(flatMap(l.all(), (*layer).files), func(f *file) bool { return f.real == real })
}

// nodeLocationOf finds a key or a value in a kustomization, or else returns the kustomization's start.
func (l *layer) nodeLocationOf(entry string) finding.NodeLocation {
	location := finding.NodeLocation{Location: finding.Location{File: l.path}}
	if documents := l.content().documents; len(documents) > 0 {
		location.Span = yamltext.Span{Document: documents[0].Document, Line: 1, Column: 1}
	}
	for _, root := range append(l.roots(), l.renderSettings()...) {
		at := root.Node
		yamlnode.Walk(at, func(key string, n *yaml.Node) bool {
			isFirstCandidate := entry != "" && at == root.Node && key != "name"
			if isFirstCandidate && (key == entry || n.Value == entry || withoutKey(n.Value) == entry) {
				at = n
			}
			return true
		})
		if at != root.Node || root.Tree != nil {
			location = root.NodeLocation(root.Steps(at))
		}
	}
	return location
}
