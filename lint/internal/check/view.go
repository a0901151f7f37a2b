package check

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// View is a cluster as one object's verdict sees it. It records its look-ups, and is not safe for concurrent use.
// Callers must not change the lists that it gives. The namespace of a cluster-scoped object is empty.
type View struct {
	*Settings
	cluster *Cluster
	// lookups is nil if nothing is recorded.
	lookups []*lookup
}

// View records nothing, and is for those whose results are not memoised.
func (c *Cluster) View() *View { return &View{Settings: c.Settings, cluster: c} }

func (c *Cluster) recordingView() *View {
	const usual = 8
	return &View{Settings: c.Settings, cluster: c, lookups: make([]*lookup, 0, usual)}
}

// Get finds the object that the cluster will have under a name, or nil.
func (v *View) Get(kind schema.GroupKind, namespace, name string) *index.Entry {
	if found := v.ask(question{by: byName, kind: kind, namespace: namespace, text: name}).stored; len(found) > 0 {
		return found[0]
	}
	return nil
}

// Exists reports whether the cluster has an object before the input is applied.
func (v *View) Exists(kind schema.GroupKind, namespace, name string) bool {
	namesakes := v.ask(question{by: byName, kind: kind, namespace: namespace, text: name}).all
	return slices.ContainsFunc(namesakes, (*index.Entry).IsExisting)
}

// List gives the objects of a kind that the cluster will have in one namespace.
func (v *View) List(kind schema.GroupKind, namespace string) []*index.Entry {
	return v.ask(question{by: byNamespace, kind: kind, namespace: namespace}).stored
}

// Find is List for all namespaces.
func (v *View) Find(kind schema.GroupKind) []*index.Entry {
	return v.ask(question{by: byWord, kind: kind, text: kind.Kind}).stored
}

// Search gives every manifest of a kind whose document mentions a word, even one that is local or is replaced.
func (v *View) Search(kind schema.GroupKind, word string) []*index.Entry {
	return v.ask(question{by: byWord, kind: kind, text: word}).all
}

// Catalog has the cluster's kinds. A verdict that asks for it depends on every CRD.
func (v *View) Catalog() *openapi.Catalog {
	v.ask(question{by: wholeCatalog})
	return v.cluster.Catalog.Catalog
}

// Lookup is that of the Catalog. No CRD can change its answer for a built-in kind.
func (v *View) Lookup(kind schema.GroupVersionKind) *openapi.Kind {
	if found := v.cluster.Catalog.Lookup(kind); found.BuiltIn() {
		return found
	}
	return v.Catalog().Lookup(kind)
}

// NamespaceLabels are those of a Namespace, as the server stores them.
func (v *View) NamespaceLabels(name string) (labels map[string]string, known bool) {
	labels = map[string]string{}
	namespace := v.Get(schema.GroupKind{Kind: "Namespace"}, "", name)
	if namespace != nil {
		maps.Copy(labels, namespace.Object().Labels())
	}
	labels[corev1.LabelMetadataName] = cmp.Or(name, labels[corev1.LabelMetadataName])
	return labels, namespace != nil
}

// question is a look-up that can be made again in another cluster.
type question struct {
	by        criterion
	kind      schema.GroupKind
	namespace string
	// text is the name or the word.
	text string
}

type criterion int

const (
	byName criterion = iota
	byNamespace
	byWord
	wholeCatalog
)

// lookup is a question with one cluster's answer.
type lookup struct {
	question *question
	// all has the existing objects and then the input's. stored leaves out those that are local or are replaced.
	all, stored []*index.Entry
	digest      func() memo.Digest
}

func (v *View) ask(q question) *lookup {
	l := v.cluster.lookups.Get(q, v.cluster.answer)
	v.record(l)
	return l
}

func (v *View) record(l *lookup) {
	if v.lookups != nil && !slices.Contains(v.lookups, l) {
		v.lookups = append(v.lookups, l)
	}
}

func (c *Cluster) answer(q question) *lookup {
	var found []*index.Entry
	switch q.by {
	case wholeCatalog:
		return &lookup{question: &q, digest: func() memo.Digest { return c.Catalog.Digest }}
	case byWord:
		found = c.Index.Search(q.kind, q.text)
	case byName, byNamespace:
		found = slices.DeleteFunc(slices.Clone(c.Index.Find(q.kind.Kind, q.text, q.namespace)), func(e *index.Entry) bool {
			return e.Group != q.kind.Group || e.StoredNamespace() != q.namespace || q.by == byName && e.Name != q.text
		})
	}
	split := len(found)
	if i := slices.IndexFunc(found, (*index.Entry).IsExisting); i >= 0 {
		split = i
	}
	all := slices.Concat(found[split:], found[:split])
	digest := sync.OnceValue(func() memo.Digest { return digestOf(all) })
	return &lookup{question: &q, all: all, stored: lastOfEachName(all), digest: digest}
}

func lastOfEachName(entries []*index.Entry) []*index.Entry {
	last := map[[2]string]*index.Entry{}
	nameOf := func(e *index.Entry) [2]string { return [2]string{e.StoredNamespace(), e.Name} }
	for _, e := range entries {
		if !e.IsLocal {
			last[nameOf(e)] = e
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e *index.Entry) bool { return last[nameOf(e)] != e })
}

// digestOf covers all that a family may read of another object.
func digestOf(entries []*index.Entry) (digest memo.Digest) {
	type consulted struct {
		text      index.Text
		namespace string
		scope     openapi.Scope
		missing   unit.Missing
		existing  bool
	}
	for _, e := range entries {
		digest = memo.With(digest, consulted{e.Text(), e.KnownNamespace(), e.Scope, e.Unit().Missing, e.IsExisting()})
	}
	return digest
}

// Reads are the look-ups that a verdict rests on, with the digests of their answers.
type Reads []read

type read struct {
	question *question
	answer   memo.Digest
}

// Reads gives what the view has recorded.
func (v *View) Reads() Reads {
	reads := make(Reads, len(v.lookups))
	for i, l := range v.lookups {
		reads[i] = read{l.question, l.digest()}
	}
	return reads
}

// HoldIn reports whether a cluster gives the same answers.
func (reads Reads) HoldIn(c *Cluster) bool {
	return !slices.ContainsFunc(reads, func(r read) bool { return c.lookups.Get(*r.question, c.answer).digest() != r.answer })
}
