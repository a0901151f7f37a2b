package pattern

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"
)

func parse(t *testing.T, text string) any {
	t.Helper()
	var document map[string]any
	if err := yaml.Unmarshal([]byte("root: "+text), &document); err != nil {
		t.Fatal(err)
	}
	return document["root"]
}

func match(t *testing.T, pattern, object string) Result {
	t.Helper()
	compiled, err := Compile(parse(t, pattern))
	if err != nil {
		t.Fatal(err)
	}
	return compiled.Match(parse(t, object))
}

func TestScalars(t *testing.T) {
	for _, c := range []struct{ pattern, passing, failing string }{
		{`"?*"`, `[a, 0, false]`, `["", null, {}]`},
		{`"!*:latest"`, `["web:1", web]`, `["web:latest", null]`},
		{`"a* | b?"`, `[a, abc, bé]`, `[b, bcd, ca]`},
		{`">1 & <=3"`, `[2, 3, "3", 1.5, 2000m]`, `[1, 4, two, null]`},
		{`"<1Gi"`, `[1G, 1023Mi, null]`, `[1024Mi, 2G, 12e34567890]`},
		{`">=90s"`, `[1m30s, 2h]`, `[1m, 89s]`},
		{`"-5-10"`, `[-5, 0, 10]`, `[-6, 11]`},
		{`"1Mi!-2Mi"`, `[1Ki, 3Mi]`, `[1Mi, 2048Ki]`},
		{`"0"`, `[0, "0", null]`, `[1, false]`},
		{`"false"`, `[false, "false"]`, `[true, null]`},
		{`">a|b"`, `[">a|b", b]`, `[c, a]`},
		{`false`, `[false]`, `["false", null, 0]`},
		{`3`, `[3, "3", 3.0]`, `[3.5, null, [3, 4]]`},
		{`null`, `[null, "", 0, false]`, `[a, 1, true, {}]`},
	} {
		compiled, _ := Compile(parse(t, c.pattern))
		for want, values := range map[Verdict]string{Pass: c.passing, Fail: c.failing} {
			for _, value := range parse(t, values).([]any) {
				if got := compiled.Match(value).Verdict; got != want {
					t.Errorf("%s on %#v: got verdict %d, want %d", c.pattern, value, got, want)
				}
			}
		}
	}
}

func TestStructures(t *testing.T) {
	const pass, skip = "pass", "skip"
	// want is one of those, or the faulty field.
	for _, c := range []struct{ pattern, object, want string }{
		{`{a: {b: x}}`, `{a: {b: z}}`, "a.b"},
		{`{a: {b: x}}`, `{}`, "a"},
		{`{a: "*"}`, `{a: {}}`, pass},
		{`{a: "*"}`, `{}`, "a"},
		{`{a: [{b: x}]}`, `{a: [{b: x}, {b: z}]}`, "a[1].b"},
		{`{a: [{b: x}]}`, `{a: []}`, pass},
		{`{a: [x, z]}`, `{a: [x, z]}`, "a[1]"},
		{`{a: [[x], [z]]}`, `{a: [[x], [z]]}`, pass},
		{`{a: []}`, `{a: []}`, "a"},

		{`{(a): x, b: x}`, `{a: x, b: z}`, "b"},
		{`{(a): x, b: x}`, `{a: z, b: z}`, skip},
		{`{(a): x, b: x}`, `{b: z}`, skip},
		{`{(a): x, =(b): x}`, `{b: z}`, skip},
		{`{l: [{(a): x, b: x}]}`, `{l: [{a: z}, {a: x, b: x}]}`, pass},
		{`{l: [{(a): x, b: x}], m: x}`, `{l: [{a: z}]}`, skip},
		{`{=(l): [{(a): x}], =(m): x, o: x}`, `{l: [{a: z}]}`, "o"},
		{`{=(l): [{(a): x}], o: x}`, `{l: [{a: z}]}`, skip},
		{`{=(a): x}`, `{}`, pass},
		{`{=(a): x}`, `{a: z}`, "a"},
		{`{X(a): "null"}`, `{a: {}}`, "a"},
		{`{X(a): "null"}`, `{}`, pass},
		{`{^(l): [{a: x}, {a: z}]}`, `{l: [{a: z}, {}, {a: x}]}`, pass},
		{`{^(l): [{a: x}, {a: z}]}`, `{l: [{a: x}]}`, "l"},
		{`{a: x, l: [{<(b): x}]}`, `{l: [{b: z}]}`, skip},
		{`{a: x, l: [{<(b): x}]}`, `{l: [{b: z}, {b: x}]}`, "a"},

		{`{metadata: {labels: {"a.io/*": x}}}`, `{metadata: {labels: {a.io/b: x}}}`, pass},
		{`{metadata: {labels: {"a.io/*": x}}}`, `{metadata: {labels: {a.io/b: z}}}`, "metadata.labels[a.io/b]"},
		{`{metadata: {=(annotations): {"X(a*)": "*"}}}`, `{metadata: {annotations: {ab: z}}}`,
			"metadata.annotations.ab"},
		{`{data: {"a*": x}}`, `{data: {ab: x}}`, "data.a*"},

		{`{a: "$(<=./../b)", =(b): 2Gi}`, `{a: 3Gi}`, "a"},
		{`{a: "$(/l/0/b)-*", =(l): [{b: x}]}`, `{a: x-1}`, pass},
		{`{a: '\$(HOME)'}`, `{a: $(HOME)}`, pass},
	} {
		result := match(t, c.pattern, c.object)
		if got := map[Verdict]string{Pass: pass, Skip: skip, Fail: result.Field}[result.Verdict]; got != c.want {
			t.Errorf("%s on %s: got %q, want %q", c.pattern, c.object, got, c.want)
		}
	}
}

func TestKeysThatDisagreeGiveACaveat(t *testing.T) {
	const pattern = `{metadata: {labels: {"a*": x}}}`
	got := match(t, pattern, `{metadata: {labels: {a1: z, a2: x}}}`)
	if got.Path != "/metadata/labels/a1/" || got.Caveat == "" {
		t.Errorf("one of two keys fails: got %+v", got)
	}
	if got := match(t, pattern, `{metadata: {labels: {a1: z, a2: z}}}`); got.Verdict != Fail || got.Caveat != "" {
		t.Errorf("both keys fail: got %+v", got)
	}
}

func TestPlaceholders(t *testing.T) {
	for _, c := range []struct {
		pattern string
		isRun   bool
	}{
		{`{image: "mirror/*"}`, false},
		{`{(image): "!mirror/*", pull: Always}`, false},
		{`{<(image): "!mirror/*", pull: Always}`, false},
		{`{(image): "*", pull: Always}`, true},
		{`{image: "!*:latest", pull: Always}`, true},
	} {
		got := match(t, c.pattern, `{image: "${REGISTRY}/web:1"}`)
		if (got.NotRun == nil) != c.isRun || (got.Verdict == Fail) != c.isRun {
			t.Errorf("%s: got %+v", c.pattern, got)
		}
	}
}

func TestErrors(t *testing.T) {
	for pattern, want := range map[string]bool{
		`{list: [{(a): 1, b: 2}]}`:          false,
		`{^(absent): [{a: 1}], b: 2}`:       true,
		`{^(absent): [{a: 1}], X(list): x}`: false,
		`{=(absent): 1, b: 2}`:              false,
	} {
		if got := match(t, pattern, `{list: [{}, {a: 1}]}`); got.Verdict != Fail || got.IsError != want {
			t.Errorf("%s: got %+v", pattern, got)
		}
	}
}

func TestReferenceToNothing(t *testing.T) {
	if _, err := Compile(parse(t, `{a: "$(./../b)"}`)); err == nil || !strings.Contains(err.Error(), "$(./../b)") {
		t.Errorf("got %v", err)
	}
}

func TestLongMatchIsGivenUp(t *testing.T) {
	long := strings.Repeat("a", 1<<16)
	compiled, _ := Compile("*" + long + "b")
	if got := compiled.Match(long + long); got.NotRun == nil || got.Verdict != Skip {
		t.Errorf("got %+v", got)
	}
}

func TestWildcard(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"", "", true},
		{"", "a", false},
		{"**", "", true},
		{"?", "", false},
		{"*ab", "aab", true},
		{"a*b*c", "a/b/b/c", true},
		{"a*b", "abc", false},
		{"[a]", "a", false},
		{strings.Repeat("*a", 50) + "b", strings.Repeat("a", 200), false},
	} {
		if got := Wildcard(c.pattern, c.text); got != c.want {
			t.Errorf("Wildcard(%q, %q) = %v", c.pattern, c.text, got)
		}
	}
}
