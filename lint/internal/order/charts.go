package order

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// chart says which CRDs a well-known chart brings, for when it is not pulled.
type chart struct {
	groups []string
	// switches are the values that turn the CRDs on or off. Without any of them, isOptIn says that they are off.
	switches []string
	isOptIn  bool
}

// charts leaves out network plugins, since a cluster has one before any controller runs.
var charts = map[string]chart{
	"cert-manager": {
		groups:   []string{"acme.cert-manager.io", "cert-manager.io"},
		switches: []string{"crds.enabled", "installCRDs"},
		isOptIn:  true,
	},
	"cloudnative-pg":            {groups: []string{"postgresql.cnpg.io"}, switches: []string{"crds.create"}},
	"external-secrets":          {groups: []string{"external-secrets.io", "generators.external-secrets.io"}, switches: []string{"installCRDs"}},
	"gateway-helm":              {groups: []string{"gateway.envoyproxy.io"}, switches: []string{"crds.enabled"}},
	"grafana-operator":          {groups: []string{"grafana.integreatly.org"}},
	"keda":                      {groups: []string{"keda.sh", "eventing.keda.sh"}, switches: []string{"crds.install"}},
	"kube-prometheus-stack":     {groups: []string{"monitoring.coreos.com"}, switches: []string{"crds.enabled"}},
	"kyverno":                   {groups: []string{"kyverno.io", "policies.kyverno.io"}, switches: []string{"crds.install"}},
	"longhorn":                  {groups: []string{"longhorn.io"}},
	"metallb":                   {groups: []string{"metallb.io"}, switches: []string{"crds.enabled"}},
	"prometheus-operator-crds":  {groups: []string{"monitoring.coreos.com"}},
	"rook-ceph":                 {groups: []string{"ceph.rook.io"}, switches: []string{"crds.enabled"}},
	"sealed-secrets":            {groups: []string{"bitnami.com"}},
	"strimzi-kafka-operator":    {groups: []string{"kafka.strimzi.io"}},
	"traefik":                   {groups: []string{"traefik.io"}},
	"victoria-metrics-operator": {groups: []string{"operator.victoriametrics.com"}, switches: []string{"crds.enabled"}},
}

// withUnseenSources adds the units that could not be built and bring the CRDs of a group.
// If there is a source for sure, it also adds those that only may.
func (d *deployment) withUnseenSources(sources []source, group string) []source {
	var doubtful []source
	for _, r := range d.rollouts {
		switch s := (source{event: r.start, unit: r.unit}); {
		case r.unit.Missing == unit.Nothing:
		case r.brings(group):
			sources = append(sources, s)
		case r.mayBring(group):
			doubtful = append(doubtful, s)
		}
	}
	if len(sources) == 0 {
		return nil
	}
	return append(sources, doubtful...)
}

func (r *rollout) brings(group string) bool {
	return slices.ContainsFunc(r.unit.Wants, func(item cache.Item) bool {
		known := charts[item.Name]
		return slices.Contains(known.groups, group) && r.installsCRDs(known)
	})
}

func (r *rollout) installsCRDs(c chart) bool {
	helm := r.spec("source", "helm")
	if yamlnode.Text(r.spec("install", "crds")) == "Skip" || yamlnode.IsTrue(yamlnode.Get(helm, "skipCrds")) {
		return false
	}
	var given []*yaml.Node
	for _, path := range c.switches {
		for _, values := range []*yaml.Node{r.spec("values"), yamlnode.Get(helm, "valuesObject")} {
			if value := yamlnode.Get(values, strings.Split(path, ".")...); value != nil {
				given = append(given, value)
			}
		}
	}
	return slices.ContainsFunc(given, yamlnode.IsTrue) || len(given) == 0 && !c.isOptIn
}

// mayBring goes by the unit's name and by what it lacks: those speak of CRDs, or of the group's project.
func (r *rollout) mayBring(group string) bool {
	hints := r.name + yamlnode.Text(r.spec("path"))
	for _, item := range r.unit.Wants {
		if _, isKnown := charts[item.Name]; isKnown {
			return false
		}
		hints += " " + item.URL + " " + item.Name
	}
	hints = strings.ToLower(hints)
	words := strings.Split(group, ".")
	return strings.Contains(hints, "crd") || slices.ContainsFunc(words[:len(words)-1], func(word string) bool {
		return word != "k8s" && strings.Contains(hints, word)
	})
}
