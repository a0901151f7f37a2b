package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

const patchOfSettings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n"

func TestAliasesOfAllPatchesCountTogether(t *testing.T) {
	aliases := "  a: &a " + strings.Repeat("x", 5000) + "\n  b: [" + strings.Repeat("*a, ", 200) + "]\n"
	patch := types.Patch{Patch: patchOfSettings + aliases}
	_, err := New(Config{Patches: slices.Repeat([]types.Patch{patch}, 20)}, nil)
	if err == nil || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestPatchesCannotTakeAnObjectOverTheLimit(t *testing.T) {
	var config Config
	for i := range 2 {
		patch := fmt.Sprintf("%s  part%d: %s\n", patchOfSettings, i, strings.Repeat("x", 9<<20))
		config.Patches = append(config.Patches, types.Patch{Patch: patch})
	}
	renderer, err := New(config, nil)
	if err == nil {
		_, err = renderer.Filter([]*kyaml.RNode{kyaml.MustParse(patchOfSettings + "  a: b\n")})
	}
	if err == nil || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("got %v", err)
	}
}
