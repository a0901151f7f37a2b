package secret

import "testing"

func TestSetMasks(t *testing.T) {
	set := NewSet([]string{"quince", "quince-pip", "pipkin", "one line\n  another\n", `a"bc`, "xy", ""})
	for text, want := range map[string]string{
		"":                    "",
		"a quince, a medlar":  "a ***, a medlar",
		"quince-pip!":         "***!",
		"(quince-pipkin)":     "(***)",
		"    another":         "    ***",
		`bad value "a\"bc"`:   `bad value "***"`,
		"xy":                  "***",
		"xylophone and quinc": "xylophone and quinc",
	} {
		if got := set.Mask(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
