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

var (
	// passwordEnds are looked for first, since they are quicker to find than passwordName.
	passwordEnds = []string{"word", "wd", "pw", "pass", "phrase", "code", "token", "secret", "key", "hash", "base"}
	passwordName = lazy.Regexp(`(?i:pass(word|wd|phrase|code)([-_]?hash)?|pwd?|token|` +
		`(^|[-_.]|db|sql|root|admin|user|key|store|require)pass|` +
		`(client|jwt|app|api|session|cookie|shared|webhook|signing|hmac)[-_]?secret|secret[-_]?key[-_]?base|` +
		`(api|access|private|secret|license|encryption|master|signing)[-_]?key)$|[a-z]Pass$|_SECRET$`)
	// otherName matches the keys that only end like a password's: a switch, and the name of a key in some Secret.
	otherName = lazy.Regexp(`(?i)automount|existing|proxy.pass`)
	// qualifiedName matches a name such as password_prod.
	qualifiedName = lazy.Regexp(`(?i:password)[-_.A-Z]`)
	// aboutPassword matches those of them that hold no password, such as passwordFile.
	aboutPassword = lazy.Regexp(`(?i)(1|one|no|forgot).?password|` +
		`password.*(key|name|ref|secret|file|path|dir|from|source|stdin|env|var|field|attr|command|ur[il]|` +
		`length|days|ttl|time|expir|polic|rule|regex|pattern|type|mode|method|format|algo|crypt|hash|encod|` +
		`auth|login|grant|enable|reset|change|update|rotat|generat|check|hint|label|store|manager)`)
	// reference matches what is filled in later, and what is encrypted. A space may have cut an action short.
	reference = lazy.Regexp(`^(\$\{[\w.]+\}|\$\(\w+\)|\{\{(.*\}\}.*|[-.$ ].*)?|ENC\[.*)$`)
	hostName  = lazy.Regexp(`^(\w+://)?[a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?/?$`)
	// beforeHost is looser than the search of an address, as suits text that is known to be secret.
	beforeHost = lazy.Regexp(`:([^\s:@/]+)@`)
)

// IsPasswordName reports whether a key, a variable or a flag is named like a password.
func IsPasswordName(name string) bool {
	name = strings.TrimRight(name, "0123456789_-")
	endsIn := func(end string) bool {
		return len(name) >= len(end) && strings.EqualFold(name[len(name)-len(end):], end)
	}
	if slices.ContainsFunc(passwordEnds, endsIn) && passwordName().MatchString(name) {
		return !otherName().MatchString(name)
	}
	if !strings.Contains(name, "assword") && !strings.Contains(name, "ASSWORD") { // spares most names the slow search
		return false
	}
	return qualifiedName().MatchString(name) && !aboutPassword().MatchString(name) && !otherName().MatchString(name)
}

// secretWord finds the words with which people name what must not be shown.
var secretWord = lazy.Regexp(`(?i)pass(word|wd|phrase|\b)|secret|token|credential|(api|access|private|license)[-_]?key`)

// HasSecretWord is looser than IsPasswordName. It also holds for a name such as secretName, whose value is mostly public.
func HasSecretWord(text string) bool { return secretWord().MatchString(text) || IsPasswordName(text) }

// MayBePassword is false for a switch, and for text that only stands for a value.
func MayBePassword(text string) bool {
	return !slices.Contains([]string{"", "true", "false", "null", Masked}, text) && !reference().MatchString(text)
}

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

// passwordsIn lists what stands where a password does, both as it is written and unescaped.
func passwordsIn(text string) (passwords []string) {
	for _, r := range readingsOf(text, false) {
		for _, s := range passwordPlaces(r.text, inData) {
			passwords = append(passwords, r.text[s.from:s.to])
		}
	}
	return passwords
}

// PasswordsWithin lists the parts of a secret address or configuration that stand where a password does.
func PasswordsWithin(text string) []string {
	passwords := passwordsIn(text)
	for _, password := range passwords {
		// The line may go on with other settings, as in password=a host=b.
		if first := password[:endAt(password, 0, " ,;&")]; first != "" && strings.Contains(password[len(first):], "=") {
			passwords = append(passwords, first)
		}
	}
	if strings.Contains(text, "@") {
		for _, match := range beforeHost().FindAllStringSubmatch(text, -1) {
			passwords = append(passwords, match[1])
		}
	}
	return passwords
}

// NamedPasswords lists the values below a node that are named like a password, also within values that are given as text.
func NamedPasswords(root *yaml.Node) (passwords []string) {
	for _, n := range namedValues(root) {
		passwords = append(passwords, n.Value)
	}
	for _, text := range yamlnode.Texts(root) {
		if strings.Contains(text, "\n") {
			passwords = append(passwords, passwordsIn(text)...)
		}
	}
	return passwords
}

// Data lists the values of a Secret, both as they are written and decoded.
func Data(secret *yaml.Node) (texts []string) {
	for _, n := range DataNodes(secret) {
		texts = append(texts, withDecoded(n.Value)...)
	}
	return texts
}

// DataNodes lists the scalars of a Secret's data that are not empty.
func DataNodes(secret *yaml.Node) (values []*yaml.Node) {
	for _, field := range dataFields {
		values = appendScalars(values, yamlnode.Get(secret, field))
	}
	return values
}

var dataFields = []string{"data", "stringData"}

func withDecoded(text string) []string {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		return []string{text, string(decoded)}
	}
	return []string{text}
}

// holdingKinds are Secrets, and the objects that hand values to a chart or a template, which may make Secrets of them.
var holdingKinds = []string{"Secret", "HelmRelease", "Application", "ApplicationSet", "ResourceSet", "ResourceSetInputProvider"}

// Passwords has the secret values of some documents that look like a password, or are named like one. It keeps no tree.
func Passwords(documents []*yamltext.Document) *Set {
	set, common := &Set{}, CommonWords(documents)
	for _, password := range slices.Concat(parallel.Map(documents, passwordsOf)...) {
		switch password = strings.TrimSpace(password); {
		case !MayBePassword(password) || common(password):
		case len(password) < ShortestMasked || len(password) > shortestPassword || LooksLikePassword(password):
			set.Add(password)
		default:
			set.AddWords(password)
		}
	}
	return set
}

func passwordsOf(document *yamltext.Document) (passwords []string) {
	if !slices.ContainsFunc(holdingKinds, document.Mentions) {
		return nil
	}
	for _, o := range manifest.Parse(document).Objects {
		if Is(o.Node) {
			passwords = append(passwords, passwordsOfSecret(o.Node)...)
		} else if slices.Contains(holdingKinds, o.Kind) {
			passwords = append(passwords, NamedPasswords(o.Get("spec"))...)
		}
	}
	return passwords
}

// passwordsOfSecret also has the passwords within its values, which may be copied alone.
func passwordsOfSecret(secret *yaml.Node) (passwords []string) {
	for _, field := range dataFields {
		for key, value := range yamlnode.Entries(yamlnode.Get(secret, field)) {
			// A value of many lines is a configuration, most of which is ordinary.
			if texts := withDecoded(yamlnode.Text(value)); HasSecretWord(key) && len(Lines(texts[len(texts)-1])) < 2 {
				passwords = append(passwords, texts...)
			}
		}
	}
	for _, text := range Data(secret) {
		passwords = append(passwords, slices.DeleteFunc(Lines(text), func(line string) bool { return !LooksLikePassword(line) })...)
		if strings.ContainsAny(strings.TrimRight(text, "="), ":=") { // spares base64 the slow search
			passwords = append(passwords, PasswordsWithin(text)...)
		}
	}
	return passwords
}
