package mention

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestPathsInText(t *testing.T) {
	for text, want := range map[string]string{
		`kubectl apply -k "$TOP/apps/web/dev"`:          "[[apps web dev]]",
		"kustomize build overlays/{{ .STAGE }} | tee a": "[[overlays *]]",
		"See [this](../apps/web/kustomization.yaml).":   "[[apps web]]",
		"DIR=./overlays/$(STAGE)-eu/web":                "[[overlays * web]]",
		"resources: [../base, web]":                     "[]",
	} {
		if got := fmt.Sprint(pathsIn(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// FuzzPathsIn checks what indexPaths relies on, and that a path is found again in its own text.
func FuzzPathsIn(f *testing.F) {
	f.Add(`kubectl apply -k "$TOP/apps/web/dev"`)
	f.Add("DIR=./overlays/$(STAGE)-eu/*/kustomization.yaml\n../a/{{ .b }}/<c>.")
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range pathsIn(text) {
			if len(p) < 2 || p[0] == "*" || p[0] == ".." || slices.Contains(p, "") || slices.Contains(p, ".") {
				t.Fatalf("%q has the path %q", text, p)
			}
			written := strings.Join(p, "/") + "/"
			if strings.ContainsAny(written, "*${<") {
				continue
			}
			if again := pathsIn(written); len(again) != 1 || !slices.Equal(again[0], p) {
				t.Fatalf("%q has the path %q, which reads as %q", text, p, again)
			}
		}
	})
}
