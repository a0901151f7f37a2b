package classic

import (
	"strings"
	"testing"
)

// FuzzParseKind checks that a selector means the same when all of its parts are written out.
func FuzzParseKind(f *testing.F) {
	for _, seed := range []string{"Pod", "v1/Pod", "apps/v1/*", "Pod/exec", "Pod.exec", "*/status", "a/b/c/d/e", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := parseKind(text)
		s.text = strings.Join([]string{s.group, s.version, s.kind, s.subresource}, "/")
		if again := parseKind(s.text); again != s {
			t.Errorf("%q is parsed as %+v, and then as %+v", text, s, again)
		}
	})
}
