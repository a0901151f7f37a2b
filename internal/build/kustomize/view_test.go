package kustomize

import (
	"os"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func TestALinkedKustomizationGetsTheAdditions(t *testing.T) {
	input := tree{"app/shared.txt": "resources: [a.yaml]"}.input(t)
	if err := os.Symlink("shared.txt", "app/kustomization.yaml"); err != nil {
		t.Skip(err)
	}
	built, err := Build(input, Request{
		Folder: "app",
		Added:  yamlnode.FromValue(map[string]any{"namespace": "shop"}),
		Locate: func([]yamlnode.Step) finding.Location { return finding.Location{File: "request"} },
	})
	if objects := built.Objects(); err != nil || len(objects) != 1 || objects[0].Namespace() != "shop" {
		t.Errorf("got %v, %v (%v)", objects, built.Findings, err)
	}
}

func TestAGeneratorGetsAllOfAFileThatIsABrokenResourceElsewhere(t *testing.T) {
	const text = "not: an object\n"
	p := projectOf(tree{
		"app/kustomization.yaml":       "resources: [inner/b.yaml]",
		"app/inner/kustomization.yaml": "configMapGenerator: [{name: b, files: [b.yaml]}]",
		"app/inner/b.yaml":             text,
	}.input(t))
	var values []string
	for _, root := range p.roots {
		for _, o := range p.buildOf(root).result.Objects() {
			values = append(values, yamlnode.TextAt(o.Node, "data", "b.yaml"))
		}
	}
	if len(values) != 1 || values[0] != text {
		t.Errorf("got %q", values)
	}
}
