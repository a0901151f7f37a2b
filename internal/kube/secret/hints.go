package secret

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Each expression starts with a literal and is case-sensitive, which lets the search skip ahead quickly.
var (
	// hints match, in lower-case text, the words that show a Secret, a generator of one or a patch for one.
	hints = []func() *regexp.Regexp{
		lazy.Regexp(`kind\W+secret`),
		lazy.Regexp(`stringdata`),
		lazy.Regexp(`type\W+opaque`),
		lazy.Regexp(`secretgenerator`),
		lazy.Regexp(`/data\b`),
	}
	configMapKind = lazy.Regexp(`kind\W+configmap`)
	endOfDataKey  = lazy.Regexp(`data["']?\s*:`)
)

// maxSearched limits the search for hints, so that oversized input is refused quickly. Longer text counts as secret.
const maxSearched = 1 << 20

// MayBeIn reports whether a text may contain a Secret's values. The text need not be valid YAML.
func MayBeIn(text []byte) bool {
	if len(text) > maxSearched {
		return true
	}
	lower := bytes.ToLower(text)
	hasHint := slices.ContainsFunc(hints, func(hint func() *regexp.Regexp) bool { return hint().Match(lower) })
	return hasHint || hasDataKey(text) && !configMapKind().Match(lower)
}

// hasDataKey reports whether data is a whole key, at the start of a line or of an entry in braces.
func hasDataKey(text []byte) bool {
	return slices.ContainsFunc(endOfDataKey().FindAllIndex(text, -1), func(match []int) bool {
		before := bytes.TrimRight(text[:match[0]], " \t\r\f\"'")
		return len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], "\n{,")
	})
}
