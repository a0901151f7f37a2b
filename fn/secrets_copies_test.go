package fn

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

const (
	chartOfShop = "{apiVersion: v2, name: shop, version: 1.0.0}\n"
	syncOfApp   = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app, namespace: shop}
spec:
  interval: 1m
  prune: true
  path: ./app
  sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
`
	// copyBesideChance has a copy of WORD, and has that word by chance in other fields too.
	copyBesideChance = `apiVersion: v1
kind: Pod
metadata:
  name: WORD-web
  namespace: shop
  labels: {chance: WORD}
  annotations:
    copy: COPY
spec:
  containers: [{name: web, image: example.com/WORD:1}]
`
)

// chartUses are the ways in which a template may reach the value of db.word.
var chartUses = []string{
	`{{ .Values.db.word }}`,
	`pre{{ .Values.db.word }}post`,
	`{{ .Values.db.word | upper }}`,
	"|\n      WORD\n      and {{ .Values.db.word }}",
	"\"WORD\n      and {{ .Values.db.word }}\"",
	"WORD\n      and {{ .Values.db.word }}",
	`{{ .Values.db.word | b64enc }}`,
	`/a/{{ toJson .Values | b64enc }}`,
	`{{ toJson .Values | quote }}`,
	`{{ toJson .Values | upper | quote }}`,
	`{{ toJson .Values.AsMap | quote }}`,
	`{{ printf "%s %s" .Release.Name (toJson .Values) | quote }}`,
	`{{ pick . "Values" | toJson | quote }}`,
	`{{ omit $ "Capabilities" "Chart" | toJson | quote }}`,
	`{{ with .Values }}{{ toJson . | quote }}{{ end }}`,
	`"{{ range .Values }}{{ . }}{{ end }}"`,
	`{{ $all := .Values }}{{ toJson $all | quote }}`,
	`{{ $all := dict }}{{ $_ := set $all "a" .Values.db.word }}{{ toJson $all | quote }}`,
	`{{ include "dump" .Values }}`,
	`{{ $text := include "word" . }}{{ $text }}`,
	`{{ tpl "{{ toJson .Values }}" . | quote }}`,
}

// copyingFolders returns folders that copy WORD out of a Secret, or into one and beside it.
func copyingFolders() map[string]map[string]string {
	withCopy := func(text string) string { return strings.Replace(copyBesideChance, "COPY", text, 1) }
	replaced := func(value, source string) map[string]string {
		return map[string]string{
			"all.yaml": withCopy("none") + "---\n" + secretOfShop + "  a: " + value + "\n",
			"kustomization.yaml": "resources: [all.yaml]\nreplacements:\n- source: " + source +
				"\n  targets: [{select: {kind: Pod}, fieldPaths: [metadata.annotations.copy]}]\n",
		}
	}
	all := map[string]map[string]string{
		"a replacement": replaced("WORD", "{kind: Secret, fieldPath: stringData.a}"),
		"a replacement of a part": replaced("admin/WORD/a",
			"{kind: Secret, fieldPath: stringData.a, options: {delimiter: /, index: 1}}"),
		"a variable": {
			"cluster/all.yaml": syncOfApp + "  postBuild: {substituteFrom: [{kind: Secret, name: shop}]}\n---\n" +
				secretOfShop + "  A: WORD\n",
			"app/pod.yaml": withCopy("a-${A}"),
		},
	}
	for _, use := range chartUses {
		chart := map[string]string{
			"chart/Chart.yaml":         chartOfShop,
			"chart/templates/pod.yaml": withCopy(use),
			"chart/templates/_all.tpl": `{{ define "dump" }}{{ toJson . | quote }}{{ end }}` +
				`{{ define "word" }}{{ .Values.db.word }}{{ end }}`,
		}
		into, from := maps.Clone(chart), maps.Clone(chart)
		into["app/all.yaml"] = releaseOfShop + "  values: {db: {word: WORD}}\n"
		into["chart/templates/secret.yaml"] = secretOfShop + "  a: {{ .Values.db.word }}\n"
		from["app/all.yaml"] = releaseOfShop + "  valuesFrom: [{kind: Secret, name: shop}]\n---\n" +
			secretOfShop + "  values.yaml: 'db: {word: WORD}'\n"
		all[use+" beside a Secret"], all[use+" from a Secret"] = into, from
	}
	return all
}

func writeWith(t *testing.T, tree map[string]string, pairs ...string) string {
	t.Helper()
	filled := map[string]string{}
	for path, text := range tree {
		filled[path] = strings.NewReplacer(pairs...).Replace(text)
	}
	return writeTree(t, filled)
}

func shownOf(t *testing.T, folder string) string {
	t.Helper()
	_, objects, err := NewWorkspace(&Config{}, Request{Paths: []string{folder}}).Show(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return string(objects)
}

func TestAWordIsHiddenWhereItWasCopiedAndNowhereElse(t *testing.T) {
	const word = "zebraquartz"
	for name, tree := range copyingFolders() {
		shown := shownOf(t, writeWith(t, tree, "WORD", word))
		rest := shown
		chances := []string{"name: " + word + "-web\n", "chance: " + word + "\n", "example.com/" + word + ":1\n"}
		for _, chance := range chances {
			if !strings.Contains(rest, chance) {
				t.Errorf("%s: %q is masked:\n%s", name, chance, shown)
			}
			rest = strings.Replace(rest, chance, "", 1)
		}
		if shows(rest, word) || shows(rest, strings.ToUpper(word)) {
			t.Errorf("%s: the copy is shown:\n%s", name, shown)
		}
	}
}

func TestAFieldLikeOneWithACopyIsHiddenToo(t *testing.T) {
	const twin = "{apiVersion: v1, kind: ConfigMap, metadata: {name: twin, namespace: shop}, data: {copy: WORD}}\n---\n"
	for name, path := range map[string]string{
		"a replacement":                       "all.yaml",
		"{{ .Values.db.word }} from a Secret": "chart/templates/pod.yaml",
	} {
		tree := copyingFolders()[name]
		tree[path] = twin + tree[path]
		if shown := shownOf(t, writeWith(t, tree, "WORD", "quartz")); strings.Count(shown, `copy: "***"`) != 2 {
			t.Errorf("%s gives:\n%s", name, shown)
		}
	}
}

func TestAnotherSettingWithTheSameWordIsShown(t *testing.T) {
	shown := shownOf(t, writeTree(t, map[string]string{
		"Chart.yaml":  chartOfShop,
		"values.yaml": "{app: till, db: {user: till, password: pass}, proxy: 'proxy_pass {{ .Release.Name }}'}",

		"templates/_a": `{{ define "db.name" }}{{ .Values.app }}{{ end }}`,
		"templates/a.yaml": `apiVersion: v1
kind: Secret
metadata: {name: {{ .Values.app }}-db}
stringData: {user: {{ .Values.db.user }}, b: c}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ include "db.name" . }} }
data:
  app: {{ .Values.app }}
  user: {{ .Values.db.user }}
  word: {{ .Values.db.password }}
  proxy: {{ tpl .Values.proxy . }}
`}))
	wanted := []string{"Secret till-db", "name: till\n", "app: till", `user: "***"`, `word: "***"`, "proxy_pass"}
	for _, want := range wanted {
		if !strings.Contains(shown, want) {
			t.Errorf("%q is not in:\n%s", want, shown)
		}
	}
}

// distantCopies are folders in which WORD is secret for a reason that the field with it does not show.
var distantCopies = map[string]map[string]string{
	"a variable that goes on into a chart": {
		"cluster/sync.yaml": syncOfApp + "  postBuild: {substitute: {DB_TOKEN: WORD}}\n",
		"app/all.yaml":      releaseOfShop + "  values:\n    a: ${DB_TOKEN}\n",
	},
	"a variable that goes on from another unit's ConfigMap": {
		"cluster/sync.yaml": syncOfApp + "  postBuild: {substituteFrom: [{kind: Secret, name: shop}]}\n---\n" +
			secretOfShop + "  A: WORD\n---\n" + releaseOfShop + "  valuesFrom: [{kind: ConfigMap, name: shop}]\n",
		"app/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop, namespace: shop}\n" +
			"data:\n  values.yaml: |\n    a: ${A}\n",
	},
	"a Secret's password that is also given to a chart": {
		"app/all.yaml": releaseOfShop + "  values: {a: pip4WORD}\n---\n" + secretOfShop + "  a: pip4WORD\n",
	},
	"a value that a chart puts into a Secret and a name": {
		"app/all.yaml":                releaseOfShop + "  values: {a: WORD}\n",
		"chart/templates/secret.yaml": secretOfShop + "  a: {{ .Values.a }}\n",
		"chart/templates/named.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Values.a }} }}\n",
	},
	"an altered variable": {
		"cluster/sync.yaml": syncOfApp + "  postBuild: {substitute: {DB_TOKEN: WORD, B: b}}\n",
		"app/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: shop}\ndata:\n" +
			"  a: ${DB_TOKEN^^}\n  b: ${DB_TOKEN:0:11}\n  c: ${DB_TOKEN/-/${B}}\n",
	},
	"an alias": {
		"all.yaml": "apiVersion: v1\nkind: Service\nmetadata:\n  name: a\n  annotations:\n    password: &a WORD\n" +
			"spec:\n  ports: [{port: 80}]\n  type: *a\n",
	},
	"a patch for any kind": {
		"all.yaml": "apiVersion: example.com/v1\nkind: Sync\nmetadata: {name: a}\n" +
			"patches: [{target: {name: a}, patch: '[{op: add, path: /stringData/a, value: WORD}]'}]\n",
	},
	"a lost separator": {
		"all.yaml": "apiVersion: v1\nkind: Secret\ndata: {a: WORD}\n" +
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n",
	},
}

func TestEveryOutputHidesWhatShowDoes(t *testing.T) {
	const word = "zebraquartz"
	for _, name := range slices.Sorted(maps.Keys(distantCopies)) {
		tree := maps.Clone(distantCopies[name])
		tree["chart/Chart.yaml"] = chartOfShop
		tree["chart/values.yaml"] = "a: none\n"
		tree["chart/templates/pod.yaml"] = `apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  restartPolicy: {{ .Values.a }}
  containers: [{name: a, image: "example.com/a:{{ .Values.a }}"}]
`
		folder := writeWith(t, tree, "WORD", word+"-new")
		output, _ := everyOutput(folder, writeWith(t, tree, "WORD", word+"-old"))
		if at := strings.Index(strings.ToLower(output), word); at >= 0 {
			t.Errorf("%s is shown: %s", name, output[max(0, at-300):at+len(word)])
		}
	}
}
