package argocd

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// overrides tells which objects a later source defines again. Argo CD applies only the last, which is how
// users replace an object of a chart. The parts are what each source has made, and the result is nil for just one.
func overrides(parts []unit.Built, namespace string) []func(*manifest.Object) bool {
	// The objects of a failed build do not have their final names.
	parts = slices.DeleteFunc(slices.Clone(parts), func(part unit.Built) bool { return len(part.Sources) == 0 || part.Missing == unit.TheBuild })
	if len(parts) < 2 {
		return nil
	}
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
	}
	identityOf := func(o *manifest.Object) identity {
		return identity{o.GroupKind(), cmp.Or(o.Namespace(), namespace), o.Name()}
	}
	partOf, lastPartWith := map[*yamltext.Source]int{}, map[identity]int{}
	for i, part := range parts {
		for _, source := range part.Sources {
			partOf[source] = i
		}
		for _, o := range part.Objects() {
			lastPartWith[identityOf(o)] = i
		}
	}
	return []func(*manifest.Object) bool{func(o *manifest.Object) bool {
		own, isKnown := partOf[o.Tree.Document.Source]
		return isKnown && o.Name() != "" && own < lastPartWith[identityOf(o)]
	}}
}
