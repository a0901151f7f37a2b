package secret

import (
	"encoding/hex"
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// escaping is one way in which a format writes the characters that it cannot hold as they are.
type escaping struct {
	// starts contains the bytes that an escape can start with.
	starts string
	// decode reads the escape at the start of a text. Its size is zero if there is none.
	decode func(text string) (decoded string, size int)
	// ofSpace is set if it only encodes a space. It is undone only if a secret has a space, which few do,
	// since most texts contain a + or a line break anyway.
	ofSpace bool
}

// escapings may be nested in any order, as toJson | quote does.
var escapings = []escaping{
	{starts: `\`, decode: decodeBackslash},
	{starts: `\`, decode: decodeYAMLHex},
	{starts: "'", decode: decodeDoubledQuote},
	{starts: "%", decode: decodePercent},
	{starts: "&", decode: decodeEntity},
	{starts: "+", decode: func(string) (string, int) { return " ", 1 }, ofSpace: true},
	{starts: "\r\n", decode: decodeFold, ofSpace: true},
}

// otherEscapes are the escapes of JSON, JavaScript and YAML that Go lacks.
var otherEscapes = map[byte]string{
	'\'': "'", '/': "/", ' ': " ", 'e': "\x1b", '0': "\x00", '_': "\u00a0", 'N': "\u0085", 'L': "\u2028", 'P': "\u2029",
}

// decodeBackslash reads the escapes of Go, JSON, JavaScript, TOML and YAML.
func decodeBackslash(text string) (string, int) {
	char, isRune, rest, err := strconv.UnquoteChar(text, '"')
	switch {
	case err == nil && isRune:
		return string(char), len(text) - len(rest)
	case err == nil:
		return string([]byte{byte(char)}), len(text) - len(rest)
	case len(text) < 2:
		return "", 0
	case otherEscapes[text[1]] != "":
		return otherEscapes[text[1]], 2
	case text[1] == '\n' || text[1] == '\r': // a continued line
		_, size := decodeFold(text[1:])
		return "", 1 + size
	}
	return decodeSurrogates(text)
}

// decodeSurrogates reads a character that JSON writes as a UTF-16 surrogate pair.
func decodeSurrogates(text string) (string, int) {
	const size = len(`\ud83d\ude00`)
	if len(text) < size || text[:2] != `\u` || text[6:8] != `\u` {
		return "", 0
	}
	high, _ := strconv.ParseUint(text[2:6], 16, 16) // an error gives zero, which is not a surrogate
	low, _ := strconv.ParseUint(text[8:size], 16, 16)
	if char := utf16.DecodeRune(rune(high), rune(low)); char != unicode.ReplacementChar {
		return string(char), size
	}
	return "", 0
}

// decodeYAMLHex is like decodeBackslash, except that \xE9 is a character and not a byte.
func decodeYAMLHex(text string) (string, int) {
	decoded, size := decodeBackslash(text)
	if len(decoded) == 1 && decoded[0] >= utf8.RuneSelf {
		return string(rune(decoded[0])), size
	}
	return decoded, size
}

func decodeDoubledQuote(text string) (string, int) {
	if strings.HasPrefix(text, "''") {
		return "'", 2
	}
	return "", 0
}

func decodePercent(text string) (string, int) {
	if decoded, _ := hex.DecodeString(text[1:min(3, len(text))]); len(decoded) == 1 {
		return string(decoded), 3
	}
	return "", 0
}

func decodeEntity(text string) (string, int) {
	const longest = len("&#x10FFFF;")
	entity := text[:strings.IndexByte(text[:min(longest, len(text))], ';')+1]
	if decoded := html.UnescapeString(entity); utf8.RuneCountInString(decoded) == 1 {
		return decoded, len(entity)
	}
	return "", 0
}

// decodeFold reads the line break and the indentation that YAML writes in place of a space in a long string.
func decodeFold(text string) (string, int) {
	return " ", len(text) - len(strings.TrimLeft(text, "\r\n\t "))
}
