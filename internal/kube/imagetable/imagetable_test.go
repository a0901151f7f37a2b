package imagetable

import (
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func releaseWith(values string) *manifest.Object {
	text := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec: {values: " + values + "}\n"
	return manifest.NewBatch(yamltext.NewText("in.yaml", []byte(text))).Objects()[0]
}

func TestImagesInValues(t *testing.T) {
	for values, want := range map[string][]string{
		"{image: redis, initImage: 'a.io/x:1'}":                {"redis", "a.io/x:1"},
		"{image: {registry: a.io, repository: x, tag: 1.10}}":  {"a.io/x:1.10"},
		"{image: {repository: x, sha: ab}}":                    {"x@sha256:ab"},
		"{global: {imageRegistry: a.io}, a: {image: 'x:1'}}":   {"a.io/x:1"},
		"{git: {repository: a.io/x, tag: v1}}":                 nil,
		"{image: logo.png, env: {image: redis}, useImage: on}": nil,
	} {
		var got []string
		for _, field := range Find(releaseWith(values), nil) {
			got = append(got, field.Image().String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

func TestSetKeepsTheShapeOfTheField(t *testing.T) {
	for _, c := range []struct{ field, image, want string }{
		{"x", "m.io/x:v2", `"m.io/x:v2"`},
		{"{repository: x}", "x:v2", `{"repository":"x","tag":"v2"}`},
		{"{registry: a.io, repository: x}", "m.io/a.io/x", `{"registry":"m.io/a.io","repository":"x"}`},
		{"{repository: x, tag: v1}", "x@sha256:ab", `{"repository":"x","tag":"v1@sha256:ab"}`},
		{"{repository: x, sha: cd}", "x@sha256:ab", `{"repository":"x","sha":"ab"}`},
	} {
		release := releaseWith("{image: " + c.field + "}")
		if err := Find(release, nil)[0].Set(image.Split(c.image)); err != nil {
			t.Fatal(err)
		}
		if got := string(yamlnode.AppendJSON(nil, release.Get("spec", "values", "image"))); got != c.want {
			t.Errorf("%s set to %s: got %s, want %s", c.field, c.image, got, c.want)
		}
	}
}

func TestGuessedNameAcceptsOnlyANewVersion(t *testing.T) {
	field := Find(releaseWith("{global: {imageRegistry: a.io}, image: x}"), nil)[0]
	for to, want := range map[string]bool{"a.io/x:v2": true, "m.io/x": false} {
		if got := field.Accepts(image.Split(to)); got != want {
			t.Errorf("%s: got %v, want %v", to, got, want)
		}
	}
}
