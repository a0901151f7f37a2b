// Package index finds the objects of a cluster by kind, by name and by label, and knows how complete they are.
//
// While a cluster is judged, its index reads only the documents that mention the kind that is asked for.
// Afterwards, Complete gives the same objects with the facts that the families have kept.
package index

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// Reader makes the indexes of one run.
type Reader struct {
	// Headers outlasts the run. It has those of each document's text, or nil for a text that is not memoised.
	Headers *memo.Map[memo.Digest, []Header]
	// MaxSmallDocuments is the size of Headers from which on it takes only large documents.
	MaxSmallDocuments int
	Owners            map[*yamltext.Source]*unit.Unit
	DefaultNamespace  string

	types lazy.Map[Type, *Type]
}

// Index is safe for concurrent use.
type Index struct {
	// Input is judged. Existing is already in the cluster.
	Input, Existing []Document

	reader  *Reader
	catalog *openapi.Catalog
	// ofKind gives the objects whose kind has some name, in any group.
	ofKind func(kind string) []*Entry
	names  lazy.Map[string, Table[*Entry]]
}

// Index reads nothing yet. The existing objects may be nil.
func (r *Reader) Index(catalog *openapi.Catalog, input, existing *manifest.Batch) *Index {
	x := &Index{reader: r, catalog: catalog}
	x.ofKind = func(kind string) []*Entry { return x.search(kind, kind) }
	x.Input = x.documentsOf(input, false)
	if existing != nil {
		x.Existing = x.documentsOf(existing, true)
	}
	return x
}

func (x *Index) documentsOf(batch *manifest.Batch, existing bool) []Document {
	documents, from := make([]Document, len(batch.Documents)), &origin{x, batch, existing}
	for i, text := range batch.Documents {
		documents[i] = Document{Document: text, Unit: x.reader.Owners[text.Source], origin: from, position: int32(i)}
	}
	return documents
}

// documents yields the input, and then what exists.
func (x *Index) documents(yield func(*Document) bool) {
	for _, documents := range [][]Document{x.Input, x.Existing} {
		for i := range documents {
			if !yield(&documents[i]) {
				return
			}
		}
	}
}

// entries yields the objects that have been read.
func (x *Index) entries(yield func(*Entry) bool) {
	for document := range x.documents {
		for i := range document.entries {
			if !yield(&document.entries[i]) {
				return
			}
		}
	}
}

// Definitions lists those of the input's CRDs, in order.
func (x *Index) Definitions() (definitions []*Definition) {
	for _, crd := range x.Search(manifest.CRDKind, manifest.CRDKind.Kind) {
		if !crd.IsExisting() {
			definitions = append(definitions, crd.Definition)
		}
	}
	return definitions
}

// SetCatalog gives the objects their scopes, once the CRDs are known. It must come before any look-up by name.
func (x *Index) SetCatalog(catalog *openapi.Catalog) {
	x.catalog = catalog
	for e := range x.entries {
		e.Scope = catalog.Scope(e.GroupKind())
	}
}

// ReadInput lists the objects of the input, and keeps no tree.
func (x *Index) ReadInput() []*Entry {
	return readAll(x.Input, func(d *Document) []Entry { return d.Read(sync.OnceValue(d.Parse)) })
}

// ReadExisting lists the existing objects, whose trees every cluster needs.
func (x *Index) ReadExisting() []*Entry {
	return readAll(x.Existing, func(d *Document) []Entry { return d.Read(d.keep) })
}

func readAll(documents []Document, read func(*Document) []Entry) (all []*Entry) {
	parallel.Each(len(documents), func(i int) { read(&documents[i]) })
	for i := range documents {
		for j := range documents[i].entries {
			all = append(all, &documents[i].entries[j])
		}
	}
	return all
}

// Find lists objects by their kind's name, and by their own name unless that is Any. The input's come first.
// An object whose namespace is not known is found from any, and a search without a namespace finds all.
func (x *Index) Find(kind, name, namespace string) []*Entry {
	return x.names.Get(kind, x.byName).Find(kind, name, namespace)
}

// Named is Find for a kind of one group, in all namespaces.
func (x *Index) Named(kind schema.GroupKind, name string) []*Entry {
	return inGroup(kind.Group, x.Find(kind.Kind, name, ""))
}

func (x *Index) byName(kind string) Table[*Entry] {
	table := Table[*Entry]{}
	for _, e := range x.ofKind(kind) {
		table.Add(kind, Any, e.ScopedNamespace(), e)
		if e.Name != Any {
			table.Add(kind, e.Name, e.ScopedNamespace(), e)
		}
	}
	return table
}

// Search lists the objects of a kind whose documents mention a word. It reads no other document.
func (x *Index) Search(kind schema.GroupKind, word string) []*Entry {
	return inGroup(kind.Group, x.search(kind.Kind, word))
}

func (x *Index) search(kind, word string) (found []*Entry) {
	var candidates []*Document
	for document := range x.documents {
		if document.mayHave(kind, word) {
			candidates = append(candidates, document)
		}
	}
	for _, entries := range parallel.Map(candidates, (*Document).readAndKeep) {
		for i := range entries {
			if entries[i].Kind == kind {
				found = append(found, &entries[i])
			}
		}
	}
	return found
}

func inGroup(group string, entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.Group != group })
}
