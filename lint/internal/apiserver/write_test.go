package apiserver

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
	"github.com/slipway-krm/slipway/schemas"
)

// The steps repeat a part of rest.BeforeCreate and rest.BeforeUpdate. This test notices when upstream changes it.
func TestStepsStoreWhatUpstreamStores(t *testing.T) {
	const spec = `spec: {selector: {matchLabels: {a: b}}, ` +
		`template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}`
	defer must(Emulate(schemas.Latest()))()
	kind := schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}
	e := newEndpoint(kind, must(openapi.NewCatalog(schemas.Latest().String())).Lookup(kind))
	decode := func(metadata string) runtime.Object {
		text := "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, " + metadata + "}, " +
			"status: {replicas: 1}, " + spec + "}"
		object, faults := e.decodeWithDefaults(readObject(text).Node)
		if len(faults) > 0 {
			t.Fatal(faults)
		}
		return object
	}
	for name, c := range map[string]struct{ object, old runtime.Object }{
		"create": {object: decode("generation: 9, uid: " + stubUID + ", creationTimestamp: '1970-01-01T00:00:01Z'")},
		"update": {
			object: decode("generation: 9, resourceVersion: '1'"),
			old: decode("namespace: shop, generation: 3, resourceVersion: '1', uid: a, " +
				"creationTimestamp: '2020-01-01T00:00:00Z', " +
				"deletionTimestamp: '2021-01-01T00:00:00Z', deletionGracePeriodSeconds: 5"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := c.object.DeepCopyObject()
			w := e.newWrite(Request{Namespace: "shop"}, c.object, c.old, &Verdict{})
			w.run()
			var err error
			if w.isUpdate() {
				err = rest.BeforeUpdate(e.strategy, w.ctx, want, c.old)
			} else {
				err = rest.BeforeCreate(e.strategy, w.ctx, want)
			}
			if err != nil || len(w.verdict.Errors) > 0 {
				t.Fatalf("upstream's error: %v; the steps' errors: %v", err, w.verdict.Errors)
			}
			if !yamlnode.Equal(e.toNode(w.object), e.toNode(want)) {
				t.Errorf("got %+v, want %+v", w.object, want)
			}
		})
	}
}
