package flux

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/bootstrap"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// mayGetByPatch reports whether a parent that Slipway does not see may patch a field into a Kustomization.
// That is so if no deployer leads to the Kustomization, and some patch in the checkout mentions the field.
// The real parent may lie outside the given folder, or be made by a chart that is not available.
func mayGetByPatch(cluster *gitops.Cluster, o gitops.Object, field string) bool {
	if o.Unit.Deployer != nil {
		return false
	}
	type patchWith string
	found, _ := load.Once(cluster.Input, patchWith(field), func() (bool, error) {
		for _, text := range bootstrap.SmallFiles(cluster.Input) {
			if hasPatchWith(text, field) {
				return true, nil
			}
		}
		return false, nil
	})
	return found
}

func hasPatchWith(text []byte, field string) (found bool) {
	if !bytes.Contains(text, []byte(field)) || !bytes.Contains(text, []byte("patch")) {
		return false
	}
	for _, document := range yamltext.NewText("", text).Documents() {
		yamlnode.Walk(document.Parse().Root, func(key string, n *yaml.Node) bool {
			found = found || key == "patch" && strings.Contains(n.Value, field)
			return !found
		})
	}
	return found
}
