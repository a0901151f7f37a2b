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

// smallDocument is the size below which a document's entry in the memo is about as large as its text.
const smallDocument = 4 << 10

// Document is one document of an index. Its objects are found on first use.
type Document struct {
	*yamltext.Document
	// Unit is nil for a document that only defines kinds.
	Unit *unit.Unit
	// Findings are the faults found in parsing the document. Read sets them.
	Findings []finding.Finding

	index    *Index
	batch    *manifest.Batch
	position int
	existing bool

	reading sync.Once
	entries []Entry
	// single backs entries for the usual document with one object, which saves an allocation for each document.
	single [1]Entry
	// digest is the digest of the body. It is zero if rendering has changed the tree.
	digest memo.Digest
}

// Parse returns the document's tree, and does not cache it.
func (d *Document) Parse() *manifest.Parsed { return d.batch.Parse(d.position) }

// Read returns the document's objects. It calls parse only if neither this index nor the memo has seen the text.
func (d *Document) Read(parse func() *manifest.Parsed) []Entry {
	d.reading.Do(func() {
		headers := d.memoisedHeaders(parse)
		isMemoised := headers != nil
		if !isMemoised {
			headers = d.headersOf(parse())
			d.Findings = parse().Findings
		}
		d.entries = d.single[:0]
		for i, header := range headers {
			d.entries = append(d.entries, Entry{
				Header:     header,
				Document:   d,
				Scope:      d.index.catalog.Scope(header.GroupKind()),
				Item:       i,
				IsMemoised: isMemoised,
			})
		}
	})
	return d.entries
}

// readAll reads some documents in parallel and lists their objects. It retains no tree.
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

// memoisedHeaders returns the document's headers from the memo, and adds them first if needed.
// It returns nil if they cannot be memoised.
func (d *Document) memoisedHeaders(parse func() *manifest.Parsed) []Header {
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

// isMemoisable reports whether a text yields the same objects in any file, with headers that retain no tree.
// A finding may name a line, and aliases share a limit with the file's other documents.
func isMemoisable(tree *manifest.Parsed) bool {
	if len(tree.Findings) > 0 || tree.HasAliases() {
		return false
	}
	return !slices.ContainsFunc(tree.Objects, func(o *manifest.Object) bool {
		lacksType := o.Kind == "" || o.APIVersion == "" // only the file's name can explain that
		return lacksType || definesKind(o) && len(tree.Objects) > 1
	})
}

func (d *Document) headersOf(tree *manifest.Parsed) (headers []Header) {
	for _, o := range tree.Objects {
		objectType := Type{o.GroupVersionKind, o.APIVersion}
		header := Header{
			Type:         d.index.reader.types.Get(objectType, func(t Type) *Type { return &t }),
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

// crdOf returns a CRD itself, or the CRD that Gatekeeper generates from a ConstraintTemplate.
func crdOf(o *manifest.Object) *yaml.Node {
	if o.GroupKind() == template.Kind {
		return template.CRD(o.Node)
	}
	return o.Node
}

// Definition is what a CustomResourceDefinition adds to a catalog.
type Definition struct {
	*openapi.CRD
	// Spec is the digest of the CRD's spec, so it is equal for two CRDs that differ only in their metadata.
	Spec memo.Digest
}

// definitionOf reads a CRD. If the CRD is alone in its document, the definition retains only the text,
// and parses it again when a schema is needed.
func (d *Document) definitionOf(o *manifest.Object, isAlone bool) *Definition {
	crd := crdOf(o)
	reload := func() *yaml.Node { return crd }
	if text := d.Document; isAlone && !d.batch.IsEdited() {
		reload = func() *yaml.Node { return crdOf(manifest.Parse(text).Objects[0]) }
	}
	return &Definition{CRD: d.index.catalog.ReadCRD(crd, reload), Spec: memo.OfNode(yamlnode.Get(crd, "spec"))}
}

// Unreadable returns the findings that say why the document, or one of its items, yielded no object.
func (d *Document) Unreadable() []finding.Finding {
	return (&manifest.Parsed{Findings: d.Findings}).Unreadable()
}
