package kustomize

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Copying part of an object into itself doubles it. JSON 6902 operations can do that, and so can replacements.

const (
	// maxCopiedBytes is how many bytes JSON 6902 operations may copy in one object.
	maxCopiedBytes = 4 << 20
	// maxCopies is how many copies of one value replacements may gather in another.
	maxCopies = 1000
	// copyRefusal is part of the error that kustomize's JSON patch library returns at its limit.
	copyRefusal = "accumulated size increase of copy"
)

func hasCopy(patch *manifest.Object) bool {
	isCopy := func(operation *yaml.Node) bool { return yamlnode.TextAt(operation, "op") == "copy" }
	return slices.ContainsFunc(yamlnode.Items(patch.Node), isCopy)
}

func (l *layer) copyingPatches() []patchText {
	return without(l.patchTexts, func(patch patchText) bool { return !slices.ContainsFunc(patch.roots(), hasCopy) })
}

// maxCopyingPatches is the largest number of patches with copy operations that can apply to one object of the build.
// They share maxCopiedBytes, since kustomize counts each patch's copies separately.
func (b *build) maxCopyingPatches() int64 {
	counts := map[*layer]int64{}
	for _, l := range b.layers {
		var forAny, forOne, inBases int64
		byName := map[string]int64{}
		for _, patch := range l.copyingPatches() {
			if patch.target != nil && isLiteral(patch.target.Name) {
				byName[patch.target.Name]++
				forOne = max(forOne, byName[patch.target.Name])
			} else {
				forAny++
			}
		}
		for _, included := range l.includes {
			if included.Kind == types.ComponentKind {
				forAny += counts[included]
			} else {
				inBases = max(inBases, counts[included])
			}
		}
		counts[l] = forAny + forOne + inBases
	}
	return counts[b.root]
}

// copiesTooMuch is reported on the last patch that copies, since kustomize does not say which one passed the limit.
func (l *layer) copiesTooMuch() finding.Finding {
	var entry string
	for _, patch := range l.copyingPatches() {
		entry = patch.entry
	}
	return l.overLimit(entry, "what the JSON 6902 operations copy in one object is over the limit of 4 MiB")[0]
}

// copiesIn counts the copies of original values that the writes may have gathered in a field.
func copiesIn(source field, writes []write) int {
	whole := 1
	parts := 0
	for _, w := range writes {
		switch {
		case !w.mayOverlap(source):
		case w.adds || len(w.path) > len(source.path):
			parts += w.copies
		default:
			whole = max(whole, w.copies)
		}
	}
	return whole + parts
}

// multiplyingReplacements finds the replacement at which copies of copies pass the limit.
func (b *build) multiplyingReplacements() []finding.Finding {
	var writes []write
	for _, l := range b.layers {
		for _, replacement := range l.replacements() {
			source := newField(replacement.Source.ResId, replacement.Source.FieldPath)
			copies := copiesIn(source, writes)
			for _, w := range writesOf(replacement) {
				w.copies = copies
				writes = append(writes, w)
				if w.mayOverlap(source) && (w.adds || len(w.path) > len(source.path)) {
					copies *= 2 // the next target gets the source as it is now
				}
				if copies > maxCopies {
					const message = "the replacements copy one value into another more than %d times, " +
						"which could take the object over the limit of 16 MiB"
					return l.overLimit("replacements", message, maxCopies)
				}
			}
		}
	}
	return nil
}
