package ignore

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// In these texts IGNORE is an ignore comment, and want lists the lines that it exempts.
var reaches = map[string]struct {
	text string
	want []int
}{
	"its own line":               {"a: IGNORE\n  b: 1\nc: 2", []int{1}},
	"the next field":             {"a: 1\nIGNORE\n\n# why\nb:\n  c: 1\n\n  d: 2\n\ne: 3", []int{5, 6, 7, 8}},
	"the first field alone":      {"IGNORE\napiVersion: v1\nkind: Pod", []int{2}},
	"a list as deep as its key":  {"IGNORE\na:\n- 1\n- b: 2\nc: 3", []int{2, 3, 4}},
	"one item":                   {"a:\nIGNORE\n- b: 1\n  c: 2\n- d: 3", []int{3, 4}},
	"one field of an item":       {"- a: 1\n  IGNORE\n  b: 2\n  c: 3\n- d: 4", []int{3}},
	"no further than a document": {"a: 1\nIGNORE\n---\nb: 2", nil},
	"a whole block":              {"IGNORE\na: |\n  x\n\n  y\nb: 1", []int{2, 3, 4, 5}},
	"after a block":              {"a: |\n  x\nIGNORE\nb: 1", []int{4}},
	"not out of a block":         {"a: |\n  x\n  IGNORE\nb: 1", nil},
	"within a block":             {"- patch: |-\n    a: 1 IGNORE\n    b: 2\n  c: 3", []int{2}},
	"not in quotes":              {"a: \"x\\\" IGNORE\"\nb: ['y'' IGNORE']\nc: &c 'z IGNORE'", nil},
	"not in quotes of two lines": {"a: 'x\n  IGNORE\n  y'\nb: 1", nil},
	"not in JSON":                {`{"a":"x IGNORE"}`, nil},
	"not within a word":          {"a: xIGNORE", nil},
	"after an apostrophe":        {"a: it's, 'tis IGNORE", []int{1}},
	"after another comment":      {"a: 1 # old IGNORE", []int{1}},
	"not on a line taken out":    {"# a: 1 IGNORE\nb: 2", nil},
	"with CRLF":                  {"IGNORE\r\na:\r\n  b: 1\r\nc: 2 IGNORE\r\nd: 3\r\n", []int{2, 3, 4}},
	"after an action":            {"a: {{ .x | default \"#\" }} IGNORE\nb: \"{{ or .x \"y\" }}\" IGNORE", []int{1, 2}},
	"across actions": {
		"  IGNORE\n{{- if .x }}\n  a:\n{{- with .y }}\n{{ toYaml . | indent 4 }}\n{{- end }}\n  b: 1",
		[]int{3, 4, 5},
	},
	"not in a template's remark": {"{{/*\nIGNORE\n*/}}\na: 1", nil},
}

func TestReach(t *testing.T) {
	for name, c := range reaches {
		text := strings.ReplaceAll(c.text, "IGNORE", "# slipway:ignore a/b")
		index := NewIndex(Find([]byte(text)))
		var got []int
		for line := range strings.Count(text, "\n") + 3 {
			if index.Exempts(line, func(pattern string) bool { return pattern == "a/b" }) {
				got = append(got, line)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: lines %v are exempt, want %v", name, got, c.want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for comment, want := range map[string]string{
		"#slipway:ignore a/b":                       "[a/b]",
		"# slipway:ignore a/b,c/* , typo":           "[a/b c/* typo]",
		"# slipway:ignore a/b c/d":                  "[a/b c/d]",
		"# slipway:ignore a/b -- made by hand, e/f": "[a/b]",
		"# slipway:ignore a/b https://example.com":  "[a/b]",
		"# slipway:ignore: a/b # why":               "[a/b]",
		"# slipway:ignore":                          "[]",
	} {
		found := Find([]byte("key: 1 " + comment))
		if len(found) != 1 || fmt.Sprint(found[0].Patterns) != want {
			t.Errorf("%q gives %+v, want %s", comment, found, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, c := range reaches {
		f.Add(strings.ReplaceAll(c.text, "IGNORE", "# slipway:ignore a/b"))
	}
	f.Add("\r#slipway:ignore")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		lines := strings.Split(text, "\n")
		for _, c := range Find([]byte(text)) {
			comment := text[c.From:c.To]
			isComment := comment[0] == '#' && strings.Contains(comment, Marker) && !strings.Contains(comment, "\n")
			if c.From < end || !isComment {
				t.Fatalf("%+v is no comment, or is out of order", c)
			}
			end = c.To
			if c.Exempts == (Lines{}) {
				continue
			}
			own := 1 + strings.Count(text[:c.From], "\n")
			first, last := c.Exempts.First, c.Exempts.Last
			if first < own || last < first || first == own && last != own {
				t.Fatalf("the comment on line %d exempts %v", own, c.Exempts)
			}
			if slices.Contains(lines[own-1:c.Exempts.Last], "---") {
				t.Fatalf("the comment on line %d reaches into another document", own)
			}
		}
	})
}
