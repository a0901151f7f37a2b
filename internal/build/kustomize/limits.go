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

// checkSize refuses the input, before the files of some kustomizations are read, if they would take it over its limit.
func (p *project) checkSize(layers []*layer) error {
	sizes := map[string]int64{}
	for _, f := range flatMap(layers, (*layer).files) {
		sizes[f.real] = f.size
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

// yamlFiles lists the files of the kustomization in which kustomize expands aliases.
func (l *layer) yamlFiles() []*file {
	read := l.parsedFiles()
	for _, entry := range slices.Concat(l.Crds, []string{l.OpenAPI["path"]}) {
		if f := l.named[entry]; f != nil {
			read = append(read, f)
		}
	}
	return read
}

func (b *build) tally() tally {
	sums := map[*layer]tally{} // one that closes a cycle adds nothing, and kustomize refuses it
	for _, l := range b.layers {
		sum := tally{layers: 1}
		for _, f := range l.files() {
			sum.bytes += f.size
		}
		for _, f := range l.yamlFiles() {
			sum.multiplied = plus(sum.multiplied, f.content().multiplied)
		}
		for _, text := range l.embedded {
			if text.real == "" { // the others are among the files
				sum.multiplied = plus(sum.multiplied, text.content().multiplied)
			}
		}
		for _, included := range l.includes {
			sum.layers = min(sum.layers+sums[included].layers, overAllLimits)
			sum.bytes = min(sum.bytes+sums[included].bytes, overAllLimits)
			sum.multiplied = plus(sum.multiplied, sums[included].multiplied)
		}
		sums[l] = sum
	}
	return sums[b.root]
}

// tooLarge refuses a build that takes in too much, with the output of the charts that are rendered by now.
func (b *build) tooLarge() []finding.Finding {
	sum := b.tally()
	for _, r := range b.releases {
		sum.multiplied = plus(sum.multiplied, r.file.content().multiplied)
	}
	switch {
	case sum.layers > maxLayers:
		return b.root.overLimit("", "with repeats counted, the build is over the limit of %d kustomizations", maxLayers)
	case sum.bytes > files.MaxInput:
		return b.root.overLimit("", "with repeats counted, the files of the build are over the limit of 256 MiB")
	case sum.multiplied.Bytes > yamltext.MaxObject:
		return b.root.overLimit("", "what aliases multiply in the files and patches of the build is over the limit of 16 MiB")
	case sum.multiplied.Bytes > 0 && b.multiplied != nil && b.multiplied() > yamltext.MaxObject:
		return b.root.overLimit("", "what aliases multiply in the files of all kustomizations is over the limit of 16 MiB")
	case sum.multiplied.Nodes > maxAliasedNodes:
		return b.root.overLimit("", "what aliases multiply in the build is over the limit of %d values", maxAliasedNodes)
	}
	return nil
}

// multipliedInFiles counts each file once, since its trees are kept for all builds.
// One that is over the limit alone is never expanded.
func multipliedInFiles(layers []*layer) (sum int64) {
	seen := map[*file]bool{}
	for _, f := range flatMap(layers, (*layer).yamlFiles) {
		if own := f.content().multiplied; !seen[f] && own.Bytes <= yamltext.MaxObject && own.Nodes <= maxAliasedNodes {
			seen[f] = true
			sum += int64(own.Bytes)
		}
	}
	return sum
}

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

// oversizeTexts leaves other faults to kustomize, unless they keep the text's aliases from being measured.
func (l *layer) oversizeTexts() (findings []finding.Finding) {
	for _, text := range l.embedded {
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

// checkGenerator measures the files that go into one generated object. An entry leads to the generator.
func (l *layer) checkGenerator(entry string, sources []string) {
	var size int64
	for _, source := range sources {
		if f := l.named[withoutKey(source)]; f != nil {
			size += f.size
		}
	}
	if size > yamltext.MaxObject {
		const message = "with its files, the generated object is over the limit of 16 MiB"
		l.oversize = append(l.oversize, l.overLimit(entry, message)...)
	}
}
