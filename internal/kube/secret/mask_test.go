package secret

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestMaskKeepsEachLineOfASource(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
	const public = "apiVersion: v1\nkind: Namespace\nmetadata: {name: db} # ours\n---\n"
	for text, want := range map[string]string{
		public: public,
		public + head + "stringData:\n  user: jo # was al\n": public + head + "stringData:\n  user: *** #***\n",
		head + "stringData:\n  password: hunter22\n":         head + "stringData:\n  password: ***\n",
		head + "stringData:\n  key: |\n    a\n    b\n":       head + "stringData:\n  key: ***\n***\n***\n",
		head + "stringData:\n  user: jo #\n":                 head + "stringData:\n  user: *** #\n",
	} {
		if got := string(Mask(yamltext.NewText("in.yaml", []byte(text)))); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
