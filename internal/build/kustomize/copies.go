package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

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

func (l *layer) copiesFromSecret() bool {
	return slices.ContainsFunc(l.Vars, func(v types.Var) bool { return v.ObjRef.Kind == "Secret" }) ||
		slices.ContainsFunc(l.replacements(), func(r types.Replacement) bool {
			return (r.Source.Kind == "Secret" || r.Source.Kind == "") && isInData(r.Source.FieldPath)
		})
}

func isInData(fieldPath string) bool {
	fieldPath = strings.TrimPrefix(fieldPath, ".")
	return strings.HasPrefix(fieldPath, "data") || strings.HasPrefix(fieldPath, "stringData")
}
