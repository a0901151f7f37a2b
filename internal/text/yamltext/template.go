package yamltext

import (
	"bytes"
	"iter"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var (
	// blockStart matches a line that ends in | or >. Its group is what stands before the key.
	blockStart = lazy.Regexp(`^([ -]*)(?:.*: +)?[|>][-+\d]*\s*(?:#.*\s*)?$`)
	// wholeValue matches a key or a dash with one sound value: in double quotes, in single quotes, or plain.
	wholeValue  = lazy.Regexp(`^[ -]*(?:- |[\w./-]+: ) *(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|\w(?:[^:]|:\S)*)\s*$`)
	actionStart = lazy.Regexp(`\{[{%#]`)
	anyKey      = lazy.Regexp(`([\w./-]+)["']?:(?:\s|$)`)
)

// MayBeTemplate is a quick test that is true for every Go or Jinja template.
func MayBeTemplate(text []byte) bool {
	return bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("{%")) || bytes.Contains(text, []byte("{#"))
}

// Action is the first {{ }}, {% %} or {# #} of a line.
type Action struct {
	// Text goes from there to the end of the line.
	Text []byte
	// Keys lead to it, as far as the indentation tells. They are valid until the next action.
	Keys []string
	// InText says that it is within a sound value, and StartsLine that only indentation precedes it.
	InText, StartsLine bool
}

// Actions lists those that are in no comment line and no | block. The document need not be YAML.
func (d *Document) Actions() iter.Seq[Action] {
	return func(yield func(Action) bool) {
		var keys []string
		var columns []int
		for line := range d.linesOutsideBlocks() {
			before := line
			start := actionStart().FindIndex(line)
			if start != nil {
				before = line[:start[0]]
			}
			column := len(line) - len(bytes.TrimLeft(line, " -"))
			depth, _ := slices.BinarySearch(columns, column)
			keys, columns = keys[:depth], columns[:depth]
			for _, key := range anyKey().FindAllSubmatch(before, MaxDepth) {
				keys, columns = append(keys, string(key[1])), append(columns, column)
			}
			if start == nil {
				continue
			}
			action := Action{
				Text:       line[start[0]:],
				Keys:       keys,
				InText:     wholeValue().Match(line),
				StartsLine: len(bytes.TrimSpace(before)) == 0,
			}
			if !yield(action) {
				return
			}
		}
	}
}

// HasActionOutsideText reports whether a template's action may be what breaks the document.
// One in a comment line, within a value or in a | block cannot be.
func (d *Document) HasActionOutsideText() bool {
	for line := range d.linesOutsideBlocks() {
		if MayBeTemplate(line) && !wholeValue().Match(line) {
			return true
		}
	}
	return false
}

// linesOutsideBlocks leaves out the content of | and > blocks, comment lines and blank lines.
func (d *Document) linesOutsideBlocks() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// blockKey is the column of the open block's key, and blockIndent that of its first line. Each is -1 if there is none.
		blockKey, blockIndent := -1, -1
		for line := range bytes.Lines(d.Body()) {
			content := bytes.TrimSpace(line)
			if len(content) == 0 {
				continue
			}
			indent := len(line) - len(bytes.TrimLeft(line, " "))
			if blockKey >= 0 && blockIndent < 0 && indent > blockKey {
				blockIndent = indent
			}
			if blockIndent >= 0 && indent >= blockIndent {
				continue
			}
			blockKey, blockIndent = -1, -1
			if content[0] == '#' {
				continue
			}
			if !yield(line) {
				return
			}
			if match := blockStart().FindSubmatch(line); match != nil {
				blockKey = len(match[1])
			}
		}
	}
}
