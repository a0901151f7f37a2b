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

// File is any file of a chart, or a values file. It is split into documents and parsed only when that is needed.
type File struct {
	Path   string
	Source *yamltext.Source
	// Trees parses the file as YAML.
	Trees func() []*yamltext.Tree

	documents func() []*yamltext.Document
}

// NewFile returns a File for a text, which must have no byte-order mark. For sortsAs, see yamltext.Source.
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

// LocationAt returns the location of size bytes at an offset, cut off at the end of the line.
// The text need not be YAML.
func (f *File) LocationAt(offset, size int) finding.Location {
	text := f.Source.Text
	if len(text) == 0 {
		return finding.Location{File: f.Path}
	}
	offset = min(offset, len(text)-1)
	documents := f.documents()
	next := sort.Search(len(documents), func(i int) bool { return documents[i].Start() > offset })
	document := documents[max(0, next-1)]
	offset = max(offset, document.Offset())
	from := offset - document.Offset()
	if end := bytes.IndexAny(document.Body()[from:], "\r\n"); end >= 0 {
		size = min(size, end)
	}
	return finding.LocationOf(yamltext.Span{
		Document: document,
		From:     from,
		To:       min(from+size, len(document.Body())),
		Line:     1 + bytes.Count(text[:offset], []byte("\n")),
		Column:   1 + utf8.RuneCount(text[bytes.LastIndexByte(text[:offset], '\n')+1:offset]),
	})
}

// LocationOf returns the location of the field at a path in the file's YAML, or of its nearest ancestor that exists.
func (f *File) LocationOf(path ...yamlnode.PathElement) finding.Location {
	for _, tree := range f.Trees() {
		if tree.Root != nil {
			location := manifest.WholeTree(tree).Location(yamlnode.Path(path).From(tree.Root))
			location.Exact = false
			return location
		}
	}
	return f.LocationAt(0, 1)
}

// Flaws returns the findings that keep Helm from reading the file as YAML. Helm accepts duplicate keys.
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

// isOverLimit reports whether the file is too large for Helm's parser once its aliases are expanded.
// Only a file that is large, or whose aliases could make it so, is parsed to find out.
func (f *File) isOverLimit() bool {
	text := f.Source.Text
	mayExpand := bytes.Contains(text, []byte("&")) && len(text)*bytes.Count(text, []byte("*")) > yamltext.MaxObject
	if len(text) <= yamltext.MaxObject && !mayExpand {
		return false
	}
	return slices.ContainsFunc(f.Flaws(), func(flaw finding.Finding) bool { return flaw.Rule() == finding.Limit })
}
