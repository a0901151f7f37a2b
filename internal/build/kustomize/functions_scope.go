package kustomize

import (
	"math"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// scopedFunctions returns the functions that the build lists, with their scopes, whether or not it gets to run them.
func (b *build) scopedFunctions() (scoped []unit.Function) {
	byKind := sync.OnceValue(b.objectsByKind)
	for _, f := range b.functions() {
		function := f.export()
		if !b.root.leadsOnlyTo(f.layer) {
			function.Scope = b.descendantsOf(f, byKind())
		}
		scoped = append(scoped, function)
	}
	return scoped
}

func (f *function) export() unit.Function {
	return unit.Function{Config: f.FunctionConfig, Location: f.Location(nil)}
}

// leadsOnlyTo reports whether the layer includes a kustomization or a component through a chain of single bases,
// so that no other base adds objects on the way.
func (l *layer) leadsOnlyTo(target *layer) bool {
	seen := map[*layer]bool{} // kustomize refuses a cycle
	for l != target && !seen[l] {
		seen[l] = true
		var bases []*layer
		for _, base := range l.bases {
			if base.Kind != types.ComponentKind {
				bases = append(bases, base)
			} else if slices.Contains(base.all(), target) {
				return true
			}
		}
		if len(bases) != 1 {
			return false
		}
		l = bases[0]
	}
	return l == target
}

func (b *build) objectsByKind() map[string][]*manifest.Object {
	byKind := map[string][]*manifest.Object{}
	for _, o := range b.result.Objects() {
		byKind[o.Kind] = append(byKind[o.Kind], o)
	}
	return byKind
}

// descendantsOf returns the built objects that have gone through a function.
// Overlays may have moved one, and given its name a prefix, a suffix or a hash.
func (b *build) descendantsOf(f *function, byKind map[string][]*manifest.Object) map[finding.Resource]bool {
	descendants := map[finding.Resource]bool{}
	for _, call := range b.result.Calls {
		if call.Config != f.FunctionConfig {
			continue
		}
		for _, earlier := range call.Output.Objects() {
			if built := closestTo(earlier, byKind[earlier.Kind]); built != nil {
				descendants[*built.Resource()] = true
			}
		}
	}
	return descendants
}

// closestTo finds the built object that an earlier one has become, or nil. It prefers
// the same namespace, and then the shortest name that contains the earlier name.
func closestTo(earlier *manifest.Object, built []*manifest.Object) (closest *manifest.Object) {
	const elsewhere = 1000 // above the length of any name
	least := math.MaxInt
	for _, o := range built {
		distance := len(o.Name())
		if o.Namespace() != earlier.Namespace() {
			distance += elsewhere
		}
		if distance < least && strings.Contains(o.Name(), earlier.Name()) {
			closest = o
			least = distance
		}
	}
	return closest
}
