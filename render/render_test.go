package render

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

func configOf(t rapid.TB, text string) (config Config) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &config); err != nil {
		t.Fatal(err)
	}
	return config
}

var latestCatalog = sync.OnceValues(func() (*openapi.Catalog, error) { return openapi.NewCatalog("") })

// renderText returns the rendered text, and a line for each finding or error.
func renderText(config Config, input string) (output, said string) {
	catalog, err := latestCatalog()
	if err != nil {
		return "", err.Error()
	}
	renderer, err := New(config, catalog)
	if err != nil {
		return "", err.Error()
	}
	batch := manifest.NewBatch(&yamltext.Source{Name: "in.yaml", Text: []byte(input)})
	rendering, err := renderer.Start(context.Background(), batch)
	if err != nil {
		return "", err.Error()
	}
	pieces, findings := rendering.Finish()
	for i := range rendering.Documents.Documents {
		findings = append(findings, rendering.Documents.Parse(i).Findings...)
	}
	for _, f := range findings {
		said += fmt.Sprintf("%d: %s: %s; %s\n", f.Location().Span.Line, f.Rule().Name, f.Message(), f.Help())
	}
	return string(yamltext.Join(pieces)), said
}

// testCase has its input and output in one text, where «old→new» marks each change.
type testCase struct {
	name, config, text string
	// says is part of the one finding or error that is expected.
	says string
	// once is set if a second rendering would change the output again.
	once bool
}

func sides(text string) (before, after string) {
	for {
		same, rest, found := strings.Cut(text, "«")
		if !found {
			return before + same, after + same
		}
		var change string
		change, text, _ = strings.Cut(rest, "»")
		from, to, _ := strings.Cut(change, "→")
		before += same + from
		after += same + to
	}
}

func check(t *testing.T, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			config := configOf(t, c.config)
			input, want := sides(strings.TrimPrefix(c.text, "\n"))
			got, said := renderText(config, input)
			if !strings.Contains(said, c.says) || c.says == "" && said != "" || strings.Count(said, "\n") > 1 {
				t.Fatalf("said %q, want %q", said, c.says)
			}
			if c.says != "" && input == want {
				return
			}
			if got != want {
				t.Fatalf("got\n%s\nwant\n%s", got, want)
			}
			if again, said := renderText(config, got); !c.once && (again != got || c.says == "" && said != "") {
				t.Errorf("a second rendering said %q and gave\n%s", said, again)
			}
		})
	}
}

// object starts a document. Its metadata is the inside of a flow mapping.
func object(apiVersion, kind, metadata string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\n", apiVersion, kind, metadata)
}

// crd defines example.com/v1 Widget.
func crd(scope, spec string) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: widgets.example.com") +
		"spec:\n  group: example.com\n  scope: " + scope +
		"\n  names: {kind: Widget, plural: widgets, shortNames: [wd]}\n" +
		"  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: " + spec +
		"}}}}]\n"
}

var widget = object("example.com/v1", "Widget", "name: shop")

func TestBadConfigurationNamesItsCause(t *testing.T) {
	for config, want := range map[string]string{
		"namespace: Prod":                                    `namespace "Prod" is not a namespace's name`,
		"namespaceFrom: staging":                             "namespaceFrom needs a namespace",
		"imagePullPolicy: always":                            "Always",
		"order: instal":                                      "install",
		"images: [{newTag: v2}]":                             "images[0]: give a name, a container or a target",
		"images: [{name: shop}]":                             "give a newName, a newTag, a digest or a pullPolicy",
		"images: [{name: 'shop:v1', newTag: v2}]":            "must be without tag and digest",
		"images: [{name: shop, newName: 'cart:v2'}]":         "use newTag and digest",
		"images: [{name: shop, newName: Shop}]":              "must be lowercase",
		"images: [{name: shop, newTag: v2+build}]":           "is not a tag",
		"images: [{name: shop, digest: abc}]":                "sha256:HEX",
		"images: [{target: {name: '['}, newTag: v2}]":        "images[0]: target name",
		"registries: [{from: docker.io, to: 'https://a.b'}]": "registries[0]",
		"imageFields: [{kind: Widget}]":                      "path is missing",
		"imageFields: [{path: spec.image}]":                  "with slashes",
		"drop: [namespaec]":                                  `drop: unknown kind "namespaec"; did you mean`,
	} {
		if _, said := renderText(configOf(t, config), widget); !strings.Contains(said, want) {
			t.Errorf("%s: said %q, want %q", config, said, want)
		}
	}
}

func TestLocalObjectsPassThrough(t *testing.T) {
	check(t, []testCase{{
		name: "untouched", config: "{namespace: prod, imagePullPolicy: Never, clean: true, drop: [crd]}",
		text: object("v1", "Pod", "name: a, uid: b, annotations: {config.kubernetes.io/local-config: 'true'}") +
			"spec: {containers: [{name: a, image: a}]}\n" +
			object("kpt.dev/v1", "Kptfile", "name: a") +
			object("kustomize.config.k8s.io/v1beta1", "Kustomization", "") +
			object("slipway.dev/v1", "Slipway", "name: a") +
			strings.Replace(
				crd("Cluster", "{type: object}"),
				"name: widgets",
				"annotations: {config.kubernetes.io/local-config: 'true'}, name: widgets",
				1,
			) + widget,
	}})
}

func TestFilter(t *testing.T) {
	renderer, err := New(Config{Namespace: "prod", Drop: []string{"secret"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	nodesOf := func(texts ...string) (nodes []*kyaml.RNode) {
		for _, text := range texts {
			nodes = append(nodes, kyaml.MustParse(text))
		}
		return nodes
	}
	inJSON := func(kind string) string {
		return `{"apiVersion": "v1", "kind": "` + kind + `", "metadata": {"name": "a"}}`
	}
	nodes := nodesOf(inJSON("Pod"), inJSON("Secret"), inJSON("Service"))
	rendered, err := kio.Filter(renderer).Filter(append(nodes, nil))
	if err != nil || len(rendered) != 2 || rendered[1].GetKind() != "Service" || rendered[1].GetNamespace() != "prod" {
		t.Errorf("got %v, %v", rendered, err)
	}
	if nodes[0].GetNamespace() != "" {
		t.Error("the input was changed")
	}
	for want, nodes := range map[string][]*kyaml.RNode{
		"one identity": nodesOf(
			object("v1", "Pod", "name: a"),
			object("v1", "Pod", "name: a, namespace: b"),
		),
		"item 1: the object has no kind": nodesOf(inJSON("Pod"), "apiVersion: v1"),
	} {
		if _, err := renderer.Filter(nodes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
