package secret

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// This file finds passwords by the syntax around them in any text, which need not be YAML.

// textKind is the sort of text that is searched.
type textKind int

const (
	// inSentence is prose, such as a message, in which "password: required" contains no password.
	inSentence textKind = iota
	// inData is a value or a file of the user's.
	inData
)

// findPasswords finds the password in user:password@host, the value in password=value or token: value,
// and private keys.
func findPasswords(text string, within textKind) (found []byteRange) {
	for _, r := range slices.Concat(addressPasswords(text), assignedPasswords(text, within), privateKeys(text)) {
		if MayBePassword(text[r.from:r.to]) {
			found = append(found, r)
		}
	}
	return found
}

var (
	// withScheme finds an address's scheme, user and password. People leave an @ or a slash in a password unescaped.
	withScheme = lazy.Regexp(`(\w+)://([^\s:/"]*)(?::([^\s/]*|(?:[^\s/@]*[^\s/@\d][^\s/@]*)?/[^\s@"]*))?@`)
	// withoutScheme requires a port or a path after the host, since user:jane@example.com has no password.
	withoutScheme = lazy.Regexp(`(?:^|[\s"'=])[\w.-]+:([^\s/"]+)@[\w.-]+(?:[/(]|:\d+\b)`)
)

func addressPasswords(text string) (found []byteRange) {
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '@')
		if next < 0 {
			return found
		}
		// The regular expressions are slow, so they are run only on words with an @.
		start := at + strings.LastIndexAny(text[at:at+next], " \t\n") + 1
		at = endAt(text, at+next, " \t\n")
		for _, r := range passwordsOfAddress(text[start:at]) {
			found = append(found, byteRange{start + r.from, start + r.to})
		}
	}
}

func passwordsOfAddress(word string) (found []byteRange) {
	isDigest := func(at int) bool {
		return strings.HasPrefix(word[at:], "sha256:") || strings.HasPrefix(word[at:], "sha512:")
	}
	for _, match := range withScheme().FindAllStringSubmatchIndex(word, -1) {
		scheme := word[match[2]:match[3]]
		user := byteRange{match[4], match[5]}
		password := byteRange{match[6], match[7]}
		if isDigest(match[1]) {
			continue
		}
		if password.from < password.to {
			found = append(found, password)
		}
		// In a web address, the user name may be a token.
		takesTokens := strings.HasPrefix(scheme, "http") || scheme == "oci"
		if takesTokens && (password.from == password.to || LooksLikePassword(word[user.from:user.to])) {
			found = append(found, user)
		}
	}
	for _, match := range withoutScheme().FindAllStringSubmatchIndex(word, -1) {
		if !isDigest(match[3] + 1) {
			found = append(found, byteRange{match[2], match[3]})
		}
	}
	return found
}

// valueAfterName matches from the colon after "name" to the colon after "value", as in an environment variable.
var valueAfterName = lazy.Regexp(`^:\s*["']?([\w.-]+)["']?[\s,]+["']?value["']?:`)

// maxPairLength limits how many bytes valueAfterName looks at.
const maxPairLength = 256

// assignedPasswords finds the values of the keys, variables and flags that are named like a password.
func assignedPasswords(text string, within textKind) (found []byteRange) {
	for at := endAt(text, 0, ":= "); at < len(text); at = endAt(text, at+1, ":= ") {
		key := keyBefore(text, at)
		name := text[key.from:key.to]
		if text[at] == ':' && name == "name" {
			pair := valueAfterName().FindStringSubmatch(text[at:min(len(text), at+maxPairLength)])
			if pair == nil || !IsPasswordName(pair[1]) {
				continue
			}
			at += len(pair[0]) - 1
			key = keyBefore(text, at)
		} else if !IsPasswordName(name) && !isLoginName(name) {
			continue
		}
		value := assignment{text, key, at, within}.value()
		if isLoginName(text[key.from:key.to]) && !isLogin(text[value.from:max(value.from, value.to)]) {
			continue
		}
		if value.from < value.to {
			found = append(found, value)
			at = value.to - 1
		}
	}
	return found
}

// keyBefore returns the word before the colon, equals sign or space at an offset, without its quotes.
func keyBefore(text string, sign int) byteRange {
	end := sign
	if text[sign] != ' ' {
		end = len(strings.TrimRight(text[:sign], " \t\"'"))
	}
	start := end
	for start > 0 && isInKey(text[start-1]) {
		start--
	}
	return byteRange{start, end}
}

func isInKey(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

func isFlag(word string) bool {
	return strings.HasPrefix(word, "--") && !strings.ContainsAny(word, "= ")
}

// endAt returns the offset of the first of the bytes in ends at or after at, or else the length of the text.
func endAt(text string, at int, ends string) int {
	if size := strings.IndexAny(text[at:], ends); size >= 0 {
		return at + size
	}
	return len(text)
}

// assignment is a key that is named like a password, and the colon, equals sign or space after it.
type assignment struct {
	text   string
	key    byteRange
	sign   int
	within textKind
}

// value returns the assigned value, which is empty if there is none.
func (a assignment) value() byteRange {
	text := a.text
	sign := text[a.sign]
	rest := strings.TrimLeft(text[a.sign+1:], " \t")
	from := len(text) - len(rest)
	isTight := from == a.sign+1 // no space follows the sign
	isQuotedKey := a.key.to < a.sign && text[a.key.to] != ' '
	indent, startsLine := a.indentation()
	switch {
	case rest == "", sign == '=' && rest[0] == '=':
		return byteRange{}
	case sign == ' ' && (a.within == inSentence || !isFlag(text[a.key.from:a.key.to]) || rest[0] == '-'):
		return byteRange{}
	case sign == ':' && a.within == inSentence && (!isTight || !isQuotedKey): // in prose, only compact JSON counts
		return byteRange{}
	case sign == ':' && isTight && !isQuotedKey && rest[0] > ' ': // an image's tag
		return byteRange{}
	case sign == ':' && (rest[0] == '{' || rest[0] == '['):
		return byteRange{}
	case rest[0] == '"' || rest[0] == '\'':
		return quotedAt(text, from)
	case sign == ':' && startsLine:
		return yamlValueAt(text, from, indent)
	case sign == ':':
		return byteRange{from, endAt(text, from, ",}\r\n\x00")}
	case startsLine:
		return byteRange{from, endAt(text, from, "\r\n\x00")}
	}
	return byteRange{from, endAt(text, from, " \t\r\n\"\x00"+a.separator())}
}

// indentation returns the key's indentation, and whether the key starts a line of data.
// A list's dash, a comment's # or a quote may come before it.
func (a assignment) indentation() (indent int, startsLine bool) {
	before := strings.TrimRight(a.text[:a.key.from], " \t-#\"'")
	startsLine = before == "" || strings.HasSuffix(before, "\n")
	return a.key.from - len(before), startsLine && a.within == inData && !isFlag(a.text[a.key.from:a.key.to])
}

// separator returns the character that ends the value if the key is in a query or a connection string, or else "".
func (a assignment) separator() string {
	switch before := a.text[max(0, a.key.from-1):a.key.from]; before {
	case "?":
		return "&"
	case "&", ";", ",":
		return before
	}
	return ""
}

// quotedAt returns the text inside the quote that opens at an offset, or the rest of the line if it is not closed.
func quotedAt(text string, open int) byteRange {
	quote := text[open]
	for at := open + 1; at < len(text); at++ {
		switch {
		case quote == '"' && text[at] == '\\', quote == '\'' && strings.HasPrefix(text[at:], "''"):
			at++
		case text[at] == quote:
			return byteRange{open + 1, at}
		case text[at] == '\n' && !strings.HasPrefix(text[at+1:], " "): // a value continues only on an indented line
			return byteRange{open + 1, endAt(text, open, "\r\n")}
		}
	}
	return byteRange{open + 1, endAt(text, open, "\r\n")}
}

var (
	// noScalarYet matches what may follow a key whose value starts on the next line: a block header and a comment.
	noScalarYet = lazy.Regexp(`^([|>][-+\d]*)?\s*(#.*)?$`)
	// collectionStart matches the first line of a mapping or a list.
	collectionStart = lazy.Regexp(`^([-#{\[]|["']?[\w./<-]+["']?:(\s|$))`)
)

// yamlValueAt returns an unquoted scalar, including the following lines that are indented further than its key.
func yamlValueAt(text string, from, indent int) byteRange {
	lineEnd := endAt(text, from, "\r\n\x00")
	first, _, _ := strings.Cut(text[from:lineEnd], " #")
	value := byteRange{from, from + len(strings.TrimRight(first, " \t"))}
	header := noScalarYet().FindStringSubmatch(text[from:lineEnd])
	if header != nil {
		value = byteRange{}
	}
	isBlock := header != nil && header[1] != ""
	for at := endAt(text, lineEnd, "\n") + 1; at < len(text); at = endAt(text, at, "\n") + 1 {
		line := text[at:endAt(text, at, "\r\n\x00")]
		content := strings.TrimLeft(line, " ")
		if content == "" {
			continue
		}
		if len(line)-len(content) <= indent || !isBlock && collectionStart().MatchString(content) {
			break
		}
		if value.to == 0 {
			value.from = at + len(line) - len(content)
		}
		value.to = at + len(line)
	}
	return value
}
