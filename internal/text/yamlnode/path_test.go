package yamlnode_test

import (
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// FuzzFollow shows that a path leads back to the node that it was written for, whatever its keys hold.
func FuzzFollow(f *testing.F) {
	f.Add("spec", "example.com/key", "spec[1].absent")
	f.Add("", "a]b[", "[][1][")
	f.Add("a.b", "0", "a.b[-1]")
	f.Fuzz(func(t *testing.T, outer, inner, other string) {
		leaf, item, root := yamlnode.NewString("leaf"), yamlnode.NewMapping(), yamlnode.NewMapping()
		yamlnode.Set(item, inner, leaf)
		yamlnode.Set(root, outer, yamlnode.NewList(yamlnode.NewMapping(), item))
		path := yamlnode.FormatPath(yamlnode.StepsBetween(root, leaf))
		if reached, rest := yamlnode.Follow(root, path); reached != leaf || rest != "" {
			t.Fatalf("%q stops before %q", path, rest)
		}
		if reached, rest := yamlnode.Follow(root, other); reached == nil || !strings.HasSuffix(other, rest) {
			t.Fatalf("%q leaves %q", other, rest)
		}
	})
}
