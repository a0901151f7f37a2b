package kustomize

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// FuzzPrint takes a value as it is written, and a text that replaces a scalar's as a transformer's would.
func FuzzPrint(f *testing.F) {
	for _, written := range []string{
		"a", "'1'", "1", "010", "1e3", "4294967296", "true", "True", "yes", "'on'", "null", "", "2001-01-01",
		"!!str 1", "[]", "{}", "[a, {b: 1}]", "{b10: 1, b9: 2, B: 3, 1: 4}", "{b10: 1, b9: 2, B: 3}", "{a: 1, a: 2}",
		"|\n  a\n   b\n", "|+\n  a\n\n", ">\n  a\n\n   b\n", strings.Repeat("long ", 40),
	} {
		for _, set := range []string{
			"", "b", "2", "false", "no", "1.5", "<a&b>", "a: b", "a \nb", "\na", " a\nb", "é\u2028", "~", "<<",
			" a", "\ta\nb", "a\n\tb", "é\u00a0😀", "\u0085", "9007199254740993",
		} {
			f.Add(written, set)
		}
	}
	f.Fuzz(func(t *testing.T, written, set string) {
		node, err := kyaml.Parse("key: " + written)
		if err != nil || node.YNode().Kind != kyaml.MappingNode {
			return
		}
		if value := node.YNode().Content[1]; value.Kind == kyaml.ScalarNode && set != "" {
			value.Value = set
		}
		object := &resource.Resource{RNode: *node}
		got, gotErr := asYAML(object)
		want, wantErr := object.AsYAML()
		if string(got) != string(want) || (gotErr == nil) != (wantErr == nil) {
			t.Errorf("%q set to %q prints as %q (%v), and by kustomize as %q (%v)",
				written, set, got, gotErr, want, wantErr)
		}
		if _, isPlain := plainValue(object.YNode()); isPlain {
			asJSON, _ := object.MarshalJSON()
			err := object.UnmarshalJSON(asJSON)
			if patched, _ := object.AsYAML(); err != nil || string(patched) != string(want) {
				t.Errorf("%q set to %q prints as %q after a JSON patch (%v), and before as %q",
					written, set, patched, err, want)
			}
		}
	})
}
