package argocd

import (
	"encoding/json"
	"reflect"
	"testing"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// applicationType has one field of each sort that Argo CD's type has.
type applicationType struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Helm     *struct {
		ValueFiles   []string              `json:"valueFiles"`
		ValuesObject *runtime.RawExtension `json:"valuesObject"`
	} `json:"helm"`
}

// applicationset/controllers/template/patch.go: applyTemplatePatch. The library that it calls is the oracle.
func TestPatcherAgreesWithStrategicMergePatch(t *testing.T) {
	parts := []string{
		"{}",
		"{metadata: {labels: {a: b}, finalizers: [a, b]}}",
		"{metadata: {labels: {c: d}, finalizers: [c]}}",
		"{helm: {valueFiles: [a]}}",
		"{helm: {valueFiles: [b], valuesObject: {a: 1, b: {c: 1}}}}",
		"{helm: {valuesObject: {a: {c: 1}, b: [1]}}}",
		"{helm: {valuesObject: {b: [2]}}}",
	}
	patches := append([]string{
		"{helm: null, metadata: {labels: {a: null}}}",
		"{helm: {valueFiles: [], valuesObject: {a: null, d: {e: null, f: [null, {g: null}]}}}}",
		"{helm: {valuesObject: {$patch: replace, b: {d: null}}}}",
		"{helm: {$patch: delete}}",
	}, parts...)
	parse := func(text string) *yaml.Node { return gitops.FirstTreeIn(text).Root }
	decode := func(text []byte) (value any) {
		if err := json.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		return value
	}
	for _, original := range parts {
		for _, patch := range patches {
			a, b := parse(original), parse(patch)
			originalJSON, patchJSON := yamlnode.AppendJSON(nil, a), yamlnode.AppendJSON(nil, b)
			want, err := strategicpatch.StrategicMergePatch(originalJSON, patchJSON, applicationType{})
			p := patcher{NodeBuilder: fill.NewNodeBuilder(nil, gitops.Object{})}
			got := yamlnode.AppendJSON(nil, p.patch("", a, b))
			if (p.conflict != nil) != (err != nil) || err == nil && !reflect.DeepEqual(decode(got), decode(want)) {
				t.Errorf("%s with %s: got %s and the conflict %q, want %s and %v",
					original, patch, got, p.conflictKey, want, err)
			}
		}
	}
}
