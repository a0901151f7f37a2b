package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const (
	// markerPrefix starts every key and value that Slipway adds to what kustomize reads.
	markerPrefix = "slipway-stub-"
	// originKey is a top-level field that says which file an object came from. Kustomize's own
	// origin annotations would change what patches see, and cost the square of the number of patches.
	originKey = markerPrefix + "origin"
)

// errStubs means that a build must be made again from the files as they are.
var errStubs = errors.New("the build depends on a stub")

// stubSet has the schema stubs and origin fields that one run of kustomize is shown. The output must not have them.
type stubSet struct {
	memo  *snapshot.Memo
	users schemaUsers
	// eligible has the real paths of the resource files, unless they are also read as patches or as data.
	eligible map[string]bool

	// paths maps the value of each origin field to the real path of its file.
	paths map[string]string
	// schemas maps each stub to its printed schema, once for each time that the stub was shown.
	schemas map[string][][]byte
	// hashesObjects means that a name may get a hash of its whole object.
	hashesObjects bool
}

// newStubSet returns nil for a phased build, since a function needs the objects as they are.
func newStubSet(b *build) *stubSet {
	if b.isPhased() {
		return nil
	}
	eligible := map[string]bool{}
	for _, f := range b.resources() {
		eligible[f.real] = true
	}
	for _, l := range b.layers {
		for _, f := range slices.Concat([]*file{l.file}, l.settings, l.data) {
			delete(eligible, f.real)
		}
	}
	return &stubSet{
		memo:     b.input.Memo,
		users:    b.schemaUsers(),
		eligible: eligible,
		paths:    map[string]string{},
		schemas:  map[string][][]byte{},
	}
}

// firstKey matches up to the first key of a document that is a block mapping.
var firstKey = lazy.Regexp(`\A((?:[ \t]*(?:#.*)?\r?\n)*)[a-zA-Z]+:\s`)

// insert returns a file's text with stubs and origin fields. A nil receiver changes nothing.
func (s *stubSet) insert(real string, text []byte) (shown []byte) {
	if s == nil {
		return text
	}
	s.hashesObjects = s.hashesObjects || bytes.Contains(text, []byte("needsHashSuffix"))
	source := yamltext.NewText("", text)
	if !s.eligible[real] || !bytes.Equal(source.Text, text) {
		return text
	}
	origin := fmt.Sprint("file", len(s.paths))
	s.paths[origin] = real
	for _, document := range source.Documents() {
		shown = append(shown, text[document.Start():document.Offset()]...)
		body := s.stubbedBody(document)
		if match := firstKey().FindSubmatch(body); match != nil {
			shown = fmt.Appendf(shown, "%s%s: %s\n", match[1], originKey, origin)
			body = body[len(match[1]):]
		}
		shown = append(shown, body...)
	}
	return shown
}

func (s *stubSet) stubbedBody(document *yamltext.Document) []byte {
	crd := stubSchemas(s.memo, document)
	if crd == nil || s.users.mayUse(crd) {
		return document.Body()
	}
	for i, stub := range stubsIn(crd.Node) {
		s.schemas[stub] = append(s.schemas[stub], crd.schemas[i])
	}
	return crd.Tree.Document.Body()
}

// print returns a built object's text with its real schemas and no origin field, and the real path of its file if
// that is known. It fails if kustomize has moved, copied or hashed a stub.
func (s *stubSet) print(object *resource.Resource) (text []byte, origin string, err error) {
	if s == nil {
		text, err = asYAML(object)
		return text, "", err
	}
	origin = s.paths[yamlnode.TextAt(object.YNode(), originKey)]
	if origin != "" {
		yamlnode.Delete(object.YNode(), originKey)
	}
	text, err = asYAML(object)
	stubs := stubsIn(object.YNode())
	if err != nil || s.hashesObjects || bytes.Count(text, []byte(markerPrefix)) != len(stubs) {
		return nil, "", errStubs
	}
	for _, stub := range stubs {
		if len(s.schemas[stub]) == 0 {
			return nil, "", errStubs
		}
		text = bytes.Replace(text, []byte(" "+stub+"\n"), s.schemas[stub][0], 1)
		s.schemas[stub] = s.schemas[stub][1:]
	}
	return text, origin, nil
}
