package argocd_test

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// The settings that choose a set's syntax.
const (
	names   = "goTemplate: false"
	actions = "goTemplate: true"
	strict  = "goTemplate: true\n  goTemplateOptions: [missingkey=error]"
)

// generate runs cases whose settings are the set's generators. It describes each Application by its valuesObject.
func generate(t *testing.T, settings, name, values string, cases ...deployment) {
	t.Helper()
	for _, d := range cases {
		root := `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: root, namespace: argocd}
spec:
  ` + settings + `
  generators: [` + d.given + `]
  template:
    metadata: {name: '` + name + `'}
    spec:
      project: default
      destination: {name: in-cluster, namespace: shop}
      source: {repoURL: URL, path: app, helm: {releaseName: app, valuesObject: ` + values + `}}
`
		d.run(t, root, tree{"app/Chart.yaml": chart}, func(o *manifest.Object) string {
			if o.Kind != "Application" {
				return ""
			}
			return withJSON(o, o.Get("spec", "source", "helm", "valuesObject"))
		})
	}
}

func list(elements string) string { return "{list: {elements: [" + elements + "]}}" }

func listInYAML(elements string) string {
	return "{list: {elements: [], elementsYaml: '[" + elements + "]'}}"
}

func matrix(generators string) string { return "{matrix: {generators: [" + generators + "]}}" }

func merge(generators string) string {
	return "{merge: {mergeKeys: [id], generators: [" + generators + "]}}"
}

func git(settings string) string { return "{git: {repoURL: URL, revision: HEAD, " + settings + "}}" }

// applicationset/utils/utils.go: RenderTemplateParams and deeplyReplaceWithFilter.
func TestRenderTemplateParams(t *testing.T) {
	const nulls = "{a: null, b: {c: null, d: false}, e: [null, {f: null}]}"
	for _, syntax := range []string{names, actions} {
		generate(t, syntax, "a", nulls,
			deployment{"null entries go", list("{id: a}"), nil, lines("a {b:{d:false},e:[null,{}]}")},
			deployment{"not without parameters", list("{}"), nil,
				lines("a {a:null,b:{c:null,d:false},e:[null,{f:null}]}")},
		)
	}
	generate(t, actions, "a", "{'{{ .id }}': 1}", deployment{"keys", list("{id: k}"), nil, lines("a {k:1}")})
}

// applicationset/utils/utils.go: Replace.
func TestReplace(t *testing.T) {
	generate(t, names, "a", "{v: '{{ id }}/{{other}}'}",
		deployment{"an unknown name stays", list("{id: x}"), nil, lines("a {v:x/{{other}}}")},
	)
	generate(t, actions, "a", "{v: '{{ .v }}'}",
		deployment{"absent", list("{id: x}"), nil, lines("a {v:<no value>}")},
		deployment{"null", list("{v: null}"), nil, lines("a {v:<no value>}")},
		deployment{"numbers are floats", list("{v: [1.10, 20, 123456789012]}"), nil,
			lines("a {v:[1.1 20 1.23456789012e+11]}")},
	)
	generate(t, strict, "a", "{v: '{{ .v }}'}",
		deployment{"absent and strict", list("{id: x}"), nil, lines("error: the template fails")},
	)
}

// applicationset/generators/list.go: GenerateParams.
func TestListGenerator(t *testing.T) {
	const noText = "error: without goTemplate, the values of an element must be text"
	generate(t, names, "{{id}}", "{v: '{{v}}/{{values.v}}'}",
		deployment{"text", list("{id: a, v: x, values: {v: z}}"), nil, lines("a {v:x/z}")},
		deployment{"number", list("{id: a, v: 1}"), nil, lines(noText)},
		deployment{"null", list("{id: a, values: {v: null}}"), nil, lines(noText)},
		deployment{"values that are text", list("{id: a, values: x}"), nil,
			lines("error: without goTemplate, an element's values")},
		deployment{"YAML is taken as it is", listInYAML("{id: a, v: 1, values: {v: z}}"), nil,
			lines("a {v:{{v}}/{{values.v}}}")},
		deployment{"YAML that is no list", listInYAML("a"), nil, lines("error: elementsYaml does not come to")},
	)
}

// applicationset/generators/git.go: generateParamsFromGitFile.
func TestGenerateParamsFromGitFile(t *testing.T) {
	files := git("files: [{path: 'env/*.yaml'}]")
	file := func(text string) tree { return tree{"env/My_Shop.yaml": text} }
	for written, want := range map[string]string{
		"1.10": "1.1", "'1.10'": "1.10", "1.0": "1", "1000000": "1e+06", "123456789012": "1.23456789012e+11",
		"0755": "493", "yes": "true", "null": "<nil>", "{}": "{{a.0.b}}",
	} {
		generate(t, names, "a", "{v: '{{a.0.b}}'}",
			deployment{written, files, file("a: [{b: " + written + "}]"), lines("a {v:" + want + "}")},
		)
	}
	generate(t, names, "{{id}}", "{v: '{{path}}/{{path[0]}}/{{path.filenameNormalized}}'}",
		deployment{"list", files, file("[{id: a}, {id: b, path: own}]"),
			lines("a {v:env/env/my-shop.yaml}", "b {v:env/env/my-shop.yaml}")},
		deployment{"text", files, file("a"), lines("error: a generator's file must hold a mapping")},
	)
	generate(t, strict, "a", "{v: '{{ .v }}/{{ .path.filename }}'}",
		deployment{"a null is a key", files, file("v: null"), lines("a {v:<no value>/My_Shop.yaml}")},
	)
}

// applicationset/generators/git.go: generateParamsForGitFiles. util/git/client.go: LsFiles.
func TestGenerateParamsForGitFiles(t *testing.T) {
	files := tree{"env/a.yaml": "id: a", "env/deep/b.yaml": "id: b", "env/c.json": `{"id": "c"}`}
	generate(t, names, "{{id}}", "{}",
		deployment{"a star matches a slash", git("files: [{path: 'env/*.yaml'}]"), files, lines("a {}", "b {}")},
		deployment{"a folder matches its files", git("files: [{path: env/deep}]"), files, lines("b {}")},
		deployment{"exclude wins", git("files: [{path: '*/a.yaml', exclude: true}, {path: 'env/*'}]"), files,
			lines("b {}", "c {}")},
	)
}

// applicationset/generators/git.go: filterApps and generateParamsFromApps.
// reposerver/repository/repository.go: GetGitDirectories.
func TestGitDirectories(t *testing.T) {
	files := tree{"env/A_1/x": "", "env/b/deep/x": "", "env/.hidden/x": "", "env/x": ""}
	generate(t, actions, "{{ .at.path.basenameNormalized }}", "{v: '{{ .at.path.segments }}'}",
		deployment{"one level", git("pathParamPrefix: at, directories: [{path: 'env/*'}]"), files,
			lines("a-1 {v:[env A_1]}", "b {v:[env b]}")},
		deployment{"exclude wins",
			git("pathParamPrefix: at, directories: [{path: env/b, exclude: true}, {path: 'env/*'}]"), files,
			lines("a-1 {v:[env A_1]}")},
		deployment{"no patterns", git(""), nil, lines("error: the git generator has neither")},
	)
}

// applicationset/generators/cluster.go: GenerateParams and getClusterParameters.
// applicationset/generators/value_interpolation.go: appendTemplatedValues.
func TestClusterGenerator(t *testing.T) {
	secret := func(server string) tree {
		return tree{"argo/cluster.yaml": `
apiVersion: v1
kind: Secret
metadata: {name: edge, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster, stage: prod}}
stringData: {name: Edge_1, server: '` + server + `'}`}
	}
	edge := secret("https://edge.example.com")
	values := "values: {v: '{{metadata.labels.stage}}'}"
	generate(t, names, "{{nameNormalized}}", "{v: '{{values.v}}'}",
		deployment{"with its own", "{clusters: {" + values + "}}", edge,
			lines("edge-1 {v:prod}", "in-cluster {v:{{metadata.labels.stage}}}")},
		deployment{"selector", "{clusters: {selector: {matchLabels: {stage: prod}}, " + values + "}}", edge,
			lines("edge-1 {v:prod}")},
		deployment{"its own has a Secret", "{clusters: {" + values + "}}", secret("https://kubernetes.default.svc"),
			lines("edge-1 {v:prod}")},
	)
	generate(t, actions, "a", "{v: '{{ range .clusters }}{{ .name }};{{ end }}'}",
		deployment{"flat", "{clusters: {flatList: true}}", edge, lines("a {v:Edge_1;in-cluster;}")},
	)
}

// applicationset/generators/matrix.go: GenerateParams and getParams. applicationset/utils/map.go: CombineStringMaps.
// pkg/apis/application/v1alpha1/applicationset_types.go: ApplicationSetTerminalGenerator.
func TestMatrixGenerator(t *testing.T) {
	one := list("{id: a}")
	generate(t, names, "{{id}}", "{v: '{{v}}'}",
		deployment{"the second has the first's", matrix(list("{id: a}, {id: b}") + "," + list("{v: 'of {{id}}'}")), nil,
			lines("a {v:of a}", "b {v:of b}")},
		deployment{"clash", matrix(one + "," + list("{id: b}")), nil,
			lines("error: both generators of the matrix give")},
		deployment{"all becomes text", matrix(one + "," + listInYAML("{v: {k: 1.10}}")), nil,
			lines("a {v:map[k:1.1]}")},
		deployment{"three", matrix(one + "," + one + "," + one), nil, lines("error: a matrix takes two generators")},
		deployment{"nested", matrix(one + "," + matrix(one+","+list("{v: x}"))), nil, lines("a {v:x}")},
		deployment{"nested twice", matrix(one + "," + matrix(one+","+matrix(one+","+one))), nil,
			lines("error: Argo CD nests")},
		deployment{"two types in one", matrix(one + ", {list: {elements: []}, clusters: {}}"), nil,
			lines("error: a generator in a matrix")},
	)
	generate(t, strict, "a", "{v: '{{ .v }}'}",
		deployment{"the first wins", matrix(list("{v: {a: 1, b: 1}}") + "," + list("{v: {b: 2, c: 2}}")), nil,
			lines("a {v:map[a:1 b:1 c:2]}")},
		deployment{"so does its null", matrix(list("{v: null}") + "," + list("{v: 2}")), nil,
			lines("a {v:<no value>}")},
		deployment{"the second loses its nulls", matrix(one + "," + list("{v: {a: null, b: 1}}")), nil,
			lines("a {v:map[b:1]}")},
	)
}

// applicationset/utils/utils.go: RenderGeneratorParams.
func TestRenderGeneratorParams(t *testing.T) {
	one := list("{id: a}")
	files := tree{"env/b/x": ""}
	with := func(value string) string { return git("directories: [{path: 'env/*'}], values: {v: '" + value + "'}") }
	nested := func(generator string) string { return matrix(one + "," + matrix(list("{own: c}")+","+generator)) }
	generate(t, actions, "a", "{v: '{{ .values.v }}'}",
		deployment{"a value of the first's", matrix(one + "," + with("{{ .id }}")), files, lines("a {v:a}")},
		deployment{"a value of its own", matrix(one + "," + with("{{ .path.basename }}")), files, lines("a {v:b}")},
		deployment{"of both", matrix(one + "," + with("{{ .id }}/{{ .path.basename }}")), files,
			lines("a {v:<no value>/b}")},
		deployment{"of both, quoted", matrix(one + "," + with(`{{ .id }}/{{ "{{ .path.basename }}" }}`)), files,
			lines("a {v:a/b}")},
		deployment{"nested", nested(with("{{ .id }}/{{ .own }}")), files, lines("a {v:a/<no value>}")},
		deployment{"nested and quoted", nested(with(`{{ .id }}/{{ "{{ .own }}" }}`)), files, lines("a {v:a/c}")},
	)
	generate(t, names, "a", "{v: '{{values.v}}'}",
		deployment{"names stay for a later pass", nested(with("{{id}}/{{own}}/{{path.basename}}")), files,
			lines("a {v:a/c/b}")},
	)
}

// applicationset/generators/merge.go: GenerateParams and getParamSetsByMergeKey.
func TestMergeGenerator(t *testing.T) {
	base := list("{id: a, v: {k: 1, l: 1}}, {id: b, v: 1}")
	generate(t, strict, "{{ .id }}", "{v: '{{ .v }}'}",
		deployment{"the later wins", merge(base + "," + list("{id: a, v: {l: 2}}, {id: c, v: 2}")), nil,
			lines("a {v:map[k:1 l:2]}", "b {v:1}")},
		deployment{"so does its null", merge(base + "," + list("{id: a, v: null}, {id: b, v: ''}")), nil,
			lines("a {v:<no value>}", "b {v:}")},
		deployment{"a null key is an absent one", merge(base + "," + list("{id: null}, {v: 1}")), nil,
			lines("error: two sets of parameters")},
		deployment{"one", merge(base), nil, lines("error: a merge takes at least two")},
	)
}

// applicationset/generators/generator_spec_processor.go: Transform, GetRelevantGenerators and flattenParameters.
// applicationset/utils/selector.go: LabelSelectorAsSelector.
func TestTransform(t *testing.T) {
	selected := func(selector string) string {
		return "{list: {elements: [{id: a, v: {k: 1.10}}, {id: b, at: 'https://b'}]}, selector: {" + selector + "}}"
	}
	expression := func(fields string) string { return selected("matchExpressions: [{" + fields + "}]") }
	generate(t, actions, "{{ .id }}", "{}",
		deployment{"number", selected("matchLabels: {v.k: '1.1'}"), nil, lines("a {}")},
		deployment{"any value", selected("matchLabels: {at: 'https://b'}"), nil, lines("b {}")},
		deployment{"NotIn takes an absent key", expression("key: at, operator: NotIn, values: ['https://b']"), nil,
			lines("a {}")},
		deployment{"Exists", expression("key: at, operator: Exists"), nil, lines("b {}")},
		deployment{"key", selected("matchLabels: {'path[0]': a}"), nil, lines("error: Argo CD refuses the selector")},
		deployment{"operator", expression("key: id, operator: in, values: [a]"), nil,
			lines(`error: a selector has no operator "in"`)},
		deployment{"no values", expression("key: id, operator: In"), nil, lines("error: the operator In needs values")},
		deployment{"values", expression("key: id, operator: Exists, values: [a]"), nil,
			lines("error: the operator Exists takes no")},
		deployment{"a matrix does not fill it in",
			matrix(list("{id: a}") + "," + selected("matchLabels: {id: '{{ .id }}'}")), nil,
			lines("warning: the selector matches nothing")},
		deployment{"two types in one",
			"{list: {elements: [{id: a}]}, git: {repoURL: URL, revision: HEAD, files: [{path: b.yaml}]}}",
			tree{"b.yaml": "id: b"}, lines("a {}", "b {}")},
	)
}

// applicationset/generators/generator_spec_processor.go: mergeGeneratorTemplate.
func TestMergeGeneratorTemplate(t *testing.T) {
	with := func(metadata, helm string) string {
		spec := "{project: '', destination: {}, source: {repoURL: '', helm: {" + helm + "}}}"
		return "{list: {elements: [{id: a}], template: {metadata: {" + metadata + "}, spec: " + spec + "}}}"
	}
	generate(t, names, "a", "{own: 1, shared: {k: 1}}",
		deployment{"empty fields are the set's", with("name: ''", ""), nil, lines("a {own:1,shared:{k:1}}")},
		deployment{"values are taken whole", with("name: b", "valuesObject: {shared: {l: false, m: ''}}"), nil,
			lines("b {shared:{l:false,m:}}")},
	)
}

// applicationset/controllers/template/patch.go: applyTemplatePatch.
func TestApplyTemplatePatch(t *testing.T) {
	const noSource = "error: the templatePatch leaves the Application without"
	withValues := func(values string) string { return "{spec: {source: {helm: {valuesObject: " + values + " } } } }" }
	for patch, want := range map[string]string{
		withValues("{a: null, c: {d: null, e: {{ .id }} } }"): "a {b:{k:1},c:{e:x}}",
		withValues("{b: {l: 2} }"):                            "error: Argo CD cannot merge",
		"{spec: {project: other}, metadata: {name: b} }":      "b {a:1,b:{k:1}}",
		"spec: {{ if false }}{project: other}{{ end }}":       noSource,
		"spec: {source: null}":                                noSource,
		"{{ if false }}a{{ end }}":                            "a {a:1,b:{k:1}}",
	} {
		generate(t, actions+"\n  templatePatch: '"+patch+"'", "a", "{a: 1, b: {k: 1}}",
			deployment{want, list("{id: x}"), nil, lines(want)},
		)
	}
}

// applicationset/controllers/applicationset_controller.go: validateGeneratedApplications.
func TestValidateGeneratedApplications(t *testing.T) {
	generate(t, names, "a", "{}",
		deployment{"one name", list("{id: a}, {id: b}"), nil, lines("a {}", `error: two Applications get the name`)},
	)
}
