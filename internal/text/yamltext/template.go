package yamltext

import (
	"bytes"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var (
	// blockStart matches a line that ends in | or >. Its group is what stands before the key.
	blockStart = lazy.Regexp(`^([ -]*)(?:.*: +)?[|>][-+\d]*\s*(?:#.*\s*)?$`)
	// wholeValue matches a key or a dash with one sound value: in double quotes, in single quotes, or plain.
	wholeValue = lazy.Regexp(`^[ -]*(?:- |[\w./-]+: ) *(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|\w(?:[^:]|:\S)*)\s*$`)
)

// MayBeTemplate is a quick test that is true for every Go or Jinja template.
func MayBeTemplate(text []byte) bool {
	return bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("{%")) || bytes.Contains(text, []byte("{#"))
}

// HasActionOutsideText reports whether a template's action may be what breaks the document.
// One in a comment line, within a value or in a | block cannot be.
func (d *Document) HasActionOutsideText() bool {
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
		if MayBeTemplate(line) && !wholeValue().Match(line) {
			return true
		}
		if match := blockStart().FindSubmatch(line); match != nil {
			blockKey = len(match[1])
		}
	}
	return false
}
