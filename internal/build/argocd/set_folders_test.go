package argocd

import (
	"testing"
)

func TestPatternFor(t *testing.T) {
	for folder, want := range map[string]string{
		"./apps/[a]": "/apps/[a]",
		"../../etc":  "/etc",
		"apps/v" + unknown("any", "metadata.labels.example.com/ring"): "/apps/v*",
		"apps/{{ .branch }}/k8s":            "/apps/*/k8s",
		"apps/{{ if .a }}b/c{{ end }}/rest": "/apps/*",
	} {
		if got := patternFor(folder); got != want {
			t.Errorf("%q gives %q, want %q", folder, got, want)
		}
	}
}
