package index

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/template"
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

	index    *Index
	batch    *manifest.Batch
	position int
	existing bool

	reading sync.Once
	entries []Entry
	// room holds the entry of a document with one object, which spares the collector as many small values.
	room [1]Entry
	// digest is that of the body. It is zero if rendering has changed the tree.
	digest memo.Digest
}

// Parse gives the document's tree, and does not keep it.
func (d *Document) Parse() *manifest.Parsed { return d.batch.Parse(d.position) }

// Read gives the document's objects. It calls parse only if neither this index nor the memo has met the text.
func (d *Document) Read(parse func() *manifest.Parsed) []Entry {
	d.reading.Do(func() {
		headers := d.recall(parse)
		isMemoised := headers != nil
		if !isMemoised {
			headers = d.headersOf(parse())
			d.Findings = parse().Findings
		}
		d.entries = d.room[:0]
		for i, header := range headers {
			scope := d.index.catalog.Scope(header.GroupKind())
			d.entries = append(d.entries, Entry{Header: header, Document: d, Scope: scope, Item: i, IsMemoised: isMemoised})
		}
	})
	return d.entries
}

// readAll lists the objects of some documents, and keeps no tree.
func readAll(documents []*Document) []*Entry {
	parallel.Each(len(documents), func(i int) { documents[i].Read(sync.OnceValue(documents[i].Parse)) })
	return entriesOf(documents)
}

// entriesOf lists the objects of documents that have been read.
func entriesOf(documents []*Document) (all []*Entry) {
	for _, document := range documents {
		for i := range document.entries {
			all = append(all, &document.entries[i])
		}
	}
	return all
}

// recall gives the headers that the memo has or takes for the text, or nil.
func (d *Document) recall(parse func() *manifest.Parsed) []Header {
	if d.batch.IsEdited() {
		return nil
	}
	d.digest = memo.OfText(d.Body())
	reader := d.index.reader
	fits := len(d.Body()) >= smallDocument || reader.Headers.Fits(d.digest, reader.MaxSmallDocuments)
	// A document with an unusual opening is judged by the lines before its body, too.
	if !fits || d.Opening() != yamltext.Usual {
		return nil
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
		return o.Kind == "" || o.APIVersion == "" || definesKind(o) && len(tree.Objects) > 1
	})
}

func (d *Document) headersOf(tree *manifest.Parsed) (headers []Header) {
	for _, o := range tree.Objects {
		header := Header{
			Type:         d.index.reader.types.Get(Type{o.GroupVersionKind, o.APIVersion}, func(t Type) *Type { return &t }),
			Namespace:    o.Namespace(),
			Name:         o.Name(),
			GenerateName: yamlnode.TextAt(o.Node, "metadata", "generateName"),
			IsLocal:      o.IsLocal(),
		}
		if definesKind(o) {
			header.Definition = d.definitionOf(o, len(tree.Objects) == 1)
		}
		headers = append(headers, header)
	}
	return headers
}

func definesKind(o *manifest.Object) bool {
	return o.GroupKind() == manifest.CRDKind || o.GroupKind() == template.Kind
}

// crdOf gives a CRD itself, or the one that Gatekeeper makes of a ConstraintTemplate.
func crdOf(o *manifest.Object) *yaml.Node {
	if o.GroupKind() == template.Kind {
		return template.CRD(o.Node)
	}
	return o.Node
}

// Definition is what a CustomResourceDefinition adds to a catalog.
type Definition struct {
	*openapi.CRD
	// Spec is the same for two CRDs that differ only in their metadata.
	Spec memo.Digest
}

// definitionOf holds only the text of a CRD that has a document to itself, and parses that again if a schema is needed.
func (d *Document) definitionOf(o *manifest.Object, isAlone bool) *Definition {
	crd := crdOf(o)
	reload := func() *yaml.Node { return crd }
	if text := d.Document; isAlone && !d.batch.IsEdited() {
		reload = func() *yaml.Node { return crdOf(manifest.Parse(text).Objects[0]) }
	}
	return &Definition{CRD: d.index.catalog.ReadCRD(crd, reload), Spec: memo.OfNode(yamlnode.Get(crd, "spec"))}
}

// Unreadable gives the findings that say why the document, or an item of it, gave no object.
func (d *Document) Unreadable() []finding.Finding {
	return (&manifest.Parsed{Findings: d.Findings}).Unreadable()
}
