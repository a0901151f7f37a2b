package yamltext

import (
	"encoding/json"
	"reflect"
	"testing"

	"go.yaml.in/yaml/v3"
	kubernetesyaml "sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var readerSeeds = []string{
	"a: [yes, No, on, OFF, y, n, 'yes', true]\n",
	"a: [010, 0o10, 0x1F, 0b11, 1_000, 1e3, 1.0, .5, -0, +1, 1:30, 08, 18446744073709551615]\n",
	"a: [~, null, '', 2001-01-01, 2001-01-01T00:00:00Z, =]\nb:\n",
	"1: a\n1.5: b\ntrue: c\noff: d\n0x10: e\n",
	"a: !!str 1\nb: !!binary aGk=\nc: !!float 1\nd: !custom e\nf: [! 1, ! yes, ! ]\n",
	"a: &a {x: 1, z: [2]}\nb: *a\nc:\n  <<: *a\n  x: 2\nd:\n  <<: [{x: 3}, *a]\n",
	"a: |+\n  one\n\nb: >-\n  two\n  three\nc: \"four\\n\n  five\"\n",
	"a:\r\n- b: é # comment\r\n  c: 'it''s'\r\n",
	"apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n  data: {a: b}\n",
	"{\"a\": [1, {\"b\": null}]}\n{\"c\": \"\\ud83d\\ude00\"}",
	"a: b\n--- # two\n? c\n: d\n...\n",
	"a: {{ b }}\n\tc: \"d\n",
}

// FuzzRead checks that the documents cover any text, that each flaw has a position and a message,
// and that the values are the same as from Kubernetes' own YAML reader.
func FuzzRead(f *testing.F) {
	for _, seed := range readerSeeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		source, err := NewSource("in.yaml", data)
		if err != nil {
			return
		}
		covered := 0
		for _, document := range source.Documents() {
			if document.start != covered {
				t.Fatalf("a document starts at %d, and the one before ends at %d", document.start, covered)
			}
			covered = document.end
			for _, flaw := range document.Parse().Flaws {
				if flaw.Span.Line < 1 || flaw.Span.Column < 1 || flaw.Message == "" {
					t.Errorf("a flaw lacks its position or message: %+v", flaw)
				}
			}
			if tree := document.Parse(); yamlnode.IsMapping(tree.Root) && tree.Flaws == nil {
				compareWithKubernetes(t, forParser(document.Body()), tree.Root)
			}
		}
		if covered != len(source.Text) {
			t.Errorf("the documents cover %d of %d bytes", covered, len(source.Text))
		}
	})
}

func compareWithKubernetes(t *testing.T, text []byte, root *yaml.Node) {
	ours := yamlnode.AppendJSON(nil, root)
	var got, want map[string]any
	if err := json.Unmarshal(ours, &got); err != nil {
		t.Fatalf("%s is not JSON: %v", ours, err)
	}
	theirs, err := kubernetesyaml.YAMLToJSON(text)
	if err == nil && json.Unmarshal(theirs, &want) == nil && !reflect.DeepEqual(got, want) {
		t.Errorf("read %q as %s, and Kubernetes as %s", text, ours, theirs)
	}
}
