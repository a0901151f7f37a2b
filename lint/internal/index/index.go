// Package index finds the objects of a cluster by kind, by name and by label, and knows how complete they are.
//
// While a cluster is judged, its index reads only the documents that mention the kind that is asked for.
// Afterwards, Complete returns an index of the same objects with the facts that the families have kept.
package index

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/template"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// Reader creates the indexes of one run.
type Reader struct {
	// Headers is a memo that outlives the run. It maps a document's text to the headers of its objects,
	// or to nil if the text cannot be memoised.
	Headers *memo.Map[memo.Digest, []Header]
	// MaxSmallDocuments is the size of Headers beyond which only large documents are added to it.
	MaxSmallDocuments int
	// Owners maps each source to its unit.
	Owners           map[*yamltext.Source]*unit.Unit
	DefaultNamespace string

	types lazy.Map[Type, *Type]
}

// Index finds the objects of a set of documents, which it reads on demand. It is safe for concurrent use.
type Index struct {
	// Input lists the documents that are judged.
	Input []*Document

	// existing lists the documents of objects that are already in the cluster.
	existing []*Document
	reader   *Reader
	catalog  *openapi.Catalog
	// ofKind returns the objects of a kind, in any group.
	ofKind func(kind string) []*Entry
	names  lazy.Map[string, Table[*Entry]]
}

// Index returns an index of the input and of the existing objects, which may be nil. It reads nothing yet.
func (r *Reader) Index(catalog *openapi.Catalog, input, existing *manifest.Batch) *Index {
	x := &Index{reader: r, catalog: catalog}
	x.ofKind = func(kind string) []*Entry { return x.search(kind, kind) }
	x.Input = x.documentsOf(input, false)
	if existing != nil {
		x.existing = x.documentsOf(existing, true)
	}
	return x
}

func (x *Index) documentsOf(batch *manifest.Batch, existing bool) (documents []*Document) {
	all := make([]Document, len(batch.Documents))
	for i, text := range batch.Documents {
		all[i] = Document{
			Document: text,
			Unit:     x.reader.Owners[text.Source],
			index:    x,
			batch:    batch,
			position: i,
			existing: existing,
		}
		documents = append(documents, &all[i])
	}
	return documents
}

// Definitions lists the definitions in a batch's CRDs and ConstraintTemplates, in order.
func (r *Reader) Definitions(catalog *openapi.Catalog, batch *manifest.Batch) (definitions []*Definition) {
	x := &Index{reader: r, catalog: catalog}
	var candidates []*Document
	for i, text := range batch.Documents {
		if text.Mentions(manifest.CRDKind.Kind) || text.Mentions(template.Kind.Kind) {
			candidates = append(candidates, &Document{Document: text, index: x, batch: batch, position: i})
		}
	}
	for _, e := range readAll(candidates) {
		if e.Definition != nil {
			definitions = append(definitions, e.Definition)
		}
	}
	return definitions
}

// ReadInput lists the objects of the input.
func (x *Index) ReadInput() []*Entry { return readAll(x.Input) }

// ReadExisting lists the objects that are already in the cluster.
func (x *Index) ReadExisting() []*Entry { return readAll(x.existing) }

// Find lists the objects of a kind, in any group, that have a name, which may be Any. Those of the input come first.
// An object whose namespace is unknown matches every namespace, and an empty namespace matches every object.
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

func (x *Index) search(kind string, word string) []*Entry {
	return slices.DeleteFunc(x.mentioning(word, kind), func(e *Entry) bool { return e.Kind != kind })
}

// mentioning lists the objects in the documents that contain all the words. It reads no other document.
func (x *Index) mentioning(words ...string) []*Entry {
	return readAll(slices.DeleteFunc(slices.Concat(x.Input, x.existing), func(d *Document) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !d.Mentions(word) })
	}))
}

// OfProject lists the objects whose group is a domain or a subdomain of it. It reads only documents that mention it.
func (x *Index) OfProject(domain string) []*Entry {
	return slices.DeleteFunc(x.mentioning(domain), func(e *Entry) bool {
		return e.Group != domain && !strings.HasSuffix(e.Group, "."+domain)
	})
}

// OfKind lists the objects of a kind in any group, or of Any kind.
func (x *Index) OfKind(kind string) []*Entry {
	if kind == Any {
		return readAll(slices.Concat(x.Input, x.existing))
	}
	return x.ofKind(kind)
}

func inGroup(group string, entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.Group != group })
}
