package charts

import (
	"bytes"
	"slices"
	"sort"
	"sync"
	"unicode/utf8"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// File is a template, a file of values or any other of a chart. It is split and parsed only for a finding.
type File struct {
	Path   string
	Source *yamltext.Source
	// Trees parses the file as YAML.
	Trees func() []*yamltext.Tree

	documents func() []*yamltext.Document
}

// NewFile takes text without a byte-order mark.
func NewFile(path string, text []byte, sortsAs string) *File {
	f := &File{Path: path, Source: yamltext.NewText(path, text)}
	f.Source.SortsAs = sortsAs
	f.documents = sync.OnceValue(f.Source.Documents)
	f.Trees = sync.OnceValue(func() (trees []*yamltext.Tree) {
		for _, document := range f.documents() {
			trees = append(trees, document.Parse())
		}
		return trees
	})
	return f
}

// LocationAt is the place of some bytes of the text, which need not be YAML. It ends with its line at the latest.
func (f *File) LocationAt(offset, size int) finding.Location {
	text, documents := f.Source.Text, f.documents()
	if len(text) == 0 {
		return finding.Location{File: f.Path}
	}
	offset = min(offset, len(text)-1)
	document := documents[max(0, sort.Search(len(documents), func(i int) bool { return documents[i].Start() > offset })-1)]
	offset = max(offset, document.Offset())
	from := offset - document.Offset()
	if end := bytes.IndexAny(document.Body()[from:], "\r\n"); end >= 0 {
		size = min(size, end)
	}
	return finding.LocationOf(yamltext.Span{
		Document: document, From: from, To: min(from+size, len(document.Body())),
		Line:   1 + bytes.Count(text[:offset], []byte("\n")),
		Column: 1 + utf8.RuneCount(text[bytes.LastIndexByte(text[:offset], '\n')+1:offset]),
	})
}

// LocationOf follows a route in the file's YAML as far as it leads.
func (f *File) LocationOf(path ...yamlnode.PathElement) finding.Location {
	for _, tree := range f.Trees() {
		if tree.Root != nil {
			location := manifest.Data(tree).Location(yamlnode.Path(path).From(tree.Root))
			location.Exact = false
			return location
		}
	}
	return f.LocationAt(0, 1)
}

// Flaws are what keeps the file from being read as YAML. Helm takes the later of two equal keys.
func (f *File) Flaws() (flaws []finding.Finding) {
	for _, tree := range f.Trees() {
		for _, flaw := range manifest.FlawsOf(tree) {
			if flaw.Rule() != finding.DuplicateKey {
				flaws = append(flaws, flaw)
			}
		}
	}
	return flaws
}

// isOverLimit keeps from Helm's parser what would swell in it. Only a file that is large or may have aliases is parsed for that.
func (f *File) isOverLimit() bool {
	text := f.Source.Text
	mayBeOver := len(text) > yamltext.MaxObject || bytes.Contains(text, []byte("&")) && len(text)*bytes.Count(text, []byte("*")) > yamltext.MaxObject
	return mayBeOver && slices.ContainsFunc(f.Flaws(), func(flaw finding.Finding) bool { return flaw.Rule() == finding.Limit })
}
