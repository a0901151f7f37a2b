package secret

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// This file finds passwords by where they stand in a text, which need not be YAML.

// setting is the sort of text that is searched.
type setting int

const (
	inSentence setting = iota
	inData
)

// passwordPlaces finds the password in user:password@host, the value in password=value or token: value, and private keys.
func passwordPlaces(text string, within setting) (found []stretch) {
	for _, s := range slices.Concat(addressPasswords(text), assignedPasswords(text, within), privateKeys(text)) {
		if MayBePassword(text[s.from:s.to]) {
			found = append(found, s)
		}
	}
	return found
}

var (
	// withScheme finds an address's scheme, user and password. People leave an @ or a slash in a password unescaped.
	withScheme = lazy.Regexp(`(\w+)://([^\s:/"]*)(?::([^\s/]*|(?:[^\s/@]*[^\s/@\d][^\s/@]*)?/[^\s@"]*))?@`)
	// withoutScheme needs more than a host after the @, since user:jane@example.com has no password.
	withoutScheme = lazy.Regexp(`(?:^|[\s"'=])[\w.-]+:([^\s/"]+)@[\w.-]+(?:[/(]|:\d+\b)`)
)

func addressPasswords(text string) (found []stretch) {
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '@')
		if next < 0 {
			return found
		}
		// Only the words with an @ are given to the slow search.
		start := at + strings.LastIndexAny(text[at:at+next], " \t\n") + 1
		at = endAt(text, at+next, " \t\n")
		for _, s := range passwordsOfAddress(text[start:at]) {
			found = append(found, stretch{start + s.from, start + s.to})
		}
	}
}

func passwordsOfAddress(word string) (found []stretch) {
	isDigest := func(at int) bool {
		return strings.HasPrefix(word[at:], "sha256:") || strings.HasPrefix(word[at:], "sha512:")
	}
	for _, match := range withScheme().FindAllStringSubmatchIndex(word, -1) {
		scheme, user, password := word[match[2]:match[3]], stretch{match[4], match[5]}, stretch{match[6], match[7]}
		if isDigest(match[1]) {
			continue
		}
		if password.from < password.to {
			found = append(found, password)
		}
		// On the web, a token may take the user's place.
		takesTokens := strings.HasPrefix(scheme, "http") || scheme == "oci"
		if takesTokens && (password.from == password.to || LooksLikePassword(word[user.from:user.to])) {
			found = append(found, user)
		}
	}
	for _, match := range withoutScheme().FindAllStringSubmatchIndex(word, -1) {
		if !isDigest(match[3] + 1) {
			found = append(found, stretch{match[2], match[3]})
		}
	}
	return found
}

// valueAfterName leads from the colon of a variable's name to that of its value.
var valueAfterName = lazy.Regexp(`^:\s*["']?([\w.-]+)["']?[\s,]+["']?value["']?:`)

func assignedPasswords(text string, within setting) (found []stretch) {
	for at := endAt(text, 0, ":= "); at < len(text); at = endAt(text, at+1, ":= ") {
		key := keyBefore(text, at)
		if text[at] == ':' && text[key.from:key.to] == "name" {
			if pair := valueAfterName().FindStringSubmatch(text[at:min(len(text), at+256)]); pair != nil && IsPasswordName(pair[1]) {
				at += len(pair[0]) - 1
				key = keyBefore(text, at)
			} else {
				continue
			}
		} else if name := text[key.from:key.to]; !IsPasswordName(name) && !isLoginName(name) {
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

// keyBefore is the word before a sign, without its quotes.
func keyBefore(text string, sign int) stretch {
	end := sign
	if text[sign] != ' ' {
		end = len(strings.TrimRight(text[:sign], " \t\"'"))
	}
	start := end
	for start > 0 && isInKey(text[start-1]) {
		start--
	}
	return stretch{start, end}
}

func isInKey(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

func isFlag(word string) bool {
	return strings.HasPrefix(word, "--") && !strings.ContainsAny(word, "= ")
}

// endAt is the offset of the first of some bytes at or after an offset, or else the end of the text.
func endAt(text string, at int, ends string) int {
	if size := strings.IndexAny(text[at:], ends); size >= 0 {
		return at + size
	}
	return len(text)
}

// assignment is a key that is named like a password, and the colon, equals sign or space after it.
type assignment struct {
	text   string
	key    stretch
	sign   int
	within setting
}

// value is empty if the key is given none.
func (a assignment) value() stretch {
	text, sign := a.text, a.text[a.sign]
	rest := strings.TrimLeft(text[a.sign+1:], " \t")
	from := len(text) - len(rest)
	isTight, isQuotedKey := from == a.sign+1, a.key.to < a.sign && text[a.key.to] != ' '
	indent, startsLine := a.indentation()
	switch {
	case rest == "", sign == '=' && rest[0] == '=':
		return stretch{}
	case sign == ' ' && (a.within == inSentence || !isFlag(text[a.key.from:a.key.to]) || rest[0] == '-'):
		return stretch{}
	case sign == ':' && a.within == inSentence && (!isTight || !isQuotedKey): // only JSON is no sentence
		return stretch{}
	case sign == ':' && isTight && !isQuotedKey && rest[0] > ' ': // an image's tag
		return stretch{}
	case sign == ':' && (rest[0] == '{' || rest[0] == '['):
		return stretch{}
	case rest[0] == '"' || rest[0] == '\'':
		return quotedAt(text, from)
	case sign == ':' && startsLine:
		return yamlValueAt(text, from, indent)
	case sign == ':':
		return stretch{from, endAt(text, from, ",}\r\n\x00")}
	case startsLine:
		return stretch{from, endAt(text, from, "\r\n\x00")}
	}
	return stretch{from, endAt(text, from, " \t\r\n\"\x00"+a.separator())}
}

// indentation is that of the key, if nothing but a dash or a comment's mark stands before it in a line of data.
func (a assignment) indentation() (indent int, startsLine bool) {
	before := strings.TrimRight(a.text[:a.key.from], " \t-#\"'")
	startsLine = before == "" || strings.HasSuffix(before, "\n")
	return a.key.from - len(before), startsLine && a.within == inData && !isFlag(a.text[a.key.from:a.key.to])
}

// separator is what ends a value in a query or a connection string, if the key stands in one.
func (a assignment) separator() string {
	switch before := a.text[max(0, a.key.from-1):a.key.from]; before {
	case "?":
		return "&"
	case "&", ";", ",":
		return before
	}
	return ""
}

// quotedAt is the text within the quotes that open at an offset. If none close, it is the rest of the line.
func quotedAt(text string, open int) stretch {
	quote := text[open]
	for at := open + 1; at < len(text); at++ {
		switch {
		case quote == '"' && text[at] == '\\', quote == '\'' && strings.HasPrefix(text[at:], "''"):
			at++
		case text[at] == quote:
			return stretch{open + 1, at}
		case text[at] == '\n' && !strings.HasPrefix(text[at+1:], " "): // a value goes on only in an indented line
			return stretch{open + 1, endAt(text, open, "\r\n")}
		}
	}
	return stretch{open + 1, endAt(text, open, "\r\n")}
}

var (
	// noScalarYet matches what may stand after a key whose value starts on the next line.
	noScalarYet = lazy.Regexp(`^([|>][-+\d]*)?\s*(#.*)?$`)
	// collectionStart matches the first line of a mapping or a list.
	collectionStart = lazy.Regexp(`^([-#{\[]|["']?[\w./<-]+["']?:(\s|$))`)
)

// yamlValueAt is an unquoted scalar, with the lines after it that are indented further than its key.
func yamlValueAt(text string, from, indent int) stretch {
	lineEnd := endAt(text, from, "\r\n\x00")
	first, _, _ := strings.Cut(text[from:lineEnd], " #")
	value := stretch{from, from + len(strings.TrimRight(first, " \t"))}
	header := noScalarYet().FindStringSubmatch(text[from:lineEnd])
	if header != nil {
		value = stretch{}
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
