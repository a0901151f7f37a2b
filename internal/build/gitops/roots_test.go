package gitops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func linksNamed(names ...string) (text []byte) {
	for _, name := range names {
		text = fmt.Appendf(text, "---\napiVersion: example.com/v1\nkind: Link\nmetadata: {name: %s}\nspec: {}\n", name)
	}
	return text
}

// followLinks follows a folder whose Links a and b each deploy one more. It calls step whenever the controller works.
func followLinks(ctx context.Context, t *testing.T, step func()) ([]*unit.Unit, error) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "links.yaml"), linksNamed("a", "b"), 0o600); err != nil {
		t.Fatal(err)
	}
	input, err := load.List(ctx, files.Disk(nil), []string{folder}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	tasks, err := plain.Claim(input)
	if err != nil {
		t.Fatal(err)
	}
	follow := func(_ *Cluster, o Object) UnitSpec {
		step()
		return UnitSpec{BuildLast: true, Build: func() (unit.Built, error) {
			step()
			return unit.FromSource(yamltext.NewText("", linksNamed(o.Name()[:1]+"-child")), nil), nil
		}}
	}
	links := Controller{Kind: schema.GroupKind{Group: "example.com", Kind: "Link"}, Follow: follow}
	return Follow(input, []Controller{links}, tasks)
}

func TestEachObjectIsFollowedOnce(t *testing.T) {
	units, err := followLinks(t.Context(), t, func() {})
	var names []string
	for _, u := range units {
		names = append(names, u.Name)
	}
	want := []string{"plain files in .", ".: Link a", ".: Link b", ".: Link a-child", ".: Link b-child"}
	if err != nil || !slices.Equal(names, want) {
		t.Errorf("got %q and %v, want %q", names, err, want)
	}
}

func TestCancellingAtAnyStepEndsWithItsError(t *testing.T) {
	var steps atomic.Int32
	if _, err := followLinks(t.Context(), t, func() { steps.Add(1) }); err != nil {
		t.Fatal(err)
	}
	for last := range steps.Load() {
		ctx, cancel := context.WithCancel(t.Context())
		var taken atomic.Int32
		_, err := followLinks(ctx, t, func() {
			if taken.Add(1) > last {
				cancel()
			}
		})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled at step %d: got %v", last, err)
		}
	}
}
