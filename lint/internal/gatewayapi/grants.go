package gatewayapi

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// GrantKind is the kind ReferenceGrant.
var GrantKind = schema.GroupKind{Group: Group, Kind: "ReferenceGrant"}

// Grant is a ReferenceGrant. It lets each of From refer to each of To, which are in the grant's own namespace.
type Grant struct{ From, To []End }

// End is one side of a reference: a kind, with the referrer's namespace or the target's name.
// An empty name matches all.
type End struct {
	Kind schema.GroupKind
	Name string
}

// GrantOf reads the spec of a ReferenceGrant.
func GrantOf(spec *yaml.Node) *Grant {
	ends := func(side, nameKey string) (all []End) {
		for _, n := range yamlnode.Items(yamlnode.Get(spec, side)) {
			all = append(all, End{KindOf(n, schema.GroupKind{}), yamlnode.TextAt(n, nameKey)})
		}
		return all
	}
	return &Grant{From: ends("from", "namespace"), To: ends("to", "name")}
}

// Permits reports whether the grant covers a reference.
func (g *Grant) Permits(from, to End) bool { return from.IsAmong(g.From) && to.IsAmong(g.To) }

// IsAmong reports whether one side of a grant covers the end.
func (e End) IsAmong(side []End) bool {
	return slices.ContainsFunc(side, func(granted End) bool {
		return mayBeKind(granted.Kind, e.Kind) && (granted.Name == "" || MayEqual(granted.Name, e.Name))
	})
}
