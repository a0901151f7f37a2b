package kustomize

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// outline is what is known of an object before the build.
type outline struct {
	kind, name string
	// trees has the object as it was written, and the patches that may apply to it.
	trees []*yaml.Node
	// sizes has the sizes of the values that replacements write, by their keys.
	sizes map[string]int64
	// copied is how many bytes replacements and vars write into it.
	copied int64
}

// generatedTree is as much of a generated object as a replacement or a var can read.
func (l *layer) generatedTree(args types.GeneratorArgs) *yaml.Node {
	textOf := func(entry string) string {
		if l.filesByEntry[entry] == nil {
			return ""
		}
		text, _ := l.from.Read(l.filesByEntry[entry].path) // kustomize reports it
		return string(text)
	}
	data := yamlnode.NewMapping()
	add := func(key, value string) {
		data.Content = append(data.Content, yamlnode.NewString(key), yamlnode.NewString(value))
	}
	for _, entry := range args.FileSources {
		key, _, _ := strings.Cut(entry, "=")
		add(path.Base(key), textOf(withoutKey(entry)))
	}
	pairs := slices.Clone(args.LiteralSources)
	for _, entry := range args.EnvSources {
		pairs = slices.AppendSeq(pairs, strings.Lines(textOf(entry)))
	}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		add(strings.TrimSpace(key), value)
	}
	tree := yamlnode.NewMapping()
	yamlnode.Set(tree, "name", yamlnode.NewString(args.Name))
	yamlnode.Set(tree, "data", data)
	return tree
}

func newOutline(kind, name string, trees ...*yaml.Node) *outline {
	return &outline{kind: kind, name: name, trees: trees, sizes: map[string]int64{}}
}

// selected lists the objects that a selector may match. A pattern may match any object,
// and an object's name may have gained a prefix or a suffix by the time the selector runs.
func selected(objects []*outline, selector resid.ResId) []*outline {
	byKind := isLiteral(selector.Kind)
	byName := isLiteral(selector.Name)
	var named, possible []*outline
	for _, o := range objects {
		switch {
		case byKind && o.kind != selector.Kind:
		case byName && o.name == selector.Name:
			named = append(named, o)
		case !byName || strings.Contains(selector.Name, o.name):
			possible = append(possible, o)
		}
	}
	if named != nil {
		return named
	}
	return possible
}

// lastKey returns the last mapping key on a path. A var writes items and keys as ports[0] and labels[a].
func lastKey(steps []string) string {
	for _, step := range slices.Backward(steps) {
		if !isItem(step) {
			key, _, _ := strings.Cut(step, "[")
			return key
		}
	}
	return ""
}

// valuesAt lists the values that a field may have, and returns the size of the largest.
// It compares only the last key of the path, since patches may move fields.
func valuesAt(objects []*outline, source field) (values []*yaml.Node, largest int64) {
	wanted := lastKey(source.path)
	for _, o := range selected(objects, source.object) {
		largest = max(largest, o.sizes[wanted])
		for _, tree := range o.trees {
			yamlnode.Walk(tree, func(key string, n *yaml.Node) bool {
				if yamlnode.IsList(tree) && yamlnode.Get(n, "op") != nil {
					key = lastKey(strings.Split(yamlnode.TextAt(n, "path"), "/"))
				}
				if key == wanted {
					values = append(values, n)
					largest = max(largest, sizeOf(n))
				}
				return key != wanted
			})
		}
	}
	return values, largest
}

func sizeOf(n *yaml.Node) (size int64) {
	yamlnode.Each(n, func(n *yaml.Node) { size += int64(len(n.Value)) + 1 })
	return size
}

// countFields counts the fields that a path leads to. It is at least one, since a replacement may create its field.
func (o *outline) countFields(steps []string) int64 {
	var count int64
	for _, tree := range o.trees {
		count += countSelectedItems(tree, steps)
	}
	return max(1, count)
}

// countSelectedItems counts the list items below a node that a path selects. It is zero for a path through no list.
func countSelectedItems(n *yaml.Node, steps []string) (count int64) {
	switch {
	case n == nil || !slices.ContainsFunc(steps, isItem):
		return 0
	case !yamlnode.IsList(n):
		return countSelectedItems(yamlnode.Get(n, steps[0]), steps[1:])
	}
	key, pattern, isFilter := strings.Cut(strings.Trim(steps[0], "[]"), "=")
	for i, item := range n.Content {
		isSelected := steps[0] == "*" || steps[0] == strconv.Itoa(i) ||
			isFilter && matches(pattern, yamlnode.TextAt(item, key)+item.Value, false)
		if isSelected {
			count += max(1, countSelectedItems(item, steps[1:]))
		}
	}
	return count
}
