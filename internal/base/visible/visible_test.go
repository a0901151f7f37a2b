package visible

import "testing"

func TestEscaping(t *testing.T) {
	for _, c := range []struct {
		name       string
		escape     func(string) string
		text, want string
	}{
		{"ordinary text stays", Text, `größe "日本" \n`, `größe "日本" \n`},
		{"a tab becomes a space", Text, "a\tb", "a b"},
		{"line breaks", Text, "a\r\nb\u0085c\u2028", `a\r\nb\u0085c\u2028`},
		{"a terminal's escape sequence", Text, "\x1b[2J", `\x1b[2J`},
		{"a change of direction", Text, "a\u202eb", `a\u202eb`},
		{"JSON keeps its layout", JSON, "{\n\t\"é\": 1\n}", "{\n\t\"é\": 1\n}"},
		{"what a JSON encoder leaves", JSON, "\"\x7f\u009b\u202e\"", `"\u007f\u009b\u202e"`},
		{"a workflow command", Line, "::error::a", `\x3a:error::a`},
		{"an indented workflow command", Line, "  ::stop-commands::a", `  \x3a:stop-commands::a`},
		{"colons within a line", Line, "host: ::1", "host: ::1"},
	} {
		if got := c.escape(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
