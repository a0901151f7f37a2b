package aging

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestWhatIsKept(t *testing.T) {
	// Each letter of a run is an entry that it uses. A run that ends with ! is cancelled.
	for name, c := range map[string]struct{ runs, want string }{
		"the text before an edit":           {"ax ay", "axy"},
		"not every text that was typed":     {"as at au av aw ax", "avwx"},
		"all that a broken file hides":      {"abcdefg u v w x y", "abcdefgxy"},
		"but not for ever":                  {"abc s t u v w x y z", "xyz"},
		"all, while runs are cancelled":     {"abc x! y! z!", "abcxyz"},
		"nothing that only those have used": {"abc ax! ay! abc", "abc"},
	} {
		memo := map[rune]*Age{}
		for keys := range strings.FieldsSeq(c.runs) {
			run := Start()
			keys, isCancelled := strings.CutSuffix(keys, "!")
			for _, key := range keys {
				if memo[key] == nil {
					memo[key] = &Age{}
				}
				memo[key].Use()
			}
			if !isCancelled {
				isExpired := run.Finish(slices.Collect(maps.Values(memo)))
				maps.DeleteFunc(memo, func(_ rune, a *Age) bool { return isExpired(a) })
			}
		}
		if got := string(slices.Sorted(maps.Keys(memo))); got != c.want {
			t.Errorf("%s: %q leaves %q, want %q", name, c.runs, got, c.want)
		}
	}
}
