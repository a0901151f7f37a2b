package check

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// View is a cluster as one object's verdict sees it. It records its look-ups, and is not safe for concurrent use.
// Callers must not change the slices that it returns. The namespace of a cluster-scoped object is empty.
type View struct {
	*Settings
	cluster *Cluster
	reads   Reads
	// seesNeighbours is set by WithNeighbours.
	seesNeighbours bool
}

// View returns a view that has recorded no look-ups yet.
func (c *Cluster) View() *View {
	return &View{Settings: c.Settings, cluster: c, reads: make(Reads, 0, 8)}
}

// Get returns the object that the cluster will have under a name, or nil.
func (v *View) Get(kind schema.GroupKind, namespace, name string) *index.Entry {
	return cmp.Or(v.lookUp(query{by: byName, kind: kind, namespace: namespace, text: name}).stored...)
}

// Only is Get, but returns nil if the input defines the object more than once, as folders for several clusters do.
func (v *View) Only(kind schema.GroupKind, namespace, name string) *index.Entry {
	found := v.lookUp(query{by: byName, kind: kind, namespace: namespace, text: name})
	if n := len(found.all); n > 1 && !found.all[n-2].IsExisting() {
		return nil
	}
	return cmp.Or(found.stored...)
}

// Exists reports whether the cluster has an object before the input is applied.
func (v *View) Exists(kind schema.GroupKind, namespace, name string) bool {
	namesakes := v.lookUp(query{by: byName, kind: kind, namespace: namespace, text: name}).all
	return slices.ContainsFunc(namesakes, (*index.Entry).IsExisting)
}

// List returns the objects of a kind that the cluster will have in one namespace.
func (v *View) List(kind schema.GroupKind, namespace string) []*index.Entry {
	return v.lookUp(query{by: byNamespace, kind: kind, namespace: namespace}).stored
}

// Find is List for all namespaces.
func (v *View) Find(kind schema.GroupKind) []*index.Entry {
	return v.lookUp(query{by: byWord, kind: kind, text: kind.Kind}).stored
}

// OfProject is Find for all kinds whose group is a domain, such as kyverno.io, or a subdomain. It costs one search.
// It keeps objects of the same name in different folders of plain files, which may be meant for different clusters.
func (v *View) OfProject(domain string) []*index.Entry {
	own := v.lookUp(query{by: byProject, text: domain}).stored
	if !v.seesNeighbours {
		return own
	}
	others := slices.DeleteFunc(slices.Clone(v.lookUp(query{by: byNeighbours, text: domain}).stored), hasNameIn(own))
	return slices.Concat(others, own)
}

// Namesakes returns all objects with the same kind, namespace and name as e, including those that others replace.
func (v *View) Namesakes(e *index.Entry) []*index.Entry {
	return v.lookUp(query{by: byName, kind: e.GroupKind(), namespace: e.StoredNamespace(), text: e.Name}).all
}

// OfKind is Find for a kind of any group. With index.Any it returns all objects, for which it reads every document.
func (v *View) OfKind(kind string) []*index.Entry {
	return v.lookUp(query{by: byKind, text: kind}).stored
}

// Search returns every manifest of a kind whose document mentions a word, even one that is local or is replaced.
func (v *View) Search(kind schema.GroupKind, word string) []*index.Entry {
	return v.lookUp(query{by: byWord, kind: kind, text: word}).all
}

// Catalog returns the cluster's kinds. A verdict that calls it depends on every CRD.
func (v *View) Catalog() *openapi.Catalog {
	v.lookUp(query{by: wholeCatalog})
	return v.cluster.Catalog
}

// Lookup looks a kind up in the Catalog. For a built-in kind it records no dependency, since no CRD can change one.
func (v *View) Lookup(kind schema.GroupVersionKind) *openapi.Kind {
	if found := v.cluster.Catalog.Lookup(kind); found.BuiltIn() {
		return found
	}
	return v.Catalog().Lookup(kind)
}

// NamespaceLabels returns a Namespace's labels as the server stores them, and whether the Namespace is known.
func (v *View) NamespaceLabels(name string) (labels map[string]string, known bool) {
	labels = map[string]string{}
	namespace := v.Get(schema.GroupKind{Kind: "Namespace"}, "", name)
	if namespace != nil {
		maps.Copy(labels, namespace.Object().Labels())
	}
	labels[corev1.LabelMetadataName] = cmp.Or(name, labels[corev1.LabelMetadataName])
	return labels, namespace != nil
}

// query describes a look-up, so that it can be repeated in another cluster.
type query struct {
	by        criterion
	kind      schema.GroupKind
	namespace string
	// text is the name, the word or the domain.
	text string
}

type criterion int

const (
	byName criterion = iota
	byNamespace
	byWord
	byProject
	byNeighbours
	byKind
	wholeCatalog
)

// read is a query with one cluster's answer: the digest of the objects that it found, or the catalog.
type read struct {
	query
	objects memo.Digest
	catalog *openapi.Catalog
}

// Reads are the look-ups that a verdict depends on.
type Reads []*read

// HoldIn reports whether each look-up gets the same answer in cluster c.
func (reads Reads) HoldIn(c *Cluster) bool {
	differs := func(r *read) bool { return *c.lookups.Get(r.query, c.answer).read != *r }
	return !slices.ContainsFunc(reads, differs)
}

// lookup is a read with the objects that it found.
type lookup struct {
	*read
	// all lists the existing objects, and then those of the input.
	all []*index.Entry
	// stored is all without the objects that are local or that a later one replaces.
	stored []*index.Entry
}

func (v *View) lookUp(q query) lookup {
	l := v.cluster.lookups.Get(q, v.cluster.answer)
	v.record(l.read)
	return l
}

func (v *View) record(reads ...*read) {
	for _, r := range reads {
		if !slices.Contains(v.reads, r) {
			v.reads = append(v.reads, r)
		}
	}
}

func (c *Cluster) answer(q query) lookup {
	var found []*index.Entry
	switch q.by {
	case wholeCatalog:
		return lookup{read: &read{query: q, catalog: c.Catalog}}
	case byWord:
		found = c.Index.Search(q.kind, q.text)
	case byProject:
		found = c.Index.OfProject(q.text)
	case byNeighbours:
		found = c.ofNeighbours(q.text)
	case byKind:
		found = c.Index.OfKind(q.text)
	case byName, byNamespace:
		found = slices.Clone(c.Index.Find(q.kind.Kind, q.text, q.namespace))
		found = slices.DeleteFunc(found, func(e *index.Entry) bool {
			return e.Group != q.kind.Group || e.StoredNamespace() != q.namespace || q.by == byName && e.Name != q.text
		})
	}
	if i := slices.IndexFunc(found, (*index.Entry).IsExisting); i >= 0 {
		found = slices.Concat(found[i:], found[:i])
	}
	return lookup{
		read:   &read{query: q, objects: digestOf(found)},
		all:    found,
		stored: lastOfEachName(found, q.by == byProject),
	}
}

// lastOfEachName drops local objects, and objects that a later one of the same name replaces.
// With inEachFolder, plain files in different folders do not replace each other's objects.
func lastOfEachName(entries []*index.Entry, inEachFolder bool) []*index.Entry {
	last := map[index.FullName]*index.Entry{}
	for _, e := range entries {
		if !e.IsLocal {
			last[e.FullName()] = e
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e *index.Entry) bool {
		winner := last[e.FullName()]
		isReplaced := !e.IsLocal && winner != e && (!inEachFolder || !index.InDifferentFolders(e, winner))
		return e.IsLocal || isReplaced
	})
}

// digestOf returns a digest of everything that a family may read of some other objects.
func digestOf(entries []*index.Entry) (digest memo.Digest) {
	type consulted struct {
		text      index.TextKey
		namespace string
		scope     openapi.Scope
		missing   unit.Missing
		existing  bool
		plain     bool
	}
	for _, e := range entries {
		facts := consulted{e.TextKey(), e.KnownNamespace(), e.Scope, e.Unit().Missing, e.IsExisting(), e.IsPlain()}
		digest = memo.With(digest, facts)
	}
	return digest
}
