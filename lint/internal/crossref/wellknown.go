package crossref

import (
	"slices"

	"github.com/slipway-krm/slipway/lint/internal/index"
)

// isOptionalPartOfFlux reports whether one of Flux's own objects names a controller of Flux.
// Its bindings and network policies name them all, whichever are installed.
func isOptionalPartOfFlux(referrer *index.Entry, name string) bool {
	return (referrer.Kind == "ClusterRoleBinding" || referrer.Kind == "NetworkPolicy") && slices.Contains(index.FluxControllers, name) &&
		referrer.Object().Labels()["app.kubernetes.io/part-of"] == "flux"
}
