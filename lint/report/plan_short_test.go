package report_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
)

// listing is the text of a plan without its summary.
func listing(t *testing.T, changes ...lint.Change) string {
	t.Helper()
	text := writePlan(t, report.Options{}, changes...)
	return text[:strings.LastIndex(text, "\n\n")+1]
}

// alike updates some ConfigMaps in the same way.
func alike(n int, fields ...finding.FieldChange) (changes []lint.Change) {
	for i := range n {
		changes = append(changes, change("update", "", strconv.Itoa(i), fields...))
	}
	return changes
}

func TestSharedChangesAreSaidOnce(t *testing.T) {
	version := edited("1", "2")
	added := finding.FieldChange{Field: "data.b", New: quoted("x")}
	changes := alike(6, version, added)
	changes[1].Fields = []finding.FieldChange{version, added, {Field: "data.c", Old: quoted("own")}}
	changes[2].Refused = true
	changes[3].Resource.Kind = "Service"
	equal(t, listing(t, changes...), `~ update    ConfigMap 1
    - data.c: "own"
~ update    ConfigMap 2 (refused)

Shared changes
~ update    in 6 objects: 5 ConfigMap, 1 Service
    ~ data.a: "1" -> "2"
    + data.b: "x"
`)
	equal(t, strings.Count(writePlan(t, report.Options{Format: "json"}, changes...), `"data.a"`), 6)
}

func TestFewOrMaskedChangesAreNotShared(t *testing.T) {
	equal(t, strings.Count(listing(t, alike(4, edited("1", "2"))...), "data.a"), 4)
	equal(t, strings.Count(listing(t, alike(9, edited("***", "***"))...), "data.a"), 9)
}

func TestSharedChangeNamesItsUnits(t *testing.T) {
	var changes []lint.Change
	for _, unit := range strings.Fields("a b c d e f g") {
		changes = append(changes, change("update", unit, "@web", edited("1", "2")))
	}
	equal(t, listing(t, changes...), `Shared changes
~ update    in 7 objects: each ConfigMap @web
    of the units a, b, c, d, e and 2 more units
    ~ data.a: "1" -> "2"
`)
	const want = "- **update** in 7 objects: each ´ConfigMap @web´, " +
		"of the units ´a´, ´b´, ´c´, ´d´, ´e´ and 2 more units\n"
	equal(t, strings.Contains(writePlan(t, report.Options{Format: "markdown"}, changes...), ticked(want)), true)
}

func TestLongValues(t *testing.T) {
	long := strings.Repeat("x", 2000)
	list := func(last string) []byte { return []byte(`[` + strings.Repeat(`"--an-argument",`, 40) + last + `]`) }
	for name, test := range map[string]struct {
		field finding.FieldChange
		want  string
	}{
		"one line":      {edited("a", long), `~ data.a: "a" -> (2000 bytes)`},
		"the same size": {edited(long+"a", long+"b"), "~ data.a: changed, at the same size (2001 bytes)"},
		"many lines": {
			finding.FieldChange{Field: "a", New: quoted(strings.Repeat("line\n", 5000))},
			"+ a: (25000 bytes)",
		},
		"among lines": {edited("a\n", "a\n"+long+"\n"), "~ data.a:\n  a\n+ (a line of 2000 bytes)"},
		"binary": {
			finding.FieldChange{Field: "binaryData.logo", Old: quoted("AA=="), New: quoted("AAEC")},
			"~ binaryData.logo: (1 byte of binary data) -> (3 bytes of binary data)",
		},
		"masked binary": {
			finding.FieldChange{Field: "binaryData.logo", Old: quoted("***"), New: quoted("***")},
			`~ binaryData.logo: "***" -> "***"`,
		},
		"list": {
			finding.FieldChange{Field: "args", Old: list(`"1"`), New: list(`{"a":1}`)},
			"~ args:\n\\ 38 unchanged lines\n  - --an-argument\n  - --an-argument\n- - \"1\"\n+ - a: 1",
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, fieldText(t, test.field), test.want) })
	}
}

func TestKeptObjectsHaveAReasonAndACount(t *testing.T) {
	kept := change("keep", "", "a")
	kept.Reason = "it is marked"
	text := writePlan(t, report.Options{OnlyChanges: true}, kept)
	equal(t, strings.HasPrefix(text, "= keep      ConfigMap a because it is marked\n"), true)
	equal(t, strings.HasSuffix(text, "0 to delete, 1 kept\n"), true)
}
