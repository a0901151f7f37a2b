// Package comments finds the examples in the comments of a chart's values, and the keys that they are meant for.
//
// A block of comment lines is cut into snippets that look like YAML. Each snippet is assigned to a key by its
// indentation, by the entries directly above and below it, and by the keys that it starts with.
package comments

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Example is a value that a comment gives for a path. In the path, an item of a list is templates.AnyKey.
type Example struct {
	Path  []string
	Value *yaml.Node
}

// Examples lists the examples in the comments of a text, in order. trees are the text's parsed documents.
// isNamed reports whether a template names a path. That distinguishes a commented-out key from an
// example of what goes into the key above it.
func Examples(text []byte, trees []*yamltext.Tree, isNamed func(path []string) bool) []Example {
	r := reader{isNamed: isNamed}
	r.read(text, trees)
	return r.examples
}

// maxNesting bounds how deeply examples are read within the comments of other examples.
const maxNesting = 3

// reader reads the comments of a file, or those within one of its examples.
type reader struct {
	isNamed func(path []string) bool
	// base is the path that the text's top-level keys are below.
	base    []string
	nesting int
	keys    yamlnode.Index

	examples []Example
	// growing is the latest example for a whole mapping, which may continue after some prose.
	// owner is the entry that it is for, and column is where it starts.
	growing *yaml.Node
	owner   *entry
	column  int
}

func (r *reader) read(text []byte, trees []*yamltext.Tree) {
	entries := outline(trees)
	g := gap{before: entries[0]}
	var block []comment
	number := 0
	for line := range bytes.Lines(append(slices.Clip(text), "\n\n"...)) {
		number++
		if c, ok := commentOf(string(line)); ok && !g.before.holdsText(c) {
			block = append(block, c)
			continue
		}
		if len(entries) > 1 {
			g.after = entries[1]
			g.touchesAfter = g.after.line == number
		}
		line = bytes.TrimSpace(line)
		if !r.readInBrackets(block, g.before, string(line)) {
			r.readBlock(block, g)
		}
		for len(entries) > 1 && entries[1].line <= number {
			entries = entries[1:]
		}
		block = nil
		g = gap{before: entries[0], touchesBefore: len(line) > 0}
	}
}

// readInBrackets reads comments that come before the closing bracket of an empty {} or [] as its content.
// It reports whether they are valid as that.
func (r *reader) readInBrackets(block []comment, e *entry, next string) (ok bool) {
	if next != "}" && next != "]" || !yamlnode.IsEmpty(e.value) {
		return false
	}
	var members []string
	for _, c := range block {
		isProse := !c.isEntry() && sentence().MatchString(c.text)
		if isProse || c.isItem() || c.column != block[0].column || c.awaitsValue() {
			return false
		}
		members = append(members, strings.TrimSuffix(c.text, ","))
	}
	tree := parse(yamlnode.Brackets(e.value)[:1] + strings.Join(members, "\n,") + "\n" + next)
	if tree != nil {
		r.examples = append(r.examples, Example{slices.Concat(r.base, e.path()), tree.Root})
	}
	return tree != nil
}

func (r *reader) readBlock(block []comment, g gap) {
	for _, s := range snippetsOf(block) {
		if len(s.prose) > 0 && g.touchesAfter && !s.isAlternative() {
			g.touchesBefore = false // the prose starts the description of the next key
		}
		text := s.text()
		tree := parse(text)
		if tree == nil {
			continue
		}
		owner, isWhole := r.ownerOf(s.lines[0], s.isAnnounced(), tree.Root, g)
		// A snippet that is indented below the latest example is a part of it that an empty line has cut off.
		if owner == nil || owner == r.owner && s.lines[0].column > r.column+1 {
			continue
		}
		path := slices.Concat(r.base, owner.path())
		switch {
		case !isWhole:
			g.touchesBefore = false
			for key, value := range yamlnode.Entries(tree.Root) {
				r.examples = append(r.examples, Example{append(slices.Clip(path), key), value})
			}
		case owner == r.owner && !s.isAnnounced() && areDisjoint(r.growing, tree.Root):
			r.growing.Content = append(r.growing.Content, tree.Root.Content...)
		default:
			r.growing = yamlnode.Detach(tree.Root)
			r.owner = owner
			r.column = s.lines[0].column
			r.examples = append(r.examples, Example{path, r.growing})
		}
		if r.nesting < maxNesting && strings.Contains(text, "#") {
			inner := reader{isNamed: r.isNamed, base: path, nesting: r.nesting + 1}
			inner.read([]byte(text), []*yamltext.Tree{tree})
			r.examples = append(r.examples, inner.examples...)
		}
	}
}

// maxKeys bounds the keys of an example that is joined from several snippets.
const maxKeys = 100

// areDisjoint reports whether two values are mappings without a key in common.
func areDisjoint(a, b *yaml.Node) bool {
	inA := func(key string) bool { return yamlnode.Get(a, key) != nil }
	return yamlnode.IsMapping(a) && yamlnode.IsMapping(b) && len(a.Content) < 2*maxKeys &&
		!slices.ContainsFunc(yamlnode.Keys(b), inA)
}

// parse returns nil for anything but a valid mapping or list that is not empty.
func parse(text string) *yamltext.Tree {
	documents := yamltext.NewText("", []byte(text)).Documents()
	if len(documents) != 1 {
		return nil
	}
	if tree := documents[0].Parse(); tree.Root != nil && len(tree.Flaws) == 0 && len(tree.Root.Content) > 0 {
		return tree
	}
	return nil
}
