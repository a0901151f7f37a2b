package mention

import (
	"fmt"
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
