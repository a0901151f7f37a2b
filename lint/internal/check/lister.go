package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// List returns the objects of a kind in one namespace. With Get, it makes a Scope an apiserver.Lister.
func (s *Scope) List(kind schema.GroupKind, namespace string) []*manifest.Object {
	return slices.DeleteFunc(s.Find(kind), func(o *manifest.Object) bool { return s.NamespaceOf(o) != namespace })
}
