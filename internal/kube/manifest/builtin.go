package manifest

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/schemas"
)

// IsBuiltInKind reports whether Kubernetes itself has a kind of this name, in any group.
func IsBuiltInKind(kind string) bool {
	return slices.ContainsFunc(schemas.Resources(), func(r *apidata.Resource) bool { return r.Kind == kind })
}
