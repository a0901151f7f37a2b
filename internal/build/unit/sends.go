package unit

import (
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Sends reports whether one of the unit's objects reaches the server.
// kustomize and kpt hold back what is marked local-config, but kubectl and Helm send it.
func (u *Unit) Sends(o *manifest.Object) bool {
	for _, isOverridden := range u.Overridden {
		if isOverridden(o) {
			return false
		}
	}
	if !o.IsLocal() {
		return true
	}
	isHosted := host.IsResourceList(o.Tree.Root) || host.Path(o.Node) != "" || host.IsInKustomize(o.Node)
	return !o.ConfiguresTool() && !isHosted && u.Missing != TheBuild
}
