package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Secrets also hold ordinary words, such as the names of hosts and users. This file tells passwords
// from those, so that a password can be masked wherever it turns up.

const passwordWord = `(?:pass(?:word|wd|phrase)|pwd?|token|client[-_]?secret|(?:api|access|private|secret|license)[-_]?key)`

var (
	passwordKey = lazy.Regexp(`(?i)` + passwordWord + `$`)
	// passwordPlace finds the password in user:password@host, and the value in password=value or token: value.
	passwordPlace = lazy.Regexp(`(?i):([^\s:@/]+)@|` + passwordWord + `["']?[ \t]*[:=][ \t]*["']?([^\s"',;&]+)`)
	hostName      = lazy.Regexp(`^(\w+://)?[a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?/?$`)
)

// shortestPassword is above the length of names such as sha256 and redis01.
const shortestPassword = 8

// LooksLikePassword reports whether some text has a long word that mixes letters with digits or signs.
func LooksLikePassword(text string) bool {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`-_./:,;=@"'${}[]()<>`, r) }
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		if len(word) >= shortestPassword && strings.ContainsFunc(word, unicode.IsLetter) && strings.ContainsFunc(word, isNoLetter) {
			return !hostName().MatchString(text)
		}
	}
	return false
}

// PasswordsWithin lists the parts of an address or a configuration that stand where a password does.
func PasswordsWithin(text string) (passwords []string) {
	for _, match := range passwordPlace().FindAllStringSubmatch(text, -1) {
		passwords = append(passwords, match[1]+match[2])
	}
	return passwords
}

// NamedPasswords lists the values below a node whose keys are named like a password.
func NamedPasswords(root *yaml.Node) (passwords []string) {
	yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
		switch text := yamlnode.Text(n); {
		case text != "" && n.Tag != yamlnode.BoolTag && passwordKey().MatchString(key):
			passwords = append(passwords, text)
		case strings.Contains(text, "\n"): // values may be given as text
			passwords = append(passwords, PasswordsWithin(text)...)
		case passwordKey().MatchString(yamlnode.TextAt(n, "name")):
			passwords = append(passwords, yamlnode.TextAt(n, "value"))
		}
		return true
	})
	return passwords
}

// Data lists the values of a Secret, both as they are written and decoded.
func Data(secret *yaml.Node) (texts []string) {
	for _, field := range []string{"data", "stringData"} {
		for _, text := range yamlnode.Texts(yamlnode.Get(secret, field)) {
			texts = append(texts, text)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				texts = append(texts, string(decoded))
			}
		}
	}
	return texts
}

// holdingKinds are Secrets, and the objects that hand values to a chart, which may make Secrets of them.
var holdingKinds = []string{"Secret", "HelmRelease", "Application", "ApplicationSet"}

// Passwords lists the secret values of some documents that look like no ordinary word. It keeps no tree.
func Passwords(documents []*yamltext.Document) []string {
	return slices.Concat(parallel.Map(documents, passwordsOf)...)
}

func passwordsOf(document *yamltext.Document) (passwords []string) {
	if !slices.ContainsFunc(holdingKinds, document.Mentions) {
		return nil
	}
	for _, o := range manifest.Parse(document).Objects {
		if Is(o.Node) {
			for _, text := range Data(o.Node) {
				passwords = append(passwords, linesLikePasswords(text)...)
			}
		} else if slices.Contains(holdingKinds, o.Kind) {
			passwords = append(passwords, NamedPasswords(o.Get("spec"))...)
		}
	}
	return slices.DeleteFunc(passwords, func(text string) bool { return !LooksLikePassword(text) })
}

// linesLikePasswords also has the password within each such line, which may be copied alone.
func linesLikePasswords(text string) (found []string) {
	for _, line := range Lines(text) {
		if !LooksLikePassword(line) {
			continue
		}
		found = append(found, line)
		if strings.ContainsAny(strings.TrimRight(line, "="), ":=") { // spares base64 the slow search
			found = append(found, PasswordsWithin(line)...)
		}
	}
	return found
}
