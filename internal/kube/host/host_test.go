package host

import (
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func parse(text string) *yaml.Node {
	return yamltext.NewText("in.yaml", []byte(text)).Documents()[0].Parse().Root
}

func annotated(annotations string) string {
	return "metadata: {annotations: {" + annotations + "}}\n"
}

func TestOriginOf(t *testing.T) {
	const legacyPath = "config.kubernetes.io/path: old.yaml"
	for _, c := range []struct {
		name, text string
		want       Origin
	}{
		{"Helm's comment", "# a\n# Source: shop/a.yaml\n" + annotated(legacyPath), Origin{File: "shop/a.yaml"}},
		{"a later comment", "kind: Pod\n# Source: shop/a.yaml\n", Origin{}},
		{"kustomize's origin", annotated(OriginAnnotation + `: "path: a.yaml\n"`), Origin{File: "a.yaml"}},
		{"path and index", annotated(legacyPath + ", config.kubernetes.io/index: '2'"), Origin{"old.yaml", 2}},
		{"both paths", annotated(legacyPath + ", internal.config.kubernetes.io/path: a.yaml"), Origin{File: "a.yaml"}},
		{"kustomize's invented path", annotated(legacyPath + ", " + KustomizeAnnotation + ": a"), Origin{}},
	} {
		if got := OriginOf([]byte(c.text), parse(c.text)); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestIDOf(t *testing.T) {
	for text, want := range map[string]ID{
		"{apiVersion: v1, kind: Pod, metadata: {name: a}}":               {"Pod", "default", "a"},
		"{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: b}}": {"Pod", "b", "a"},
		"{apiVersion: v1, kind: Namespace, metadata: {name: a}}":         {"Namespace", "_non_namespaceable_", "a"},
	} {
		if got := IDOf(parse(text)); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestPreviousIDsAreReadBackInOrder(t *testing.T) {
	object := parse(annotated(""))
	want := []ID{{"Pod", "default", "a"}, {"Job", "prod", "eu-a"}}
	for _, id := range want {
		AddPreviousID(object, id)
	}
	if got := PreviousIDs(object); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLastAffixes(t *testing.T) {
	object := parse(annotated(prefixesAnnotation + ": 'a-,b-', " + suffixesAnnotation + ": '-c'"))
	if got, want := LastAffixes(object), (Affixes{"b-", "-c"}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
