package settle

import (
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

func messagesOf(entries []*entry) (messages []string) {
	for _, e := range entries {
		messages = append(messages, e.Message())
	}
	return messages
}

func TestOnePerKind(t *testing.T) {
	ofObject := func(message string) *entry { return &entry{Finding: finding.New(rules["poor"], "%s", message)} }
	ofKind := func(message string) *entry { return &entry{Finding: ofObject(message).AboutWholeKind()} }
	entries := []*entry{ofKind("a"), ofObject("a"), ofKind("b"), ofKind("a"), ofObject("a"), ofKind("a")}
	want := []string{"a (here and in 2 more)", "a", "b", "a"}
	if got := messagesOf(onePerKind(entries)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnePerNameOrVersion(t *testing.T) {
	const invalid = `Invalid value: "1+a": no label`
	longName := finding.Variant{ReleaseName: "long"}
	for _, c := range []struct {
		name           string
		variant        finding.Variant
		messages, want []string
	}{
		{"many of one name", longName, []string{"a", "b", "c", "d"}, []string{"a (and 3 more of the same cause)"}},
		{"few of one name", longName, []string{"a", "b", "c"}, []string{"a", "b", "c"}},
		{
			"different limits", longName,
			[]string{"more than 63", "more than 63", "more than 52", "more than 52"},
			[]string{"more than 63", "more than 63", "more than 52", "more than 52"},
		},
		{
			"few with the same value", finding.Variant{ChartVersion: "1+a"},
			[]string{invalid, "other", invalid},
			[]string{invalid + " (and 1 more of the same cause)", "other"},
		},
		{"only values changed", finding.Variant{}, []string{"a", "b", "c", "d"}, []string{"a", "b", "c", "d"}},
	} {
		var entries []*entry
		for _, message := range c.messages {
			entries = append(entries, &entry{Finding: finding.New(rules["wrong"], "%s", message), variant: &c.variant})
		}
		if got := messagesOf(onePerNameOrVersion(entries)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLongValuesAreShortened(t *testing.T) {
	full := strings.Repeat("é", maxValueLength)
	for message, want := range map[string]string{
		`Invalid value: "` + full + `": no`:  `Invalid value: "` + full + `": no`,
		`Invalid value: "` + full + `x": no`: `Invalid value: "` + full + `"...: no`,
		`the name "` + full + `x" is taken`:  `the name "` + full + `x" is taken`,
	} {
		if got := shortened(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
