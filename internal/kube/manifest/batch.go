package manifest

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Batch is the documents of a run. A tree is 17 times the size of its text, so
// a Batch parses on demand and holds only the trees that it is asked to keep.
type Batch struct {
	Documents []*yamltext.Document

	load  func(i int) *Parsed
	slots []slot
	found lazy.Map[schema.GroupKind, []*Object]
	// edited is set if the trees may differ from the documents' text.
	edited bool
}

type slot struct {
	sync.Mutex
	kept *Parsed
}

// NewBatch splits the sources into their documents.
func NewBatch(sources ...*yamltext.Source) *Batch {
	documents := slices.Concat(parallel.Map(sources, (*yamltext.Source).Documents)...)
	return &Batch{
		Documents: documents,
		slots:     make([]slot, len(documents)),
		load:      func(i int) *Parsed { return Parse(documents[i]) },
	}
}

// Merge combines batches. Their documents are sorted by the position that order gives to each source.
func Merge(order map[*yamltext.Source]int, batches ...*Batch) *Batch {
	if len(batches) == 1 {
		return batches[0]
	}
	type member struct {
		batch *Batch
		index int
	}
	var members []member
	for _, batch := range batches {
		for i := range batch.Documents {
			members = append(members, member{batch, i})
		}
	}
	documentOf := func(m member) *yamltext.Document { return m.batch.Documents[m.index] }
	slices.SortStableFunc(members, func(a, b member) int {
		return order[documentOf(a).Source] - order[documentOf(b).Source]
	})
	merged := &Batch{
		slots: make([]slot, len(members)),
		load:  func(i int) *Parsed { return members[i].batch.Parse(members[i].index) },
	}
	for _, m := range members {
		merged.Documents = append(merged.Documents, documentOf(m))
	}
	return merged
}

// Map returns a batch that passes each tree through change when it is parsed.
// Change may be called more than once for a document, but never twice at the same time.
func (b *Batch) Map(change func(i int, tree *Parsed) *Parsed) *Batch {
	load := func(i int) *Parsed { return change(i, b.Parse(i)) }
	return &Batch{Documents: b.Documents, slots: make([]slot, len(b.Documents)), load: load, edited: true}
}

// IsEdited reports whether the batch was made by Map.
func (b *Batch) IsEdited() bool { return b.edited }

// Parse returns the tree of document i. It parses the document again each time, unless the tree was kept.
func (b *Batch) Parse(i int) *Parsed { return b.parse(i, false) }

// Keep is like Parse, but keeps the tree for later calls.
func (b *Batch) Keep(i int) *Parsed { return b.parse(i, true) }

func (b *Batch) parse(i int, keep bool) *Parsed {
	s := &b.slots[i]
	s.Lock()
	defer s.Unlock()
	tree := s.kept
	if tree == nil {
		tree = b.load(i)
	}
	if keep {
		s.kept = tree
	}
	return tree
}

// CRDKind is the kind whose objects define other kinds.
var CRDKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// CRDs lists the nodes of the batch's CustomResourceDefinitions.
func (b *Batch) CRDs() (crds []*yaml.Node) {
	for _, crd := range b.Find(CRDKind) {
		crds = append(crds, crd.Node)
	}
	return crds
}

// Find lists the objects of one kind, in order. It parses only the documents
// that mention the kind, so that CRDs, Namespaces and policies can be known
// before anything is checked, wherever they are in the input.
func (b *Batch) Find(kind schema.GroupKind) []*Object {
	return b.found.Get(kind, func(schema.GroupKind) (objects []*Object) {
		var candidates []int
		for i, document := range b.Documents {
			if document.Mentions(kind.Kind) {
				candidates = append(candidates, i)
			}
		}
		for _, tree := range parallel.Map(candidates, b.Keep) {
			for _, object := range tree.Objects {
				if object.Is(kind.Group, kind.Kind) {
					objects = append(objects, object)
				}
			}
		}
		return objects
	})
}

// Objects parses and keeps every document.
func (b *Batch) Objects() (objects []*Object) {
	parallel.Each(len(b.Documents), func(i int) { b.Keep(i) })
	for i := range b.Documents {
		objects = append(objects, b.Parse(i).Objects...)
	}
	return objects
}
