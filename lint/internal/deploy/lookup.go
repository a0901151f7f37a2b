package deploy

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// named lists the objects of a kind that have a name, which may be index.Any.
// It includes the objects that belong to no cluster, since they may be applied to any.
func named(c *check.Cluster, kind schema.GroupKind, name string) []*index.Entry {
	return slices.Concat(c.Index.Named(kind, name), c.OutsideClusters().Named(kind, name))
}

// find returns an object, or nil if there is none. A namespace that is not known, on either side, matches any.
func find(c *check.Cluster, kind schema.GroupKind, namespace, name string) (found *index.Entry) {
	for _, e := range named(c, kind, name) {
		switch own := e.KnownNamespace(); {
		case e.Name != name:
		case own == namespace:
			return e
		case own == "" || namespace == "":
			found = cmp.Or(found, e)
		}
	}
	return found
}

// reportAbsent reports that the object named at a node does not exist. The help names its namespace or a near name.
func (r *relation) reportAbsent(at *yaml.Node, kind schema.GroupKind, namespace string) {
	names := index.Names(named(r.Cluster, kind, index.Any))
	help := cmp.Or(suggest.DidYouMean(at.Value, names), check.MadeElsewhereHelp)
	if elsewhere := named(r.Cluster, kind, at.Value); len(elsewhere) > 0 {
		help = "there is one in the namespace " + elsewhere[0].KnownNamespace() + ", but none in " + namespace
	} else if at.Value == deployer.BootstrapSource {
		help = "Flux makes its own in the namespace " + deployer.BootstrapSource + ", but there is none in " + namespace
	}
	r.report(finding.MissingObject, at, help, "%s %q is not in the cluster", kind.Kind, at.Value)
}
