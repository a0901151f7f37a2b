package secret

import (
	"encoding/base64"
	"strings"
	"unicode"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// This file finds the credentials that are recognizable by their form, whatever they are called.

// privateKeyMark is looked for first, since it is quicker to find than privateKeyStart.
const privateKeyMark = "PRIVATE KEY"

var (
	privateKeyStart = lazy.Regexp(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----\s*`)
	// keyMaterial distinguishes a key from a description that only quotes its first line.
	keyMaterial = lazy.Regexp(`[A-Za-z0-9+/]{20}`)
)

// privateKeys finds the text between the BEGIN and END lines of each key. A truncated key has no END line.
func privateKeys(text string) (found []byteRange) {
	if !strings.Contains(text, privateKeyMark) {
		return nil
	}
	for at := 0; ; {
		start := privateKeyStart().FindStringIndex(text[at:])
		if start == nil {
			return found
		}
		at += start[1]
		body, _, _ := strings.Cut(text[at:], "-----")
		if keyMaterial().MatchString(body) {
			found = append(found, byteRange{at, at + len(strings.TrimRightFunc(body, unicode.IsSpace))})
		}
		at += len(body)
	}
}

// isLoginName reports whether Docker or npm keeps a login under a key. Other programs use the same key
// for the name of a method, so the value must be checked with isLogin.
func isLoginName(name string) bool { return name == "auth" || name == "_auth" }

var userAndPassword = lazy.Regexp(`^[[:graph:]]+:[[:print:]]+\n?$`)

// isLogin reports whether a text is user:password in base64.
func isLogin(text string) bool {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return err == nil && userAndPassword().Match(decoded)
}
