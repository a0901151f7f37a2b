package show

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

func TestShownObject(t *testing.T) {
	catalog, err := openapi.NewCatalog("1.34")
	if err != nil {
		t.Fatal(err)
	}
	const head = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}`
	for name, c := range map[string]struct {
		copies     []string
		text, want string
	}{
		"a copy in a value and a name": {
			copies: []string{"quince"},
			text:   "{apiVersion: v1, kind: ConfigMap, metadata: {name: a-quince}, data: {a: a quince}}",
			want:   `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a-***"},"data":{"a":"a ***"}}`,
		},
		"a field that the schema declares": {
			copies: []string{"data"},
			text:   head + ", data: {data: a}}",
			want:   head + `,"data":{"***":"a"}}`,
		},
		"keys that masking makes equal": {
			copies: []string{"quince", "medlar"},
			text:   head + ", data: {quince: a, medlar: b}}",
			want:   head + `,"data":{"***":"a","***2":"b"}}`,
		},
		"a name that is only an alias's source": {
			text: "{apiVersion: v1, kind: ConfigMap, metadata: {name: &a a}, data: {password: *a}}",
			want: head + `,"data":{"password":"***"}}`,
		},
		"an item without its kind": {
			text: "{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}}]}",
			want: head + "}",
		},
	} {
		u := &unit.Unit{Built: unit.FromSource(yamltext.NewText("a.yaml", []byte(c.text)), nil)}
		u.Secret.CopySearches = []unit.CopySearch{func() *secret.Set { return secret.NewSet(c.copies) }}
		shown := newWriter(u, unit.NewSecrets([]*unit.Unit{u}), catalog).shown(u.Objects()[0])
		if got := string(yamlnode.AppendJSON(nil, shown)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
