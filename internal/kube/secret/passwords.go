package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Secrets also hold ordinary words, such as the names of hosts and users. This file distinguishes
// passwords from such words, so that a password can be masked wherever it occurs.

var (
	// passwordEnds are looked for first, since they are quicker to find than passwordName.
	passwordEnds = []string{"word", "wd", "pw", "pass", "phrase", "code", "token", "secret", "key", "hash", "base"}
	passwordName = lazy.Regexp(`(?i:pass(word|wd|phrase|code)([-_]?hash)?|pwd?|token|` +
		`(^|[-_.]|db|sql|root|admin|user|key|store|require)pass|` +
		`(client|jwt|app|api|session|cookie|shared|webhook|signing|hmac)[-_]?secret|secret[-_]?key[-_]?base|` +
		`(api|access|private|secret|license|encryption|master|signing)[-_]?key)$|[a-z]Pass$|_SECRET$`)
	// otherName matches the keys that only end like a password's, such as automountToken and existingSecretKey.
	otherName = lazy.Regexp(`(?i)automount|existing|proxy.pass`)
	// qualifiedName matches a name such as password_prod.
	qualifiedName = lazy.Regexp(`(?i:password)[-_.A-Z]`)
	// aboutPassword matches the qualified names that hold no password, such as passwordFile.
	aboutPassword = lazy.Regexp(`(?i)(1|one|no|forgot).?password|` +
		`password.*(key|name|ref|secret|file|path|dir|from|source|stdin|env|var|field|attr|command|ur[il]|` +
		`length|days|ttl|time|expir|polic|rule|regex|pattern|type|mode|method|format|algo|crypt|hash|encod|` +
		`auth|login|grant|enable|reset|change|update|rotat|generat|check|hint|label|store|manager)`)
	// reference matches a placeholder or an encrypted value. A template action may have been cut off at a space.
	reference = lazy.Regexp(`^(\$\{[\w.]+\}|\$\(\w+\)|\{\{(.*\}\}.*|[-.$ ].*)?|ENC\[.*)$`)
	hostName  = lazy.Regexp(`^(\w+://)?[a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?/?$`)
	// beforeHost is looser than addressPasswords, since it is used on text that is known to be secret.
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
	if !strings.Contains(name, "assword") && !strings.Contains(name, "ASSWORD") { // avoids the slow search
		return false
	}
	return qualifiedName().MatchString(name) && !aboutPassword().MatchString(name) && !otherName().MatchString(name)
}

// secretWord matches the words that are used in the names of secret values.
var secretWord = lazy.Regexp(`(?i)pass(word|wd|phrase|\b)|secret|token|credential|(api|access|private|license)[-_]?key`)

// HasSecretWord is looser than IsPasswordName. It also accepts a name such as secretName,
// whose value is usually public.
func HasSecretWord(text string) bool { return secretWord().MatchString(text) || IsPasswordName(text) }

// MayBePassword is false for an empty text, a boolean, null, a placeholder and an encrypted value.
func MayBePassword(text string) bool {
	return !slices.Contains([]string{"", "true", "false", "null", Masked}, text) && !reference().MatchString(text)
}

// shortestPassword is longer than ordinary names with digits, such as sha256 and redis01.
const shortestPassword = 8

// LooksLikePassword reports whether a text has a long word that mixes letters with digits or symbols.
func LooksLikePassword(text string) bool {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`-_./:,;=@"'${}[]()<>`, r) }
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		isMixed := strings.ContainsFunc(word, unicode.IsLetter) && strings.ContainsFunc(word, isNoLetter)
		if len(word) >= shortestPassword && isMixed {
			return !hostName().MatchString(text)
		}
	}
	return false
}
