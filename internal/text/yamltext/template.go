package yamltext

import (
	"bytes"
	"iter"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var (
	// blockStart matches a line that ends in | or >. Its group captures the indentation and dashes before the key.
	blockStart = lazy.Regexp(`^([ -]*)(?:.*: +)?[|>][-+\d]*\s*(?:#.*\s*)?$`)
	// wholeValue matches a key or a dash with one well-formed value: in double quotes, in single quotes, or plain.
	wholeValue  = lazy.Regexp(`^[ -]*(?:- |[\w./-]+: ) *(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|\w(?:[^:]|:\S)*)\s*$`)
	actionStart = lazy.Regexp(`\{[{%#]`)
	anyKey      = lazy.Regexp(`([\w./-]+)["']?:(?:\s|$)`)
)

// MayBeTemplate is a quick test that is true for every Go or Jinja template.
func MayBeTemplate(text []byte) bool {
	return bytes.Contains(text, []byte("{{")) ||
		bytes.Contains(text, []byte("{%")) ||
		bytes.Contains(text, []byte("{#"))
}

// Action is the first {{ }}, {% %} or {# #} of a line.
type Action struct {
	// Text runs from the start of the action to the end of the line.
	Text []byte
	// Keys is the path to the action, judging by indentation. The slice is valid only until the next action.
	Keys []string
	// InText is set if the action is within a well-formed value.
	InText bool
	// StartsLine is set if only indentation precedes the action.
	StartsLine bool
}

// Actions yields the actions outside comment lines and block scalars. The document need not be YAML.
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
			keys = keys[:depth]
			columns = columns[:depth]
			for _, key := range anyKey().FindAllSubmatch(before, MaxDepth) {
				keys = append(keys, string(key[1]))
				columns = append(columns, column)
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
// An action in a comment line, within a well-formed value or in a block scalar cannot be.
func (d *Document) HasActionOutsideText() bool {
	for line := range d.linesOutsideBlocks() {
		if MayBeTemplate(line) && !wholeValue().Match(line) {
			return true
		}
	}
	return false
}

// linesOutsideBlocks yields the body's lines, except for comments, blank lines and the content of | and > blocks.
func (d *Document) linesOutsideBlocks() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// blockKey is the column of the open block's key, and blockIndent is the column of its first line.
		// Each is -1 if there is none.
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
