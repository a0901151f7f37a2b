package deployer

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// ArgoSyncOptions is the annotation in which an object lists its own sync options.
const ArgoSyncOptions = "argocd.argoproj.io/sync-options"

// DefaultProject is in every installation of Argo CD.
const DefaultProject = "default"

// ArgoSources lists the sources that an Application's spec is built from.
func ArgoSources(spec *yaml.Node) []*yaml.Node {
	if dry := yamlnode.Get(spec, "sourceHydrator", "drySource"); yamlnode.IsMapping(dry) {
		return []*yaml.Node{dry}
	}
	if several := yamlnode.Items(yamlnode.Get(spec, "sources")); len(several) > 0 {
		return several
	}
	if only := yamlnode.Get(spec, "source"); yamlnode.IsMapping(only) {
		return []*yaml.Node{only}
	}
	return nil
}

// The address and the default name of the cluster that Argo CD runs in.
const (
	ArgoLocalServer = "https://kubernetes.default.svc"
	ArgoLocalName   = "in-cluster"
)

// ArgoDestination is where an Application deploys to. It names the cluster by either Server or Name.
type ArgoDestination struct{ Server, Name, Namespace string }

// ArgoDestinationOf returns the destination in an Application's spec.
func ArgoDestinationOf(spec *yaml.Node) ArgoDestination {
	text := func(key string) string { return yamlnode.TextAt(spec, "destination", key) }
	return ArgoDestination{
		Server:    strings.TrimRight(text("server"), "/"),
		Name:      text("name"),
		Namespace: text("namespace"),
	}
}

// IsUnknown reports whether the cluster is given by a placeholder, and so may be any cluster.
func (d ArgoDestination) IsUnknown() bool {
	return placeholder.In(d.Server+d.Name, placeholder.Variable)
}

// IsLocal reports whether the cluster is the one that Argo CD runs in.
func (d ArgoDestination) IsLocal() bool {
	return d.Name == ArgoLocalName || strings.HasPrefix(d.Server, ArgoLocalServer)
}

// ArgoRuleMatches reports whether an entry of ignoreDifferences matches an object.
// An object without a namespace counts as being in the given one, the Application's destination.
func ArgoRuleMatches(rule *yaml.Node, o *manifest.Object, namespace string) bool {
	matches := func(key, text string) bool {
		isMatch, _ := path.Match(yamlnode.TextAt(rule, key), text) // a bad pattern matches nothing
		return isMatch
	}
	allows := func(key, text string) bool { return cmp.Or(yamlnode.TextAt(rule, key), text) == text }
	return matches("group", o.Group) && matches("kind", o.Kind) &&
		allows("name", o.Name()) && allows("namespace", cmp.Or(o.Namespace(), namespace))
}
