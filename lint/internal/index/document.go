package index

import (
	"slices"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// smallDocument is the size below which what the memo keeps of a document is about as large as its text.
const smallDocument = 4 << 10

// Document is one document of an index. Its objects are found on first use.
type Document struct {
	*yamltext.Document
	// Unit is nil for a document that only defines kinds.
	Unit *unit.Unit
	// Findings are those of parsing it. Read sets them.
	Findings []finding.Finding

	*origin
	entries []Entry
	// room holds the entry of a document with one object, which spares the collector as many small values.
	room [1]Entry
	// digest is that of the body. It is zero if rendering has changed the tree.
	digest   memo.Digest
	reading  sync.Mutex
	isRead   atomic.Bool
	position int32
}

// origin is what the documents of one batch share.
type origin struct {
	index    *Index
	batch    *manifest.Batch
	existing bool
}

// Parse gives the document's tree, and does not keep it.
func (d *Document) Parse() *manifest.Parsed { return d.batch.Parse(int(d.position)) }

func (d *Document) keep() *manifest.Parsed { return d.batch.Keep(int(d.position)) }

// Read gives the document's objects. It calls parse only if neither this index nor the memo has met the text.
func (d *Document) Read(parse func() *manifest.Parsed) []Entry {
	d.reading.Lock()
	defer d.reading.Unlock()
	if d.isRead.Load() {
		return d.entries
	}
	headers := d.recall(parse)
	isMemoised := headers != nil
	if !isMemoised {
		headers, d.Findings = d.headersOf(parse()), parse().Findings
	}
	d.entries = slices.Grow(d.room[:0], len(headers))[:len(headers)]
	for i, header := range headers {
		d.entries[i] = Entry{
			Header:     header,
			Document:   d,
			Scope:      d.index.catalog.Scope(header.GroupKind()),
			Item:       int32(i),
			IsMemoised: isMemoised,
		}
	}
	d.isRead.Store(true)
	return d.entries
}

// readAndKeep is Read for a document whose tree may be asked for. That of a CRD is not, and is most of a large repository.
func (d *Document) readAndKeep() []Entry {
	entries := d.Read(d.keep)
	if len(entries) == 1 && entries[0].Definition != nil && !d.existing && !d.batch.IsEdited() {
		d.batch.Release(int(d.position))
	}
	return entries
}

// recall gives the headers that the memo has or takes for the text, or nil.
func (d *Document) recall(parse func() *manifest.Parsed) []Header {
	if d.batch.IsEdited() {
		return nil
	}
	d.digest = memo.OfText(d.Body())
	reader := d.index.reader
	switch {
	case d.Opening() != yamltext.Usual: // it is judged by the lines before its body, too
		return nil
	case len(d.Body()) < smallDocument && reader.Headers.Len() >= reader.MaxSmallDocuments:
		headers, _ := reader.Headers.Peek(d.digest)
		return headers
	}
	return reader.Headers.Get(d.digest, func() []Header {
		if tree := parse(); isMemoisable(tree) {
			return d.headersOf(tree)
		}
		return nil
	})
}

// isMemoisable reports whether a text gives the same objects in any file, and their headers hold no tree.
// A finding may name a line, aliases share a limit with other documents, and only its file's name explains a missing kind.
func isMemoisable(tree *manifest.Parsed) bool {
	return len(tree.Findings) == 0 && !tree.HasAliases() && !slices.ContainsFunc(tree.Objects, func(o *manifest.Object) bool {
		return o.Kind == "" || o.APIVersion == "" || o.GroupKind() == manifest.CRDKind && len(tree.Objects) > 1
	})
}

func (d *Document) headersOf(tree *manifest.Parsed) (headers []Header) {
	for _, o := range tree.Objects {
		traits := Traits{GenerateName: yamlnode.TextAt(o.Node, "metadata", "generateName"), IsLocal: o.IsLocal()}
		if o.GroupKind() == manifest.CRDKind {
			traits.Definition = d.definitionOf(o, len(tree.Objects) == 1)
		}
		header := Header{Namespace: o.Namespace(), Name: o.Name(), Traits: noTraits}
		header.Type = d.index.reader.types.Get(Type{o.GroupVersionKind, o.APIVersion}, func(t Type) *Type { return &t })
		if traits != *noTraits {
			header.Traits = new(traits)
		}
		headers = append(headers, header)
	}
	return headers
}

// Definition is what a CustomResourceDefinition adds to a catalog.
type Definition struct {
	*openapi.CRD
	// Spec is the same for two CRDs that differ only in their metadata.
	Spec memo.Digest
}

// definitionOf holds only the text of a CRD that has a document to itself, and parses that again if a schema is needed.
func (d *Document) definitionOf(crd *manifest.Object, isAlone bool) *Definition {
	reload := func() *yaml.Node { return crd.Node }
	if text := d.Document; isAlone && !d.batch.IsEdited() {
		reload = func() *yaml.Node { return manifest.Parse(text).Objects[0].Node }
	}
	return &Definition{CRD: d.index.catalog.ReadCRD(crd.Node, reload), Spec: memo.OfNode(crd.Get("spec"))}
}

// mayHave reports whether the document may have an object of a kind, and mentions a word.
func (d *Document) mayHave(kind, word string) bool {
	if d.isRead.Load() && !d.has(kind) {
		return false
	}
	return d.Mentions(word) && (word == kind || d.Mentions(kind))
}

func (d *Document) has(kind string) bool {
	for i := range d.entries {
		if d.entries[i].Kind == kind {
			return true
		}
	}
	return false
}

// Unreadable gives the findings that say why the document, or an item of it, gave no object.
func (d *Document) Unreadable() []finding.Finding {
	return (&manifest.Parsed{Findings: d.Findings}).Unreadable()
}
