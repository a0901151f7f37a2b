package render

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/text/yamltest"
)

// twins has many equal parts, which can be written as aliases, and most of which must not change together.
const twins = `
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ServiceAccount
  metadata: {name: shop, namespace: staging, labels: {tier: staging}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: shop, namespace: staging, labels: {tier: staging}, uid: shop}
  spec:
    selector: {matchLabels: {tier: staging}}
    template:
      metadata: {name: shop, labels: {tier: staging}}
      spec:
        initContainers: [{name: shop, image: "shop:v1"}]
        containers:
        - {name: shop, image: "shop:v1", env: [{name: shop, value: "shop:v1"}, {name: größe, value: "one\ntwo\n"}]}
        - {name: proxy, image: "shop:v1", args: ["shop:v1", staging]}
  status: {tier: staging}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: shop}
  subjects:
  - {kind: ServiceAccount, name: shop, namespace: staging}
  - {kind: ServiceAccount, name: other, namespace: staging}
- {apiVersion: v1, kind: Namespace, metadata: {name: staging}}
`

var settings = []string{
	toProd,
	"imagePullPolicy: Never",
	"clean: true",
	"order: install",
	"drop: [sa]",
	"registries: [{from: docker.io, to: m.io}]",
	"images: [{container: proxy, newTag: v2, pullPolicy: Always}]",
	patchFor("{kind: deploy}", "metadata: {labels: {tier: null, team: a}}\nspec:\n  template:\n    spec:\n"+
		"      containers:\n"+
		"      - {name: proxy, args: null}\n      - name: shop\n        env:\n"+
		"        - {name: shop, $patch: delete}\n        - name: new\n          value: |\n            a\n"+
		"            b\n"),
}

// withoutStays leaves out the warnings on the twins' variable and argument, which repeat an image.
func withoutStays(said string) string {
	return regexp.MustCompile(`.*render/image-stays.*\n`).ReplaceAllString(said, "")
}

func TestStyleChangesNoResult(t *testing.T) {
	yamltest.Check(t, func(t *rapid.T) {
		chosen := rapid.SliceOfNDistinct(rapid.SampledFrom(settings), 1, -1, rapid.ID).Draw(t, "settings")
		config := configOf(t, strings.Join(chosen, "\n"))
		input := yamltest.Print(t, yamltest.Read(t, twins), true)
		plain, _ := renderText(config, twins)
		output, said := renderText(config, input)
		if withoutStays(said) != "" || !reflect.DeepEqual(yamltest.Read(t, output), yamltest.Read(t, plain)) {
			t.Fatalf("said %q of\n%s\nand gave\n%s\nwhich is not\n%s", said, input, output, plain)
		}
		if again, said := renderText(config, output); again != output || withoutStays(said) != "" {
			t.Fatalf("a second rendering said %q and made\n%s\nof\n%s", said, again, output)
		}
	})
}

func TestMovingBackGivesTheSameBytes(t *testing.T) {
	yamltest.Check(t, func(t *rapid.T) {
		input := yamltest.Print(t, yamltest.Read(t, twins), false)
		there, _ := renderText(Config{Namespace: "prod", Images: []Image{{Name: "shop", NewTag: "v2"}}}, input)
		want := strings.NewReplacer("prod", "staging", "shop:v2", "shop:v1").Replace(there)
		if there == input || want != input {
			t.Fatalf("more than the words changed from\n%s\nto\n%s", input, there)
		}
		back, _ := renderText(Config{Namespace: "staging", Images: []Image{{Name: "shop", NewTag: "v1"}}}, there)
		if back != input {
			t.Fatalf("got\n%s\nwant\n%s", back, input)
		}
	})
}

func TestAnyImageRulesAreIdempotent(t *testing.T) {
	name := rapid.SampledFrom([]string{"a", "b", "library/b", "x.io/a", "y.io/a"})
	host := rapid.SampledFrom([]string{"docker.io", "x.io", "y.io", "x.io/copy", "acme"})
	yamltest.Check(t, func(t *rapid.T) {
		var config Config
		for range rapid.IntRange(0, 4).Draw(t, "rules") {
			config.Images = append(config.Images, Image{
				Name:    name.Draw(t, "name"),
				NewName: name.Draw(t, "newName"),
				NewTag:  rapid.SampledFrom([]string{"", "v2", "v3"}).Draw(t, "tag"),
			})
		}
		for range rapid.IntRange(0, 2).Draw(t, "registries") {
			from := rapid.OneOf(host, rapid.Just("*")).Draw(t, "from")
			config.Registries = append(config.Registries, Registry{from, host.Draw(t, "to")})
		}
		output, said := renderText(config, podWith(name.Draw(t, "image")))
		if again, _ := renderText(config, output); again != output && !strings.Contains(said, "in a circle") {
			t.Fatalf("%+v made\n%s\nof\n%s", config, again, output)
		}
	})
}

// FuzzPatch checks that a patch ends in a finding or a result, and that merging it again changes nothing.
func FuzzPatch(f *testing.F) {
	for _, c := range slices.Concat(mergeCases, operationCases[:len(operationCases)-1]) {
		input, _ := sides(c.text)
		f.Add(input, configOf(f, c.config).Patches[0].Patch)
	}
	f.Fuzz(func(t *testing.T, input, patch string) {
		config := Config{Patches: []types.Patch{{Patch: patch, Target: &types.Selector{}}}}
		output, said := renderText(config, input)
		if said != "" {
			return
		}
		patches, err := readPatches(config.Patches)
		if err != nil || len(patches) > 1 || patches[0].merge == nil || patches[0].deletes() {
			return
		}
		if again, said := renderText(config, output); again != output {
			t.Fatalf("%q made %q of %q, and then %q, saying %q", patch, output, input, again, said)
		}
	})
}
