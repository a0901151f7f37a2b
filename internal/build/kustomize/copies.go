package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// copiedSecrets has the values that replacements and vars may have copied from the build's Secrets into other objects.
func (b *build) copiedSecrets() (values []string) {
	if !slices.ContainsFunc(b.layers, (*layer).copiesFromSecret) {
		return nil
	}
	// A Secret that is only local configuration is not in the result.
	for _, o := range append(b.result.Objects(), flatMap(b.resources(), (*file).objects)...) {
		if o.Is("", "Secret") {
			values = append(values, yamlnode.Texts(o.Get("data"))...)
			values = append(values, yamlnode.Texts(o.Get("stringData"))...)
		}
	}
	return values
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
