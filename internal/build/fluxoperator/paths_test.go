package fluxoperator

import (
	"strings"
	"testing"
)

func TestPathPatterns(t *testing.T) {
	for template, want := range map[string]string{
		"spec:\n  path: ./apps/web # fixed\n":            "/apps/web",
		`  path: "../<< inputs.app | lower >>/${STAGE}"`: "/*/*",
		"  subpath: web": "",
	} {
		if got := strings.Join(pathPatterns(template), " "); got != want {
			t.Errorf("%q gives %q, want %q", template, got, want)
		}
	}
}
