package index

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

const rbacGroup = "rbac.authorization.k8s.io"

// Complete is the index of a cluster after every object has been judged. It finds only objects that reach the server.
type Complete struct {
	*Index
	// Final lists the objects that were checked in the form in which they are applied, in the order of the input.
	Final []*Entry
	// All lists the Final objects, and then the others by name.
	All []*Entry

	labels    lazy.Map[schema.GroupKind, Labels]
	populated map[string]bool
	// unreadable contains the words of the documents that could not be parsed.
	unreadable       map[string]bool
	generated        Table[GeneratedObject]
	unbuilt          unbuiltUnits
	isBuilt          map[deployerID]bool
	firstDefinitions map[*Entry]*Entry
	// redefiningFiles lists, for each unit, the plain files that redefine another file's object.
	redefiningFiles map[*unit.Unit]map[string]bool
	isCollection    bool
	allObjects      func() *Index
}

// ClusterInfo is what Complete needs to know about a cluster, besides its objects.
type ClusterInfo struct {
	// Units lists the cluster's own units, including those that produced no object.
	Units []*unit.Unit
	// AllUnits lists the units of all clusters.
	AllUnits []*unit.Unit
	// AllObjects returns an index of the objects of all clusters.
	AllObjects func() *Index
}

// Complete returns the complete index. It must be called after every object has been recorded.
func (x *Index) Complete(cluster ClusterInfo) *Complete {
	var final, others []*Entry
	for _, e := range entriesOf(slices.Concat(x.Input, x.existing)) {
		if e.IsFinal() {
			final = append(final, e)
		} else if e.presence != Absent {
			others = append(others, e)
		}
	}
	slices.SortStableFunc(others, func(a, b *Entry) int {
		return cmp.Or(
			cmp.Compare(a.ScopedNamespace(), b.ScopedNamespace()),
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Kind, b.Kind),
		)
	})
	c := &Complete{All: append(final, others...), Final: final}
	byKind := map[string][]*Entry{}
	for _, e := range c.All {
		byKind[e.Kind] = append(byKind[e.Kind], e)
	}
	c.Index = &Index{Input: x.Input, catalog: x.catalog, ofKind: func(kind string) []*Entry { return byKind[kind] }}
	c.populated = populatedNamespaces(final)
	c.unreadable = unreadableWords(x.Input)
	c.isCollection = isCollection(cluster.AllUnits)
	c.allObjects = cluster.AllObjects
	c.unbuilt = unbuiltUnitsOf(cluster.Units)
	c.isBuilt = builtDeployers(cluster.Units)
	parallel.Do(c.findDuplicates, c.indexGenerated)
	c.findRedefiningFiles()
	return c
}

// Populates reports whether the input creates a namespace or puts objects in it. Any other is managed elsewhere.
func (c *Complete) Populates(namespace string) bool { return c.populated[namespace] }

func populatedNamespaces(final []*Entry) map[string]bool {
	populated := map[string]bool{metav1.NamespaceDefault: true}
	for _, e := range final {
		switch {
		case e.GroupKind() == schema.GroupKind{Kind: "Namespace"}:
			populated[e.Name] = true
		case e.Group != rbacGroup: // RBAC objects are often put into namespaces that belong to others
			populated[e.ScopedNamespace()] = true
		}
	}
	return populated
}

// MayLack reports whether the index may be missing an object that referrer refers to, and whose text contains word.
// That happens if the referrer's unit was not built completely, or if a document with the word has a syntax error.
func (c *Complete) MayLack(referrer *Entry, word string) bool {
	return referrer.Unit().Missing != unit.Nothing || c.unreadable[word]
}

var nameLike = lazy.Regexp(`[\w.-]+`)

func unreadableWords(documents []*Document) map[string]bool {
	words := map[string]bool{}
	for _, document := range documents {
		if len(document.entries) == 0 && len(document.Findings) > 0 {
			for _, word := range nameLike().FindAll(document.Body(), -1) {
				words[string(word)] = true
			}
		}
	}
	return words
}
