package promote

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/render"
)

const (
	pod = `apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers:
  - {name: main, image: "shop:1"}
  - {name: side, image: "shop:1"}
`
	onBase    = "resources: [../base]\n"
	onOwnFile = "resources: [pod.yaml]\n"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

// build reads and builds the overlay in the folder prod.
func build(t *testing.T) Input {
	listed := must(load.List(t.Context(), files.Disk(nil), []string{"prod"}, load.Options{}))
	overlays := kustomize.Overlays(listed)
	return Input{
		Files:    listed.Files,
		Overlays: overlays,
		Built:    must(worklist.Run(listed, []unit.Task{overlays[0].Task})),
		Named:    map[string]bool{listed.Files.RealPath("prod"): true},
		Editable: map[string]bool{listed.Files.RealPath("prod/pod.yaml"): true},
	}
}

// plan promotes an image in the overlay prod. The kustomization may list the overlay's own pod, or the base's.
func plan(t *testing.T, kustomization string, rule render.Image) *Promotion {
	t.Chdir(t.TempDir())
	write(t, "base/kustomization.yaml", onOwnFile)
	write(t, "base/pod.yaml", pod)
	write(t, "prod/kustomization.yaml", kustomization)
	write(t, "prod/pod.yaml", pod)

	renderer := must(render.New(render.Config{Images: []render.Image{rule}}, nil))
	in := build(t)
	in.Images = must(renderer.Start(context.Background(), manifest.NewBatch())).Images
	in.Names = []string{rule.Name}
	return Plan(in)
}

func edited(t *testing.T, p *Promotion) string {
	t.Helper()
	_, pieces, findings := p.Edits()
	if findings != nil {
		t.Fatal(findings[0].Message())
	}
	return string(yamltext.Join(pieces))
}

func TestEntriesAreEditedOrAdded(t *testing.T) {
	newTag := render.Image{Name: "shop", NewTag: "v2"}
	for _, c := range []struct {
		name, before, after string
		rule                render.Image
	}{
		{
			name:   "an image of a base gets an entry",
			rule:   newTag,
			before: onBase,
			after:  onBase + "images:\n- name: shop\n  newTag: v2\n",
		},
		{
			name:   "an image of the overlay's own file is left to rendering",
			rule:   newTag,
			before: onOwnFile,
			after:  onOwnFile,
		},
		{
			name:   "an entry keeps its comment",
			rule:   newTag,
			before: onBase + "images:\n- name: shop\n  newTag: v1 # set on release\n",
			after:  onBase + "images:\n- name: shop\n  newTag: v2 # set on release\n",
		},
		{
			name:   "a tag replaces a digest",
			rule:   newTag,
			before: onBase + "images: [{name: shop, digest: 'sha256:ab'}]\n",
			after:  onBase + "images: [{name: shop, newTag: v2}]\n",
		},
		{
			name:   "a rule knows a renamed image by its old name",
			rule:   newTag,
			before: onBase + "images: [{name: shop, newName: example.com/shop}]\n",
			after:  onBase + "images: [{name: shop, newName: example.com/shop, newTag: v2}]\n",
		},
		{
			name:   "a rule knows a renamed image by its new name",
			rule:   render.Image{Name: "example.com/shop", NewTag: "v2"},
			before: onBase + "images: [{name: shop, newName: example.com/shop}]\n",
			after:  onBase + "images: [{name: shop, newName: example.com/shop, newTag: v2}]\n",
		},
		{
			name:   "a new name",
			rule:   render.Image{Name: "shop", NewName: "store"},
			before: onBase + "images: [{name: shop, newTag: v1}]\n",
			after:  onBase + "images: [{name: shop, newName: store, newTag: v1}]\n",
		},
		{
			name:   "a rule for another image",
			rule:   render.Image{Name: "till", NewTag: "v2"},
			before: onBase,
			after:  onBase,
		},
		{
			name:   "an overlay that cannot be built goes by the rules' names",
			rule:   newTag,
			before: "resources: [absent.yaml]\n",
			after:  "resources: [absent.yaml]\nimages:\n- name: shop\n  newTag: v2\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := edited(t, plan(t, c.before, c.rule)); got != c.after {
				t.Errorf("got\n%s\nwant\n%s", got, c.after)
			}
		})
	}
}

func TestAFileIsExemptIfAnEntryDecidesItsImage(t *testing.T) {
	for kustomization, want := range map[string]bool{
		onOwnFile: false,
		onOwnFile + "images: [{name: shop, newTag: v1}]\n": true,
	} {
		p := plan(t, kustomization, render.Image{Name: "shop", NewTag: "v2"})
		object := manifest.NewBatch(yamltext.NewText("prod/pod.yaml", []byte(pod))).Objects()[0]
		if got := p.IsExempt(object, p.in.Images.Find(object)[0]); got != want {
			t.Errorf("spared is %t under\n%s", got, kustomization)
		}
	}
}

func TestCorrectAddsAnEntryForWhatRenderingMissed(t *testing.T) {
	p := plan(t, onOwnFile, render.Image{Name: "shop", NewTag: "v2"})
	if !p.Correct(build(t).Built) {
		t.Fatal("nothing was corrected, although the file still has the old image")
	}
	write(t, "prod/kustomization.yaml", edited(t, p))
	if built := build(t).Built; p.Correct(built) || p.Check(built) != nil {
		t.Errorf("the build is still not as wanted, with\n%s", edited(t, p))
	}
}

func TestCheckReportsWhatNoEntryCanDo(t *testing.T) {
	p := plan(t, onBase, render.Image{Name: "shop", Container: "side", NewTag: "v2"})
	var got []string
	for _, f := range p.Check(build(t).Built) {
		got = append(got, f.Field(), filepath.ToSlash(f.Message()), f.Help())
	}
	want := []string{
		"spec.containers[1].image",
		"prod/kustomization.yaml would still build shop:1, and not shop:v2",
		"an images entry would also change other containers of that image; use a patch in the kustomization",
	}
	if text := edited(t, p); !slices.Equal(got, want) || text != onBase {
		t.Errorf("got %q, with\n%s", got, text)
	}
}
