package kustomize

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Kustomize has no limits of its own, and nothing can stop it once it runs.
// So all that it would multiply is measured beforehand.

// maxLayers bounds the kustomizations of one build, repeats counted. The largest public ones have a few hundred.
const maxLayers = 10_000

// maxAliasedNodes bounds the values that aliases multiply in one build. Kustomize takes over a kilobyte for each.
const maxAliasedNodes = 20_000

// checkSize fails if the files of the layers would take the input over its size limit. It reads none of them.
func (p *project) checkSize(layers []*layer) error {
	sizes := map[string]int64{}
	for _, f := range flatMap(layers, (*layer).files) {
		sizes[f.real] = f.size
	}
	return p.input.CheckSize(sizes)
}

// inputSize is the size of a build's input, with a base counted as often as it is included.
type inputSize struct {
	layers, bytes int64
	aliases       yamltext.AliasExpansion
}

// sumCap is the value at which sums are capped, so that they cannot overflow.
const sumCap = 1 << 29

// addExpansions adds two measures of aliases, up to sumCap.
func addExpansions(a, b yamltext.AliasExpansion) yamltext.AliasExpansion {
	return yamltext.AliasExpansion{Bytes: min(a.Bytes+b.Bytes, sumCap), Nodes: min(a.Nodes+b.Nodes, sumCap)}
}

// yamlFiles lists the files of the kustomization in which kustomize expands aliases.
func (l *layer) yamlFiles() []*file {
	read := l.parsedFiles()
	for _, entry := range slices.Concat(l.Crds, []string{l.OpenAPI["path"]}) {
		if f := l.filesByEntry[entry]; f != nil {
			read = append(read, f)
		}
	}
	return read
}

func (b *build) inputSize() inputSize {
	sums := map[*layer]inputSize{} // a layer that closes a cycle adds nothing, and kustomize refuses it
	for _, l := range b.layers {
		sum := inputSize{layers: 1}
		for _, f := range l.files() {
			sum.bytes += f.size
		}
		for _, f := range l.yamlFiles() {
			sum.aliases = addExpansions(sum.aliases, f.content().aliases)
		}
		for _, text := range l.patchTexts {
			if text.real == "" { // the others are among the files
				sum.aliases = addExpansions(sum.aliases, text.content().aliases)
			}
		}
		for _, included := range l.includes {
			sum.layers = min(sum.layers+sums[included].layers, sumCap)
			sum.bytes = min(sum.bytes+sums[included].bytes, sumCap)
			sum.aliases = addExpansions(sum.aliases, sums[included].aliases)
		}
		sums[l] = sum
	}
	return sums[b.root]
}

// tooLarge returns a finding if the build's input is over a limit. The charts that are rendered by now count too.
func (b *build) tooLarge() []finding.Finding {
	sum := b.inputSize()
	for _, r := range b.releases {
		sum.aliases = addExpansions(sum.aliases, r.file.content().aliases)
	}
	switch {
	case sum.layers > maxLayers:
		return b.root.overLimit("", "with repeats counted, the build is over the limit of %d kustomizations", maxLayers)
	case sum.bytes > files.MaxInput:
		return b.root.overLimit("", "with repeats counted, the files of the build are over the limit of 256 MiB")
	case sum.aliases.Bytes > yamltext.MaxObject:
		const message = "what aliases multiply in the files and patches of the build is over the limit of 16 MiB"
		return b.root.overLimit("", message)
	case sum.aliases.Bytes > 0 && b.aliasedBytes != nil && b.aliasedBytes() > yamltext.MaxObject:
		const message = "what aliases multiply in the files of all kustomizations is over the limit of 16 MiB"
		return b.root.overLimit("", message)
	case sum.aliases.Nodes > maxAliasedNodes:
		const message = "what aliases multiply in the build is over the limit of %d values"
		return b.root.overLimit("", message, maxAliasedNodes)
	}
	return nil
}

// aliasedBytesIn returns the bytes that aliases add to the layers' files. Each file counts once, since its trees
// are kept for all builds. A file that is over the limit by itself is never expanded, and does not count.
func aliasedBytesIn(layers []*layer) (sum int64) {
	seen := map[*file]bool{}
	for _, f := range flatMap(layers, (*layer).yamlFiles) {
		own := f.content().aliases
		if !seen[f] && own.Bytes <= yamltext.MaxObject && own.Nodes <= maxAliasedNodes {
			seen[f] = true
			sum += int64(own.Bytes)
		}
	}
	return sum
}

// overLimit returns one finding on an entry, or on the kustomization's start if the entry is empty.
func (l *layer) overLimit(entry, format string, args ...any) []finding.Finding {
	return []finding.Finding{finding.New(finding.Limit, format, args...).At(l.nodeLocationOf(entry)).OnSecret()}
}

// beyondLimits reports what kustomize would expand too far.
func (b *build) beyondLimits() (findings []finding.Finding) {
	for _, l := range b.layers {
		findings = slices.Concat(findings, l.oversizeTexts(), l.oversize, l.endlessSchemas())
	}
	return append(findings, b.multiplyingReplacements()...)
}

// oversizeTexts reports the patches and inline configurations that are over a limit.
// It leaves their other faults to kustomize, unless a fault keeps the text's aliases from being measured.
func (l *layer) oversizeTexts() (findings []finding.Finding) {
	for _, text := range l.patchTexts {
		for _, tree := range text.trees() {
			isUnmeasured := tree.Root == nil && bytes.ContainsRune(tree.Document.Body(), '&')
			for _, fault := range manifest.FlawsOf(tree) {
				if fault.Rule() == finding.Limit || isUnmeasured {
					findings = append(findings, fault.At(l.nodeLocationOf(text.entry)).OnSecret())
				}
			}
		}
	}
	return findings
}

// checkGenerator records a finding if the files that go into one generated object are too large.
// The finding is put on entry, which leads to the generator.
func (l *layer) checkGenerator(entry string, sources []string) {
	var size int64
	for _, source := range sources {
		if f := l.filesByEntry[withoutKey(source)]; f != nil {
			size += f.size
		}
	}
	if size > yamltext.MaxObject {
		const message = "with its files, the generated object is over the limit of 16 MiB"
		l.oversize = append(l.oversize, l.overLimit(entry, message)...)
	}
}
