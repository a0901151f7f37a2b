package secret

import (
	"encoding/base64"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reading is a text with some of its escapings undone. A secret is searched for in each reading,
// so nobody has to foresee how a template or a message will spell it.
type reading struct {
	text string
	// parent is the reading that this one was decoded from, and escapes are where the two differ, in order.
	parent  *reading
	escapes []escape
	// isRespaced says that spaces were decoded, after which the text no longer shows where a value ends.
	isRespaced bool
}

// escape is a stretch of a reading, and that of its parent which it stands for.
type escape struct{ decoded, encoded stretch }

// The readings of a text may take so many times its size, and so many bytes more.
// Only text that was made for it gets that far.
const readingsPerByte, readingsAllowance = 32, 1 << 20

// readingsOf gives the text itself, and then what is left when escapings are undone, in any order and number.
func readingsOf(text string, withSpaces bool) []*reading {
	readings, seen := []*reading{{text: text}}, map[string]bool{text: true, "": true}
	room := readingsPerByte*len(text) + readingsAllowance
	add := func(r *reading) {
		if r != nil && !seen[r.text] {
			seen[r.text] = true
			readings = append(readings, r)
			room -= len(r.text)
		}
	}
	for i := 0; i < len(readings) && room > 0; i++ {
		for _, e := range escapings {
			if withSpaces || !e.ofSpace {
				add(readings[i].without(e))
			}
		}
		add(readings[i].fromBase64())
	}
	return readings
}

// Readings gives a text, and all that it may stand for if it is escaped.
func Readings(text string) (texts []string) {
	for _, r := range readingsOf(text, true) {
		texts = append(texts, r.text)
	}
	return texts
}

// without undoes an escaping once. It gives nil if the text has no such escape.
func (r *reading) without(e escaping) *reading {
	var text strings.Builder
	var escapes []escape
	done := 0
	for at := 0; ; {
		next := strings.IndexAny(r.text[at:], e.starts)
		if next < 0 {
			break
		}
		at += next
		decoded, size := e.decode(r.text[at:])
		if size == 0 {
			at++
			continue
		}
		text.WriteString(r.text[done:at])
		escapes = append(escapes, escape{stretch{text.Len(), text.Len() + len(decoded)}, stretch{at, at + size}})
		text.WriteString(decoded)
		at += size
		done = at
	}
	if escapes == nil {
		return nil
	}
	text.WriteString(r.text[done:])
	return &reading{text: text.String(), parent: r, escapes: escapes, isRespaced: r.isRespaced || e.ofSpace}
}

// fromBase64 has only the texts that words of the reading encode, each ended by a zero byte.
func (r *reading) fromBase64() *reading {
	const shortest = (ShortestMasked*4 + 2) / 3
	var text, decoded []byte
	var escapes []escape
	for at := 0; at < len(r.text); at++ {
		start := at
		for at < len(r.text) && isBase64(r.text[at]) {
			at++
		}
		word, before := r.text[start:at], len(text)
		// The encoding may start within the word, as after a slash, and each group has four characters.
		for skip := 0; skip < 4 && len(word)-skip >= shortest; skip++ {
			decoded, _ = base64.RawStdEncoding.AppendDecode(decoded[:0], []byte(word[skip:])) // a stray last character is left
			text = appendPrintable(text, decoded)
		}
		if len(text) > before {
			padding := len(r.text[at:]) - len(strings.TrimLeft(r.text[at:], "="))
			escapes = append(escapes, escape{stretch{before, len(text)}, stretch{start, at + padding}})
		}
	}
	return &reading{text: string(text), parent: r, escapes: escapes, isRespaced: r.isRespaced}
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' }

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// appendPrintable keeps the text that some bytes end in, and any other that is too long to be chance.
func appendPrintable(texts, data []byte) []byte {
	const beyondChance = 12
	start := 0
	for at := 0; at < len(data); {
		char, size := utf8.DecodeRune(data[at:])
		if char == utf8.RuneError || unicode.IsControl(char) && !unicode.IsSpace(char) {
			if at-start >= beyondChance {
				texts = append(append(texts, data[start:at]...), 0)
			}
			start = at + size
		}
		at += size
	}
	if len(data)-start >= ShortestMasked {
		texts = append(append(texts, data[start:]...), 0)
	}
	return texts
}

// original takes a stretch of the reading back to the text that all were decoded from.
func (r *reading) original(s stretch) stretch {
	for ; r.parent != nil; r = r.parent {
		s = stretch{r.inParent(s.from).from, r.inParent(s.to - 1).to}
	}
	return s
}

// inParent is the stretch of the parent that one byte stands for.
func (r *reading) inParent(at int) stretch {
	if i := sort.Search(len(r.escapes), func(i int) bool { return r.escapes[i].decoded.from > at }); i > 0 {
		last := r.escapes[i-1]
		if at < last.decoded.to {
			return last.encoded
		}
		at += last.encoded.to - last.decoded.to
	}
	return stretch{at, at + 1}
}
