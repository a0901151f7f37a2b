package secret

import (
	"encoding/base64"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// decoding is a text with some of its escapings undone. A secret is searched for in every decoding,
// so nobody has to foresee how a template or a message will escape it.
type decoding struct {
	text string
	// parent is the text that this one was decoded from, and escapes are where the two differ, in order.
	parent  *decoding
	escapes []escape
	// isRespaced is set if spaces were decoded, after which the text no longer shows where a value ends.
	isRespaced bool
}

// escape is a range of a decoding, and the range of its parent that it was decoded from.
type escape struct{ decoded, encoded byteRange }

// All decodings of a text together may take maxExpansion times its size, plus extraBytes.
// Only text that was crafted for it reaches this limit.
const (
	maxExpansion = 32
	extraBytes   = 1 << 20
)

// decodingsOf returns the text itself, and then the results of undoing escapings in any order and number.
func decodingsOf(text string, withSpaces bool) []*decoding {
	decodings := []*decoding{{text: text}}
	seen := map[string]bool{text: true, "": true}
	room := maxExpansion*len(text) + extraBytes
	add := func(d *decoding) {
		if d != nil && !seen[d.text] {
			seen[d.text] = true
			decodings = append(decodings, d)
			room -= len(d.text)
		}
	}
	for i := 0; i < len(decodings) && room > 0; i++ {
		for _, e := range escapings {
			if withSpaces || !e.ofSpace {
				add(decodings[i].without(e))
			}
		}
		add(decodings[i].fromBase64())
	}
	return decodings
}

// Decodings returns a text, and everything that it may be an escaped form of.
func Decodings(text string) (texts []string) {
	for _, d := range decodingsOf(text, true) {
		texts = append(texts, d.text)
	}
	return texts
}

// without undoes one level of an escaping. It returns nil if the text has no such escape.
func (d *decoding) without(e escaping) *decoding {
	var text strings.Builder
	var escapes []escape
	done := 0
	for at := 0; ; {
		next := strings.IndexAny(d.text[at:], e.starts)
		if next < 0 {
			break
		}
		at += next
		decoded, size := e.decode(d.text[at:])
		if size == 0 {
			at++
			continue
		}
		text.WriteString(d.text[done:at])
		escapes = append(escapes, escape{byteRange{text.Len(), text.Len() + len(decoded)}, byteRange{at, at + size}})
		text.WriteString(decoded)
		at += size
		done = at
	}
	if escapes == nil {
		return nil
	}
	text.WriteString(d.text[done:])
	return &decoding{text: text.String(), parent: d, escapes: escapes, isRespaced: d.isRespaced || e.ofSpace}
}

// fromBase64 decodes each word that may be base64. The result has only those texts, each ended by a zero byte.
func (d *decoding) fromBase64() *decoding {
	const shortest = (MinMaskedLength*4 + 2) / 3
	var text, decoded []byte
	var escapes []escape
	for at := 0; at < len(d.text); at++ {
		start := at
		for at < len(d.text) && isBase64(d.text[at]) {
			at++
		}
		word := d.text[start:at]
		before := len(text)
		// The encoding may start within the word, as after a slash, so try each offset in a group of four.
		for skip := 0; skip < 4 && len(word)-skip >= shortest; skip++ {
			// The only possible error is a stray last character, and all before it is still decoded.
			decoded, _ = base64.RawStdEncoding.AppendDecode(decoded[:0], []byte(word[skip:]))
			text = appendPrintable(text, decoded)
		}
		if len(text) > before {
			padding := len(d.text[at:]) - len(strings.TrimLeft(d.text[at:], "="))
			escapes = append(escapes, escape{byteRange{before, len(text)}, byteRange{start, at + padding}})
		}
	}
	return &decoding{text: string(text), parent: d, escapes: escapes, isRespaced: d.isRespaced}
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' }

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// appendPrintable appends the printable text at the end of data, and any other that is too long to be a coincidence.
func appendPrintable(texts, data []byte) []byte {
	const minLength = 12
	start := 0
	for at := 0; at < len(data); {
		char, size := utf8.DecodeRune(data[at:])
		if char == utf8.RuneError || unicode.IsControl(char) && !unicode.IsSpace(char) {
			if at-start >= minLength {
				texts = append(append(texts, data[start:at]...), 0)
			}
			start = at + size
		}
		at += size
	}
	if len(data)-start >= MinMaskedLength {
		texts = append(append(texts, data[start:]...), 0)
	}
	return texts
}

// original maps a range of the decoding back to the original text.
func (d *decoding) original(r byteRange) byteRange {
	for ; d.parent != nil; d = d.parent {
		r = byteRange{d.inParent(r.from).from, d.inParent(r.to - 1).to}
	}
	return r
}

// inParent returns the range of the parent that one byte was decoded from.
func (d *decoding) inParent(at int) byteRange {
	if i := sort.Search(len(d.escapes), func(i int) bool { return d.escapes[i].decoded.from > at }); i > 0 {
		last := d.escapes[i-1]
		if at < last.decoded.to {
			return last.encoded
		}
		at += last.encoded.to - last.decoded.to
	}
	return byteRange{at, at + 1}
}
