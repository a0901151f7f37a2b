package apiserver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/openapi"
	"github.com/slipway-krm/slipway/schemas"
)

func TestAKnownSpecChangesNoVerdictOnACRD(t *testing.T) {
	done := must(Emulate(schemas.Latest()))
	defer done()
	catalog := must(openapi.NewCatalog(""))
	admission := &Admission{}
	judge := func(server *Server, metadata, version string) (said string, isShort bool) {
		crd := readObject(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
			metadata: {` + metadata + `},
			spec: {group: example.com, scope: Cluster, names: {kind: Oven, plural: ovens},
			versions: [{name: v1, served: true, storage: true, ` + version + `}]}}`)
		kind := crd.GroupVersionKind
		v := server.Judge(Request{Kind: kind, Type: catalog.Lookup(kind), Object: crd.Node, Admission: admission})
		_, isShort = v.write.endpoint.strategy.(acceptedSpec)
		return fmt.Sprint(len(v.Faults), v.Errors, v.Conditional, v.RefusedIn, v.Warnings), isShort
	}
	withField := func(field string) string {
		return "schema: {openAPIV3Schema: {type: object, properties: {heat: {" + field + "}}}}"
	}
	described := func(size int) string { return withField("type: string, description: " + strings.Repeat("a", size)) }
	const name = "name: ovens.example.com"
	for what, c := range map[string]struct {
		version  string
		isShared bool
	}{
		"a plain schema":       {withField("type: string"), true},
		"a warning":            {withField("type: string, format: odd"), true},
		"a selectable field":   {withField("type: string") + ", selectableFields: [{jsonPath: .heat}]", true},
		"too large to record":  {described(maxAnnotations), true},
		"an error":             {withField("type: odd"), false},
		"a fault":              {withField("type: string, odd: 1"), false},
		"too large to store":   {described(maxStored), false},
		"nearly that, at most": {described(maxStored - 400), false},
	} {
		warm := new(Server)
		judge(warm, name, c.version)
		for _, metadata := range []string{
			name + ", labels: {a: b}, annotations: {a: " + strings.Repeat("b", 1000) + "}",
			name + ", labels: {a: -}",
			name + ", odd: 1",
			"name: other",
		} {
			want, _ := judge(new(Server), metadata, c.version)
			got, isShort := judge(warm, metadata, c.version)
			if got != want {
				t.Errorf("%s with %.60s: got %s, want %s", what, metadata, got, want)
			}
			if strings.Contains(metadata, "annotations") && isShort != c.isShared {
				t.Errorf("%s: judged without its schema: %t", what, isShort)
			}
		}
	}

	// Neither the schema nor the metadata is too large alone.
	warm := new(Server)
	judge(warm, name, described(20_000))
	longUID := strings.Repeat("b", maxStored-10_000)
	owner := ", ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: " + longUID + "}]"
	if said, _ := judge(warm, name+owner, described(20_000)); !strings.Contains(said, "bytes as stored") {
		t.Errorf("the size was not reported: %s", said)
	}

	// A policy's parameters are stored without admission, and must be whole.
	admission = nil
	judge(warm, name, withField("type: string"))
	if _, isShort := judge(warm, name, withField("type: string")); isShort {
		t.Error("a CRD was stored without its schema")
	}
}
