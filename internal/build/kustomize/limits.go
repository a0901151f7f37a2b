package kustomize

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Kustomize has no limits of its own, and nothing can stop it once it runs.
// So all that it would multiply is measured beforehand.

// maxLayers bounds the kustomizations of one build, repeats counted. The largest public ones have a few hundred.
const maxLayers = 10_000

// maxAliasedNodes bounds the values that aliases multiply in one build. Kustomize takes over a kilobyte for each.
const maxAliasedNodes = 20_000

// files lists all that the kustomization itself reads.
func (l *layer) files() []*file {
	return slices.Concat([]*file{l.file}, l.resources, l.settings, l.data)
}

// checkSize refuses the input, before the files of some kustomizations are read, if they would take it over its limit.
func (p *project) checkSize(layers []*layer) error {
	sizes := map[string]int64{}
	for _, l := range layers {
		for _, f := range l.files() {
			sizes[p.input.Files.RealPath(f.path)] = f.size
		}
	}
	return p.input.CheckSize(sizes)
}

// tally is how much a build takes in, with a base counted as often as it is included.
type tally struct {
	layers, bytes int64
	multiplied    yamltext.Multiplied
}

// overAllLimits is where a sum stops, so that it cannot overflow.
const overAllLimits = 1 << 29

func plus(a, b yamltext.Multiplied) yamltext.Multiplied {
	return yamltext.Multiplied{Bytes: min(a.Bytes+b.Bytes, overAllLimits), Nodes: min(a.Nodes+b.Nodes, overAllLimits)}
}

func multipliedIn(text string) yamltext.Multiplied {
	return yamltext.NewText("", []byte(text)).Multiplied()
}

// yamlFiles lists the files of the kustomization in which kustomize expands aliases.
func (l *layer) yamlFiles() []*file {
	read := slices.Concat([]*file{l.file}, l.resources, l.settings)
	for _, entry := range slices.Concat(l.Crds, []string{l.OpenAPI["path"]}) {
		if f := l.named[entry]; f != nil {
			read = append(read, f)
		}
	}
	return read
}

func (l *layer) tally(known map[*layer]tally) tally {
	if sum, ok := known[l]; ok {
		return sum
	}
	known[l] = tally{} // kustomize refuses a cycle
	sum := tally{layers: 1}
	for _, f := range l.files() {
		sum.bytes += f.size
	}
	for _, f := range l.yamlFiles() {
		sum.multiplied = plus(sum.multiplied, f.content().multiplied)
	}
	for _, inline := range l.embeddedTexts() {
		sum.multiplied = plus(sum.multiplied, multipliedIn(inline.text))
	}
	for _, included := range l.includes {
		part := included.tally(known)
		sum.layers = min(sum.layers+part.layers, overAllLimits)
		sum.bytes = min(sum.bytes+part.bytes, overAllLimits)
		sum.multiplied = plus(sum.multiplied, part.multiplied)
	}
	known[l] = sum
	return sum
}

// tooLarge refuses a build that takes in too much, with the output of some charts.
func (p *project) tooLarge(l *layer, releases ...*release) []finding.Finding {
	sum := l.tally(map[*layer]tally{})
	for _, r := range releases {
		sum.multiplied = plus(sum.multiplied, r.file.content().multiplied)
	}
	switch {
	case sum.layers > maxLayers:
		return l.overLimit("", "with repeats counted, the build is over the limit of %d kustomizations", maxLayers)
	case sum.bytes > files.MaxInput:
		return l.overLimit("", "with repeats counted, the files of the build are over the limit of 256 MiB")
	case sum.multiplied.Bytes > yamltext.MaxObject:
		return l.overLimit("", "what aliases multiply in the files and patches of the build is over the limit of 16 MiB")
	case sum.multiplied.Bytes > 0 && p.multiplied != nil && p.multiplied() > yamltext.MaxObject:
		return l.overLimit("", "what aliases multiply in the files of all kustomizations is over the limit of 16 MiB")
	case sum.multiplied.Nodes > maxAliasedNodes:
		return l.overLimit("", "what aliases multiply in the build is over the limit of %d values", maxAliasedNodes)
	}
	return nil
}

// multipliedInFiles counts each file once, since its trees are kept for all builds.
// One that is over the limit alone is never expanded.
func multipliedInFiles(layers []*layer) (sum int64) {
	seen := map[*file]bool{}
	for _, l := range layers {
		for _, f := range l.yamlFiles() {
			if !seen[f] && f.multiplied() <= yamltext.MaxObject && f.content().multiplied.Nodes <= maxAliasedNodes {
				seen[f], sum = true, sum+f.multiplied()
			}
		}
	}
	return sum
}

func (l *layer) overLimit(entry, format string, args ...any) []finding.Finding {
	return []finding.Finding{finding.New(finding.Limit, format, args...).At(l.siteOf(entry)).OnSecret()}
}

// beyondLimits reports what kustomize would expand too far in some kustomizations, which are in the order of their build.
func beyondLimits(layers []*layer) (findings []finding.Finding) {
	for _, l := range layers {
		findings = slices.Concat(findings, l.oversizeTexts(), l.oversizeGenerators(), l.endlessSchemas())
	}
	return append(findings, multiplyingReplacements(layers)...)
}

// embedded is a patch or a plugin's configuration. It is either inline text or a file.
type embedded struct {
	// entry is the text in the kustomization that leads to it.
	entry string
	// target has the kind and the name of the objects that it patches, as patterns.
	// It is nil for a patch that names its own object.
	target *resid.ResId
	text   string
	file   *file
}

func (e embedded) trees() []*yamltext.Tree {
	if e.file != nil {
		return e.file.trees()
	}
	return inlineTrees(e.text)
}

func (e embedded) roots() []*manifest.Object { return rootsOf(e.trees()) }

// selector says which objects one of the patch's roots is for.
func (e embedded) selector(root *manifest.Object) resid.ResId {
	if e.target != nil {
		return *e.target
	}
	return resid.ResId{Gvk: resid.Gvk{Kind: yamlnode.TextAt(root.Node, "kind")}, Name: root.Name()}
}

// embeddedTexts takes the patches from the decoded kustomization, since kustomize forgives the case of their keys.
func (l *layer) embeddedTexts() []embedded {
	texts := slices.Clone(l.inPlugins)
	for _, patch := range l.PatchesStrategicMerge {
		texts = append(texts, embedded{entry: string(patch), text: string(patch), file: l.named[string(patch)]})
	}
	for _, patch := range slices.Concat(l.Patches, l.PatchesJson6902) {
		text := embedded{entry: patch.Path + patch.Patch, text: patch.Patch, file: l.named[patch.Path]}
		if patch.Target != nil {
			text.target = &patch.Target.ResId
		}
		texts = append(texts, text)
	}
	return texts
}

// oversizeTexts leaves other faults to kustomize, unless they keep the text's aliases from being measured.
func (l *layer) oversizeTexts() (findings []finding.Finding) {
	for _, text := range l.embeddedTexts() {
		for _, tree := range text.trees() {
			isUnmeasured := tree.Root == nil && bytes.ContainsRune(tree.Document.Body(), '&')
			for _, fault := range manifest.FlawsOf(tree) {
				if fault.Rule() == finding.Limit || isUnmeasured {
					findings = append(findings, fault.At(l.siteOf(text.entry)).OnSecret())
				}
			}
		}
	}
	return findings
}

// generator is the files that go into one generated object.
type generator struct {
	entry string
	files []*file
}

func (l *layer) oversizeGenerators() (findings []finding.Finding) {
	for _, g := range l.generators {
		var size int64
		for _, f := range g.files {
			size += f.size
		}
		if size > yamltext.MaxObject {
			findings = append(findings, l.overLimit(g.entry, "with its files, the generated object is over the limit of 16 MiB")...)
		}
	}
	return findings
}

// generatorArgs lists the kustomization's own generators.
func (l *layer) generatorArgs() (all []types.GeneratorArgs) {
	for _, args := range l.ConfigMapGenerator {
		all = append(all, args.GeneratorArgs)
	}
	for _, args := range l.SecretGenerator {
		all = append(all, args.GeneratorArgs)
	}
	return all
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
