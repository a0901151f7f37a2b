package apiserver

import (
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

func TestGatheringGivesUpstreamsErrorsInAnUpdate(t *testing.T) {
	const (
		short = `{"type": "string", "maxLength": 1}`
		item  = `{"type": "object", "required": ["absent"],
			"properties": {"name": ` + short + `, "text": ` + short + `}}`
		root = `{"type": "object", "properties": {
			"kind": ` + short + `,
			"keyed": {"type": "array", "maxItems": 1, "items": ` + item + `,
				"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
			"atomic": {"type": "array", "items": ` + item + `},
			"map": {"type": "object", "additionalProperties": ` + short + `,
				"allOf": [{"properties": {"a": ` + short + `}}]}}}`
	)
	schema := &spec.Schema{}
	if err := schema.UnmarshalJSON([]byte(root)); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() any { return []string{"a", "bb", "cc"}[random.IntN(3)] }
	items := func() any {
		both := []any{map[string]any{"name": "a", "text": text()}, map[string]any{"name": "bb", "text": text()}}
		return both[random.IntN(2):]
	}
	object := func() any {
		return map[string]any{
			"kind":   text(),
			"keyed":  items(),
			"atomic": items(),
			"map":    map[string]any{"a": text(), "b": text()},
		}
	}
	messages := func(result *validate.Result) (all []string) {
		for _, err := range result.Errors {
			all = append(all, err.Error())
		}
		return slices.Sorted(slices.Values(all))
	}
	upstream := validation.NewRatchetingSchemaValidator(schema, nil, "", strfmt.Default)
	for range 500 {
		value, old := object(), object()
		if random.IntN(10) == 0 {
			old = value
		}
		options := []validation.ValidationOption{validation.WithRatcheting(nil)}[:min(1, random.IntN(5))]
		got := messages(gatheringValidator{schema}.ValidateUpdate(value, old, options...))
		want := messages(upstream.ValidateUpdate(value, old, options...))
		if !slices.Equal(got, want) {
			t.Fatalf("from %v to %v:\ngot  %q\nwant %q", old, value, got, want)
		}
	}
}
