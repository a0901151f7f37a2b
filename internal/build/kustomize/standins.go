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
	standInPrefix = "slipway-stand-in-"
	// originKey is a top-level field that says which file an object came from. Kustomize's own
	// origin annotations would change what patches see, and cost the square of the number of patches.
	originKey = standInPrefix + "origin"
)

// errStandIns says that a build must be made from the files as they are.
var errStandIns = errors.New("the build depends on a stand-in")

// standIns are the stubs and origin fields that one run of kustomize is shown, and that its output must not have.
type standIns struct {
	memo  *snapshot.Memo
	users schemaUsers
	// eligible has the real paths of the files of objects, unless they are also read as patches or as data.
	eligible map[string]bool

	// paths has those of the files, by the values of their origin fields.
	paths map[string]string
	// schemas has the printed text of each stub, once for each time that it was shown.
	schemas map[string][][]byte
	// hashesObjects says that a name may get a hash of its whole object.
	hashesObjects bool
}

// newStandIns gives nil for a phased build, since a function needs the objects as they are.
func newStandIns(b *build) *standIns {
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
	return &standIns{
		memo: b.input.Memo, users: b.schemaUsers(), eligible: eligible,
		paths: map[string]string{}, schemas: map[string][][]byte{},
	}
}

// firstKey matches up to the first key of a document that is a block mapping.
var firstKey = lazy.Regexp(`\A((?:[ \t]*(?:#.*)?\r?\n)*)[a-zA-Z]+:\s`)

// insert gives the text that kustomize is to see for a file. A nil standIns changes nothing.
func (s *standIns) insert(real string, text []byte) (shown []byte) {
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

func (s *standIns) stubbedBody(document *yamltext.Document) []byte {
	crd := stubSchemas(s.memo, document)
	if crd == nil || s.users.mayUse(crd) {
		return document.Body()
	}
	for i, stub := range stubsIn(crd.Node) {
		s.schemas[stub] = append(s.schemas[stub], crd.schemas[i])
	}
	return crd.Tree.Document.Body()
}

// print gives a built object's text without stand-ins, and its file's real path if that is known.
// It fails if kustomize has moved, copied or hashed a stand-in.
func (s *standIns) print(object *resource.Resource) (text []byte, origin string, err error) {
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
	if err != nil || s.hashesObjects || bytes.Count(text, []byte(standInPrefix)) != len(stubs) {
		return nil, "", errStandIns
	}
	for _, stub := range stubs {
		if len(s.schemas[stub]) == 0 {
			return nil, "", errStandIns
		}
		text = bytes.Replace(text, []byte(" "+stub+"\n"), s.schemas[stub][0], 1)
		s.schemas[stub] = s.schemas[stub][1:]
	}
	return text, origin, nil
}
