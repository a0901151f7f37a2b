package kustomize

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// copiedSecrets has the values that replacements and vars may have copied from the build's Secrets into other objects.
func copiedSecrets(root *layer, built unit.Built) (values []string) {
	if !slices.ContainsFunc(root.all(), (*layer).copiesFromSecret) {
		return nil
	}
	secrets := built.Objects()
	for _, l := range root.all() { // a Secret that is only local configuration is not in the build
		for _, f := range l.resources {
			secrets = append(secrets, f.objects()...)
		}
	}
	for _, o := range secrets {
		if o.Is("", "Secret") {
			for _, field := range []string{"data", "stringData"} {
				for _, value := range yamlnode.Entries(o.Get(field)) {
					values = append(values, yamlnode.Text(value))
				}
			}
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

func (l *layer) copiesFromSecret() (copies bool) {
	for _, f := range slices.Concat([]*file{l.file}, l.settings) {
		for _, root := range f.roots() {
			yamlnode.Walk(root.Node, func(key string, n *yaml.Node) bool {
				kind, path := yamlnode.TextAt(n, "kind"), yamlnode.TextAt(n, "fieldPath")
				if key == "objref" && kind == "Secret" || key == "source" && (kind == "Secret" || kind == "") && isInData(path) {
					copies = true
				}
				return !copies
			})
		}
	}
	return copies
}

func isInData(fieldPath string) bool {
	fieldPath = strings.TrimPrefix(fieldPath, ".")
	return strings.HasPrefix(fieldPath, "data") || strings.HasPrefix(fieldPath, "stringData")
}
