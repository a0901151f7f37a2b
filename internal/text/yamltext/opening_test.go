package yamltext

import (
	"errors"
	"io"
	"strings"
	"testing"

	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// kubectlReads counts the objects that kubectl's decoder returns. It is -1 if the decoder refuses the text.
func kubectlReads(text string) (objects int) {
	decoder := kubeyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var object map[string]int
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects
		case err != nil:
			return -1
		case object != nil:
			objects++
		}
	}
}

func TestOpeningIsUsualOnlyIfKubectlReadsEveryDocument(t *testing.T) {
	breaks := []string{"\n", "\r\n", "\r", "\u0085", "\u2028", "\u2029"}
	for _, form := range []string{
		"a: 1<---> b: 2", "a: 1<--- # next> b: 2", "a: 1<...\n---> b: 2", "a: 1<...> b: 2", "a: 1<---\n---> b: 2",
		"# first<---> a: 1", "---> a: 1<", "--- # first> a: 1<", "a: 1<--->", "a: 1<# last>",
		"%YAML 1.1<---> a: 1", "%TAG ! tag:example.com,2000:<# note\n\n---> a: 1",
		"a: 1\n...<%YAML 1.1\n---> b: 2", "a: 1\n---<%YAML 1.1\n---> b: 2", "a: 1<%YAML 1.1\n---> b: 2",
	} {
		for _, first := range breaks {
			for _, second := range breaks {
				text := strings.NewReplacer("<", first, "> ", second, ">", second).Replace(form)
				objects, isReported := 0, false
				for _, document := range NewText("", []byte(text)).Documents() {
					tree := document.Parse()
					if tree.Root != nil {
						objects++
					}
					isReported = isReported || tree.IsBroken() || tree.Root != nil && document.Opening() != Usual
				}
				want := strings.Count(form, ": ")
				if read := kubectlReads(text); !isReported && (read != want || objects != want) {
					t.Errorf("%q passes with %d objects, and kubectl reads %d", text, objects, read)
				} else if isReported && read == want && !strings.ContainsAny(text, "\u0085\u2028\u2029") {
					t.Errorf("%q is reported, although kubectl reads it", text)
				}
			}
		}
	}
}

func TestOpeningSpan(t *testing.T) {
	for text, want := range map[string]struct {
		line int
		text string
	}{
		"# about\n%YAML 1.1\n%TAG ! x\n\n---\na: 1\n": {2, "%YAML 1.1"},
		"a: 1\r\r--- # b\rb: 2\r":                     {3, "--- # b"},
	} {
		documents := NewText("", []byte(text)).Documents()
		span := documents[len(documents)-1].OpeningSpan()
		if span.Line != want.line || span.Excerpt().Text != want.text {
			t.Errorf("%q: got line %d, %q", text, span.Line, span.Excerpt().Text)
		}
	}
}
