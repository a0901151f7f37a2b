package image

import (
	"strings"
	"testing"

	"github.com/distribution/reference"
)

// FuzzSplit compares the parts of each valid reference with those from the runtimes' own parser.
func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		"nginx", "team/web:1.0", "localhost:5000/web", "index.docker.io/web:1", "[::1]:5000/a/b:c",
		"example.com/web:1@sha256:" + strings.Repeat("0", 64),
		"${REGISTRY:-a/b}/web:${TAG}", "a::b@@", "--image=oci://example.com/a:1.",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Split(text)
		if !strings.HasPrefix(text, got.Name) || Split(got.String()) != got {
			t.Fatalf("%#v is not %q", got, text)
		}
		for mention := range Mentions("image", text) {
			if !strings.Contains(text, mention.Name) {
				t.Fatalf("%q does not mention %q", text, mention.Name)
			}
		}
		named, err := reference.ParseNormalizedNamed(text)
		if err != nil || got.Name != strings.ToLower(got.Name) { // that parser reads a word with a capital as a host
			return
		}
		full := Reference{Qualify(got.Name), got.Tag, got.Digest}
		if full.Name != named.Name() || full.String() != named.String() {
			t.Fatalf("got %#v, want %s", full, named)
		}
	})
}
