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

// Complete is the index of a cluster that has been judged. It finds only the objects that reach the server.
type Complete struct {
	*Index
	// All has the final objects in the order of the input, and then the others by name. Final is the first part.
	All, Final []*Entry

	labels    lazy.Map[schema.GroupKind, Labels]
	populated map[string]bool
	// unreadable has the words of the documents that could not be read.
	unreadable map[string]bool
	provided   Table[Provision]
	gaps       gaps
	isBuilt    map[deployerID]bool
	twins      map[*Entry]*Entry
	// repeating has each unit's plain files that define others' objects again.
	repeating    map[*unit.Unit]map[string]bool
	isCollection bool
	everything   func() *Index
}

// Surroundings are what a cluster is made of, and what lies beside it.
type Surroundings struct {
	// Units are the cluster's own, also those that gave no object. AllUnits are those of all clusters.
	Units, AllUnits []*unit.Unit
	// Everything has the objects of all clusters.
	Everything func() *Index
}

// Complete must be called after every object has been recorded.
func (x *Index) Complete(around Surroundings) *Complete {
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
	c.isCollection = isCollection(around.AllUnits)
	c.everything = around.Everything
	c.gaps = gapsOf(around.Units)
	c.isBuilt = builtDeployers(around.Units)
	parallel.Do(c.findTwins, c.addProvisions)
	c.findRepeating()
	return c
}

// Populates reports whether the input makes a namespace or puts objects in it. Any other is managed elsewhere.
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

// MayLack reports whether something that an object refers to, and whose text would have a word, may be missing
// from the index: because the object's unit is not whole, or because it is in a document with a syntax error.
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
