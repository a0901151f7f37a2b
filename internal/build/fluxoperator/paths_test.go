package fluxoperator

import (
	"path/filepath"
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

// FuzzPathPatterns checks that every pattern stays below the top folder.
func FuzzPathPatterns(f *testing.F) {
	f.Add("spec:\n  path: '../<< inputs.app >>/${STAGE}' # a\n  path: /a/./b/")
	f.Fuzz(func(t *testing.T, template string) {
		for _, pattern := range pathPatterns(template) {
			below, isRooted := strings.CutPrefix(pattern, "/")
			if !isRooted || below != "" && !filepath.IsLocal(below) {
				t.Errorf("%q gives %q", template, pattern)
			}
		}
	})
}
