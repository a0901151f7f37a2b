package fn

import "testing"

func TestRebasePattern(t *testing.T) {
	for _, c := range []struct{ pattern, base, want string }{
		{"vendor/**", "env", "env/vendor/**"},
		{"!vendor/ours", "env", "!env/vendor/ours"},
		{"/top.yaml", "env", "env/top.yaml"},
		{"*.draft.yaml", "env", "*.draft.yaml"},
		{"vendor/", "env", "vendor/"},
		{"/top.yaml", "./", "/top.yaml"},
	} {
		if got := rebasePattern(c.pattern, c.base); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.pattern, c.base, got, c.want)
		}
	}
}
