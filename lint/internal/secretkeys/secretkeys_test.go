package secretkeys

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

func nodeOf(t *testing.T, text string) *yaml.Node {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document.Content[0]
}

func nothing(schema.GroupKind, string) *yaml.Node { return nil }

func TestReads(t *testing.T) {
	for template, want := range map[string]string{
		`{{ .a }}{{ .b | upper }}{{ .a }}`:                       "a b",
		`{{ printf "%s" (.a | fromJson).inner }}`:                "a",
		`{{ .a | default "x" }}`:                                 "a",
		`{{ index . "a.b" }}`:                                    "a.b",
		`{{ index . "a" | default "x" }}`:                        "",
		`{{ if index . "a" }}{{ .a }}{{ end }}`:                  "",
		`{{ if .a }}{{ .b }}{{ else }}{{ .c }}{{ end }}`:         "a b c",
		`{{ with .a | fromJson }}{{ .inner }}{{ $.b }}{{ end }}`: "a b",
		`{{ range $k, $v := . }}{{ $v.x }}{{ .y }}{{ end }}`:     "",
		`{{ define "t" }}{{ .inner }}{{ end }}`:                  "",
		`{{ "{{ .quoted }}" }}{{/* .comment */}}`:                "",
		``: "",
	} {
		reads, err := Reads(template)
		var keys []string
		for _, read := range reads {
			keys = append(keys, template[read.At:][:len(read.Key)])
		}
		if got := strings.Join(keys, " "); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", template, got, err, want)
		}
	}
}

func TestFetched(t *testing.T) {
	const uuid = "sourceRef: {generatorRef: {kind: UUID}}"
	for source, want := range map[string]string{
		`extract: {}`: "*",
		`rewrite: [regexp: {source: "(.*)", target: "db_$1"}]`:                                        "db_*",
		`rewrite: [regexp: {source: "^(?P<key>.+)$", target: "${key}_db"}]`:                           "*_db",
		`rewrite: [regexp: {source: "(.*)", target: "${APP}_$1"}]`:                                    "*",
		`rewrite: [regexp: {source: "(.*)", target: "db_$${1}"}]`:                                     "*",
		`rewrite: [regexp: {source: "db/(.*)", target: "db_$1"}]`:                                     "*",
		`rewrite: [regexp: {source: "-", target: "_"}, regexp: {source: "^", target: "db_"}]`:         "db_*",
		`rewrite: [regexp: {source: "^", target: "db_"}, transform: {template: "{{ upper .value}}"}]`: "*",
		`sourceRef: {generatorRef: {kind: Password, name: unseen}}`:                                   "*",
		`rewrite: [transform: {template: "db_{{ .value | lower }}"}]`:                                 "db_*",
		uuid: "uuid",
		uuid + `, rewrite: [regexp: {source: uu, target: own_}]`: "own_id",
	} {
		if got := strings.Join(Fetched(nodeOf(t, "dataFrom: [{"+source+"}]"), nothing), " "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestWrittenFor(t *testing.T) {
	const (
		external = "apiVersion: external-secrets.io/v1\nkind: ExternalSecret\n" +
			"spec:\n data: [secretKey: a]\n target:\n  template: "
		certificate = "apiVersion: cert-manager.io/v1\nkind: Certificate\nspec: "
		sealed      = "apiVersion: bitnami.com/v1alpha1\nkind: SealedSecret\nspec: "
	)
	for _, test := range []struct{ object, want string }{
		{external + `{type: Opaque}`, "a"},
		{external + `{data: {b: x}}`, "b"},
		{external + `{data: {b: x}, mergePolicy: Merge}`, "b a"},
		{external + `{data: {"${KEY}": x}}`, "*"},
		{external + `{templateFrom: [secret: {items: [key: c]}]}`, "c"},
		{external + `{templateFrom: [configMap: {items: [{key: c, templateAs: KeysAndValues}]}]}`, "*"},
		{external + `{templateFrom: [literal: x]}`, "*"},
		{external + `{data: {b: x}, templateFrom: [{literal: x, target: Labels}]}`, "b"},
		{
			certificate + `{keystores: {jks: {create: false}}, additionalOutputFormats: [type: DER]}`,
			"tls.crt tls.key ca.crt key.der",
		},
		{certificate + `{keystores: {pkcs12: {create: true}}}`, "tls.crt tls.key ca.crt keystore.p12 truststore.p12"},
		{sealed + `{}`, "*"},
		{sealed + `{encryptedData: {a: x}, template: {data: {b: x}}}`, "a b"},
	} {
		written := WrittenFor(manifest.NewDetached(nodeOf(t, test.object), nil), nothing)
		if got := strings.Join(written.Keys, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.object, got, test.want)
		}
	}
}

// A finding underlines a key by its offset, so each must be written there, and be listed once.
func FuzzReads(f *testing.F) {
	f.Add(`{{ .a.b | upper }}{{ index . "a-b" }}{{ .a }}`)
	f.Add(`{{ range $k, $v := .list }}{{ $.c }}{{ else }}{{ .d }}{{ end }}`)
	f.Add(`{{ define "x" }}{{ .a }}{{ end }}{{ index $ "\x61" }}`)
	f.Fuzz(func(t *testing.T, template string) {
		reads, _ := Reads(template)
		isListed := map[string]bool{}
		for _, read := range reads {
			if !strings.HasPrefix(template[read.At:], read.Key) || isListed[read.Key] {
				t.Errorf("%q is not at offset %d, or is listed twice", read.Key, read.At)
			}
			isListed[read.Key] = true
		}
	})
}
