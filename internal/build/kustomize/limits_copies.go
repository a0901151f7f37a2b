package kustomize

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// A copy of a part of an object into itself doubles it. JSON 6902 operations can do that, and so can replacements.

const (
	// maxCopied is how many bytes JSON 6902 operations may copy in one object.
	maxCopied = 4 << 20
	// maxCopies is how many copies of one value replacements may gather in another.
	maxCopies = 1000
	// copyRefusal is in the error of kustomize's JSON patch library.
	copyRefusal = "accumulated size increase of copy"
)

func hasCopy(patch *manifest.Object) bool {
	isCopy := func(operation *yaml.Node) bool { return yamlnode.TextAt(operation, "op") == "copy" }
	return slices.ContainsFunc(yamlnode.Items(patch.Node), isCopy)
}

func (l *layer) copyingPatches() []embedded {
	lacksCopy := func(e embedded) bool { return !slices.ContainsFunc(e.roots(), hasCopy) }
	return slices.DeleteFunc(slices.Clone(l.embedded), lacksCopy)
}

// maxCopiers is the most patches with copy operations that one object of the build can meet.
// They share maxCopied, since kustomize counts each patch's copies apart.
func (b *build) maxCopiers() int64 {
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

func isLiteral(pattern string) bool { return pattern != "" && regexp.QuoteMeta(pattern) == pattern }

// copiesTooMuch stands on the last patch that copies, since kustomize does not say which one passed the limit.
func (l *layer) copiesTooMuch() finding.Finding {
	var entry string
	for _, patch := range l.copyingPatches() {
		entry = patch.entry
	}
	return l.overLimit(entry, "what the JSON 6902 operations copy in one object is over the limit of 4 MiB")[0]
}

// replacements lists those of the kustomization and of its plugins, with the ones in files. Each has a source.
func (l *layer) replacements() (all []types.Replacement) {
	entries := slices.Clone(l.Replacements)
	for _, config := range l.builtInConfigs {
		entries = append(entries, decodeEach[types.ReplacementField](getFolded(config, "replacements"))...)
	}
	for _, entry := range entries {
		all = append(all, entry.Replacement)
		for _, root := range l.settingRoots(entry.Path) {
			all = append(all, decodeEach[types.Replacement](root.Node)...)
		}
	}
	return slices.DeleteFunc(all, func(r types.Replacement) bool { return r.Source == nil })
}

// decodeEach reads one value or a list of them as kustomize would, and leaves the errors to it.
func decodeEach[T any](n *yaml.Node) (values []T) {
	if yamlnode.IsMapping(n) {
		n = yamlnode.NewList(n)
	}
	if yamlnode.IsList(n) {
		_ = json.Unmarshal(yamlnode.AppendJSON(nil, n), &values)
	}
	return values
}

// field is where a replacement reads or writes.
type field struct {
	object resid.ResId
	path   []string
}

func newField(object resid.ResId, path string) field {
	return field{object, utils.SmarterPathSplitter(cmp.Or(path, types.DefaultReplacementFieldPath), ".")}
}

func isItem(step string) bool {
	return strings.HasPrefix(step, "[") || strings.Trim(step, "*-0123456789") == ""
}

// mayOverlap reports whether one field may be the other, or lie within it.
func (f field) mayOverlap(other field) bool {
	differ := func(a, b string) bool { return a != b && isLiteral(a) && isLiteral(b) }
	shared := min(len(f.path), len(other.path))
	return slices.EqualFunc(f.path[:shared], other.path[:shared], func(a, b string) bool { return a == b || isItem(a) && isItem(b) }) &&
		!differ(f.object.Kind, other.object.Kind) && !differ(f.object.Name, other.object.Name)
}

// write is a value that a replacement has put somewhere, and how many of the written values it is made of.
type write struct {
	field
	multiples int
	// adds says that it went beside the text that was there.
	adds bool
}

// multiplesIn counts the written values that some writes may have gathered in a field.
func multiplesIn(source field, writes []write) int {
	whole, parts := 1, 0
	for _, w := range writes {
		switch {
		case !w.mayOverlap(source):
		case w.adds || len(w.path) > len(source.path):
			parts += w.multiples
		default:
			whole = max(whole, w.multiples)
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
			multiples := multiplesIn(source, writes)
			for _, w := range writesOf(replacement) {
				w.multiples = multiples
				writes = append(writes, w)
				if w.mayOverlap(source) && (w.adds || len(w.path) > len(source.path)) {
					multiples *= 2 // the next target gets the source as it is now
				}
				if multiples > maxCopies {
					const message = "the replacements copy one value into another more than %d times, which could take the object over the limit of 16 MiB"
					return l.overLimit("replacements", message, maxCopies)
				}
			}
		}
	}
	return nil
}

func writesOf(replacement types.Replacement) (writes []write) {
	for _, target := range replacement.Targets {
		if target == nil || target.Select == nil {
			continue
		}
		// With an index within the text, a delimiter has a part replaced, and only a whole value can have more parts than that.
		adds := target.Options != nil && target.Options.Delimiter != "" && (replacement.Source.Options == nil || replacement.Source.Options.Delimiter == "")
		for _, path := range target.FieldPaths {
			writes = append(writes, write{field: newField(target.Select.ResId, path), adds: adds})
		}
	}
	return writes
}
