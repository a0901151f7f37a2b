package kustomize

import (
	"bytes"
	"testing"
)

// FuzzSchemasIn checks that the schemas which the scanner finds are stretches of the text that do not overlap,
// since stubSchemas cuts the text at them.
func FuzzSchemasIn(f *testing.F) {
	for text := range crdFiles {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		previousEnd := 0
		for found := range schemasIn(text) {
			if found.start < previousEnd || found.end < found.start || found.end > len(text) {
				t.Fatalf("%q has a schema at %d:%d, after one up to %d", text, found.start, found.end, previousEnd)
			}
			if !bytes.Contains(found.entry, text[found.start:found.end]) {
				t.Fatalf("%q has the entry %q for the schema at %d:%d", text, found.entry, found.start, found.end)
			}
			previousEnd = found.end
		}
	})
}
