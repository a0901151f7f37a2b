package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"
)

// replacements lists the replacements of the kustomization and of its plugins, inline or in files.
// It leaves out any without a source.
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

// field is where a replacement reads or writes.
type field struct {
	object resid.ResId
	path   []string
}

func newField(object resid.ResId, path string) field {
	return field{object, utils.SmarterPathSplitter(cmp.Or(path, types.DefaultReplacementFieldPath), ".")}
}

// isItem reports whether a step of a field path selects items of a list, as 0, -1, * and [name=web] do.
func isItem(step string) bool {
	return strings.HasPrefix(step, "[") || strings.Trim(step, "*-0123456789") == ""
}

// mayOverlap reports whether one field may be the other, or lie within it.
func (f field) mayOverlap(other field) bool {
	differ := func(a, b string) bool { return a != b && isLiteral(a) && isLiteral(b) }
	shared := min(len(f.path), len(other.path))
	maySelectSame := func(a, b string) bool { return a == b || isItem(a) && isItem(b) }
	return slices.EqualFunc(f.path[:shared], other.path[:shared], maySelectSame) &&
		!differ(f.object.Kind, other.object.Kind) &&
		!differ(f.object.Name, other.object.Name)
}

// write is a value that a replacement has put into a field.
type write struct {
	field
	// copies is how many copies of the original values it is made of.
	copies int
	// adds means that the value was added to the field's text, and did not replace it.
	adds bool
}

func hasDelimiter(options *types.FieldOptions) bool { return options != nil && options.Delimiter != "" }

// writesOf lists a write for each field that a replacement targets.
func writesOf(replacement types.Replacement) (writes []write) {
	for _, target := range replacement.Targets {
		if target == nil || target.Select == nil {
			continue
		}
		// A target with a delimiter has only one part of its text replaced. The text can gain
		// parts only if the source is a whole value, and not a single part itself.
		adds := hasDelimiter(target.Options) && !hasDelimiter(replacement.Source.Options)
		for _, path := range target.FieldPaths {
			writes = append(writes, write{field: newField(target.Select.ResId, path), adds: adds})
		}
	}
	return writes
}
