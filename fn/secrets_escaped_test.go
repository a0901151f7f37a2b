package fn

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	releaseOfShop = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: shop}
spec:
  interval: 1m
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
`
	secretOfShop = "apiVersion: v1\nkind: Secret\nmetadata: {name: shop, namespace: shop}\nstringData:\n"
)

// providers each give a chart the value db.KEY, in a way that makes it secret. VALUE is replaced by JSON.
var providers = []struct {
	key   string
	files map[string]string
}{
	{"word", map[string]string{"app/all.yaml": releaseOfShop + "  valuesFrom: [{kind: Secret, name: shop}]\n---\n" +
		secretOfShop + "  values.yaml: |\n    db: {KEY: VALUE}\n"}},
	{"word", map[string]string{"app/all.yaml": releaseOfShop + "  values: {db: {KEY: VALUE}}\n",
		"chart/templates/secret.yaml": secretOfShop + "  a: {{ .Values.db.KEY | quote }}\n"}},
	{"word", map[string]string{"chart/values.yaml": "db: {KEY: VALUE}\n",
		"chart/templates/secret.yaml": secretOfShop + "  a: {{ toJson .Values.db | quote }}\n"}},
	{"password", map[string]string{"chart/values.yaml": "db: {KEY: VALUE}\n"}},
	{"password", map[string]string{"app/all.yaml": releaseOfShop + "  values: {db: {KEY: VALUE}}\n"}},
}

// templates each write the expression TEXT into a plan or a message.
var templates = []string{
	"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: {{ TEXT | toJson }} }}\n",
	"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: |\n    {{- TEXT | nindent 4 }}\n",
	"apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports: [{port: 80}]\n  type: {{ TEXT | toJson }}\n",
	"{{ TEXT | fail }}\n",
}

func TestNoEscapingShowsASecret(t *testing.T) {
	starts := []string{
		"toJson .Values.db", "toRawJson .Values.db", "toPrettyJson .Values.db", "toYaml .Values.db",
		"toToml .Values.db", ".Values.db.KEY", "toJson .Values", "toYaml .Values",
	}
	functions := []string{"quote", "squote", "toJson", "toYaml", `printf "%q"`, "urlquery", "html", "js", "b64enc"}
	parts := []string{
		"&", "<", `"`, "'", `\`, "%41", "+", " ", "é", ": ", "\n", " many words that make a line fold over ",
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		provider := providers[random.IntN(len(providers))]
		template := templates[random.IntN(len(templates))]
		text := starts[random.IntN(len(starts))]
		for range random.IntN(3) {
			text += " | " + functions[random.IntN(len(functions))]
		}
		middle := ""
		for range random.IntN(5) {
			middle += parts[random.IntN(len(parts))]
		}
		tree := maps.Clone(provider.files)
		tree["chart/Chart.yaml"] = chartOfShop
		tree["chart/templates/a.yaml"] = strings.Replace(template, "TEXT", text, 1)
		stateWith := func(end string) string {
			value, _ := json.Marshal(marker + middle + marker + end)
			state := map[string]string{}
			for path, text := range tree {
				state[path] = strings.NewReplacer("KEY", provider.key, "VALUE", string(value)).Replace(text)
			}
			return writeTree(t, state)
		}
		output, _ := everyOutput(stateWith("1"), stateWith("2"))
		if shows(output, marker) || !strings.Contains(output, "***") {
			t.Errorf("%q, with %q in the value, gives:\n%.1500s", tree, middle, output)
		}
	}
}

var base64Word = regexp.MustCompile(`[A-Za-z0-9+/]{16,}`)

// shows reports whether some output contains a word, plainly or in base64.
func shows(output, word string) bool {
	if strings.Contains(output, word) {
		return true
	}
	return slices.ContainsFunc(base64Word.FindAllString(output, -1), func(encoded string) bool {
		decoded, _ := base64.RawStdEncoding.DecodeString(encoded) // it returns what it could decode
		return shows(string(decoded), word)
	})
}
