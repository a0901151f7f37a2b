package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// copySearches find the values that replacements and vars may have copied from the build's Secrets into other objects.
func (b *build) copySearches() []unit.CopySearch {
	if !slices.ContainsFunc(b.layers, (*layer).copiesFromSecret) {
		return nil
	}
	var input []*yamltext.Source
	for _, f := range b.resources() {
		input = append(input, f.content().source)
	}
	var values []string
	// A Secret that is only local configuration is not in the result.
	for _, o := range append(b.result.Objects(), flatMap(b.resources(), (*file).objects)...) {
		if o.Is("", "Secret") {
			values = append(values, yamlnode.Texts(o.Get("data"))...)
			values = append(values, yamlnode.Texts(o.Get("stringData"))...)
		}
	}
	output := b.result.Sources
	copies := secret.NewSet(withParts(values, flatMap(b.layers, (*layer).replacements)))
	copies.Exempt(func() secret.Fields {
		return copies.Untouched(manifest.NewBatch(input...).Documents, manifest.NewBatch(output...).Documents)
	})
	return []unit.CopySearch{func() *secret.Set { return copies }}
}

// withParts adds the parts that replacements with a delimiter may cut out of the values, and out of those parts.
func withParts(values []string, replacements []types.Replacement) []string {
	isListed := map[string]bool{}
	for i := 0; i < len(values); i++ {
		for _, r := range replacements {
			for _, part := range partsOf(values[i], r) {
				if !isListed[part] {
					isListed[part] = true
					values = append(values, part)
				}
			}
		}
	}
	return values
}

// partsOf returns the parts that one replacement may cut out of a value.
func partsOf(value string, r types.Replacement) []string {
	options := r.Source.Options
	if !hasDelimiter(options) {
		return nil
	}
	parts := strings.Split(value, options.Delimiter)
	switch {
	case r.Source.Kind != "Secret": // its source may have a copy of the value after any other text
		return parts
	case 0 <= options.Index && options.Index < len(parts):
		return parts[options.Index : options.Index+1]
	}
	return nil
}

func (l *layer) copiesFromSecret() bool {
	return slices.ContainsFunc(l.Vars, func(v types.Var) bool { return v.ObjRef.Kind == "Secret" }) ||
		slices.ContainsFunc(l.replacements(), mayReadSecret)
}

func mayReadSecret(r types.Replacement) bool {
	return (r.Source.Kind == "Secret" || r.Source.Kind == "") && isInData(r.Source.FieldPath)
}

func isInData(fieldPath string) bool {
	fieldPath = strings.TrimPrefix(fieldPath, ".")
	return strings.HasPrefix(fieldPath, "data") || strings.HasPrefix(fieldPath, "stringData")
}
