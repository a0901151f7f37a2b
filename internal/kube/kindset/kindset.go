// Package kindset matches objects against the kinds that a user named.
package kindset

import (
	"errors"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/openapi"
)

// Set is a set of kinds, given by any names that kubectl accepts. It is safe for concurrent use.
type Set struct {
	catalog *openapi.Catalog
	known   map[schema.GroupKind]bool
	names   []*name
}

// name is one name that the user gave, in lower case and split at its first dot.
type name struct {
	word, group string
	// unknown is the catalog's error for the name. It is reported unless some object's kind has that name.
	unknown error
	matched atomic.Bool
}

// New resolves names as kubectl does. It fails only for an ambiguous name, since a name
// that the catalog lacks may still be a custom kind whose CRD was not given.
func New(catalog *openapi.Catalog, names ...string) (*Set, error) {
	set := &Set{catalog: catalog, known: map[schema.GroupKind]bool{}}
	for _, given := range names {
		kinds, err := catalog.Resolve(given)
		if err != nil && !errors.Is(err, openapi.ErrUnknownKind) {
			return nil, err
		}
		for _, kind := range kinds {
			set.known[kind.GroupKind()] = true
		}
		word, group, _ := strings.Cut(strings.ToLower(given), ".")
		set.names = append(set.names, &name{word: word, group: group, unknown: err})
	}
	return set, nil
}

// Has reports whether the kind was named. For a kind that the catalog lacks, it guesses the plural.
func (s *Set) Has(kind schema.GroupVersionKind) bool {
	if s.known[kind.GroupKind()] || len(s.names) == 0 || s.catalog.Defines(kind.GroupKind()) {
		return s.known[kind.GroupKind()]
	}
	plural, singular := meta.UnsafeGuessKindToResource(kind)
	found := false
	for _, n := range s.names {
		named := n.word == plural.Resource || n.word == singular.Resource || n.word == singular.Resource+"s"
		if named && (n.group == "" || n.group == kind.Group || n.group == kind.Version+"."+kind.Group) {
			found = true
			n.matched.Store(true)
		}
	}
	return found
}

// Unknown returns an error for each name that matches no kind of the catalog and no kind passed to Has so far.
func (s *Set) Unknown() (errs []error) {
	for _, n := range s.names {
		if n.unknown != nil && !n.matched.Load() {
			errs = append(errs, n.unknown)
		}
	}
	return errs
}
