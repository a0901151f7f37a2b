package secret

import (
	"maps"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func documentsOf(text string) []*yamltext.Document {
	return yamltext.NewText("", []byte(text)).Documents()
}

func treeOf(text string) *yamltext.Tree { return documentsOf(text)[0].Parse() }

func TestIs(t *testing.T) {
	const custom = "{apiVersion: vault.example.com/v1, kind: Secret, metadata: {name: a}, "
	for text, want := range map[string]bool{
		"{apiVersion: v1, kind: Secret, metadata: {name: a}}":                     true,
		"{apiVersion: v1, kind: Secret, metadata: {name: a}, spec: {a: b}}":       true,
		"{apiVersion: core/v1, kind: Secret, metadata: {name: a}, spec: {a: b}}":  true,
		"{apiVersion: v1, kind: Secrte, data: {a: b}}":                            true,
		"{apiVersion: v1, kind: Service, metadata: {name: a}, data: {a: {b: c}}}": true,
		"{apiVersion: v1, kind: Opaque, name: a, data: {a: b}}":                   true,
		"{apiVersion: v1, kind: Secret, name: a, data: {data: {a: b}}}":           true,
		"{apiVersion: v1, kind: Opaque, name: a, data: {data: {a: b}}}":           true,
		"{kind: ConfigMap, stringData: {a: b}}":                                   true,
		custom + "data: {a: b}}":                                                  true,
		custom + "spec: {}, dat: {a: b}}":                                         true,
		custom + "spec: {forProvider: {secretString: b}}}":                        true,
		custom + "spec: {data: {a: b}}}":                                          true,

		custom + "spec: {forProvider: {region: a, valueSecretRef: {name: a}}}}":    false,
		"{apiVersion: v1, kind: ConfigMap, data: {a: b}}":                          false,
		"{apiVersion: v1, kind: ResourceQuota, name: a, data: {spec: {hard: {}}}}": false,
		"{kind: Secret, name: a}": false,
	} {
		if got := Is(treeOf(text).Root); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestMayHaveSwallowedSecret(t *testing.T) {
	for text, want := range map[string]bool{
		"apiVersion: v1\nkind: Secret\ndata: {a: b}\napiVersion: v1\nkind: Pod\n":       true,
		"kind: Secret\ndata: {a: b}\nkind: Pod\n":                                       true,
		"apiVersion: v1\nkind: ConfigMap\ndata: {a: b}\napiVersion: v1\nkind: Pod\n":    false,
		"apiVersion: v1\nkind: Pod\nvolume: {kind: Secret}\nspec: {a: b}\nspec: {a: c}": false,
	} {
		if got := MayHaveSwallowedSecret(treeOf(text)); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestHider(t *testing.T) {
	set := NewSet([]string{"prod", "quince4pips"})
	set.Exempt(func() Fields {
		return Fields{{"name", "products"}: true, {"", "prod"}: true, {"a", "quince4pips"}: true}
	})
	for text, want := range map[string]string{
		"{name: products, app: products}":             `{"name":"products","app":"***ucts"}`,
		"{name: [products], prod: prod}":              `{"name":["products"],"prod":"***"}`,
		"{a: quince4pips}":                            `{"a":"***"}`,
		"{password: &a pip, b: *a, c: &c fig, d: *c}": `{"password":"***","b":"***","c":"fig","d":"fig"}`,
		"{target: {name: a}, patch: 'path: /data/a'}": `{"target":{"name":"a"},"patch":"***"}`,

		"{target: {kind: ConfigMap}, patch: 'path: /data/a'}": `{"target":{"kind":"ConfigMap"},` +
			`"patch":"path: /data/a"}`,
		"{a: {auth: bWU6cGlw}, b: {auth: none}, c: {auth: {}}}": `{"a":{"auth":"***"},"b":{"auth":"none"},` +
			`"c":{"auth":{}}}`,
	} {
		tree := treeOf(text)
		shown := NewHider(Masker{set}, Tree{Root: tree.Root, Document: tree}).Masked(tree.Root)
		if got := string(yamlnode.AppendJSON(nil, shown)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestUntouched(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: products}\n"
	input := "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: prod}}\n---\n" +
		head + "data: {a: none, b: prod, c: prod}\nmore: {c: none}\n"
	output := head + "data: {a: prod, b: prod, c: prod}\nmore: {c: prod}\n"
	got := NewSet([]string{"prod"}).Untouched(documentsOf(input), documentsOf(output))
	want := Fields{{"name", "products"}: true, {"a", "prod"}: false, {"b", "prod"}: true, {"c", "prod"}: false}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
