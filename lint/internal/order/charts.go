package order

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// chart says which CRDs a well-known chart installs.
type chart struct {
	// defines lists groups, or single kinds as KIND.GROUP, with spaces between them.
	defines string
	// switches lists the values that turn the CRDs on or off, with spaces between them.
	switches string
	// isOptIn means that the CRDs are off if none of the switches is set.
	isOptIn bool
	// isAtRunTime means that the installed program creates the CRDs, so even a pulled chart does not show them.
	isAtRunTime bool
}

// charts lists well-known charts by name. It omits network plugins, since a cluster has one before any controller runs.
var charts = map[string]chart{
	"argo-cd": {
		defines:  "Application.argoproj.io ApplicationSet.argoproj.io AppProject.argoproj.io",
		switches: "crds.install",
	},
	"argo-rollouts": {
		defines:  "Rollout.argoproj.io AnalysisTemplate.argoproj.io ClusterAnalysisTemplate.argoproj.io",
		switches: "installCRDs",
	},
	"external-secrets": {
		defines:  "external-secrets.io generators.external-secrets.io",
		switches: "installCRDs",
	},
	"victoria-metrics-k8s-stack": {
		defines:  "operator.victoriametrics.com",
		switches: "victoria-metrics-operator.enabled",
	},
	"cert-manager": {defines: "cert-manager.io", switches: "crds.enabled installCRDs", isOptIn: true},
	"crossplane":   {defines: "pkg.crossplane.io apiextensions.crossplane.io", isAtRunTime: true},

	"cloudnative-pg":            {defines: "postgresql.cnpg.io", switches: "crds.create"},
	"flagger":                   {defines: "flagger.app"},
	"gatekeeper":                {defines: "templates.gatekeeper.sh config.gatekeeper.sh mutations.gatekeeper.sh"},
	"gateway-helm":              {defines: "gateway.envoyproxy.io", switches: "crds.enabled"},
	"grafana-operator":          {defines: "grafana.integreatly.org"},
	"karpenter":                 {defines: "karpenter.sh karpenter.k8s.aws"},
	"keda":                      {defines: "keda.sh eventing.keda.sh", switches: "crds.install"},
	"kube-prometheus-stack":     {defines: "monitoring.coreos.com", switches: "crds.enabled"},
	"kyverno":                   {defines: "kyverno.io policies.kyverno.io", switches: "crds.install"},
	"longhorn":                  {defines: "longhorn.io"},
	"metallb":                   {defines: "metallb.io", switches: "crds.enabled"},
	"opentelemetry-operator":    {defines: "opentelemetry.io", switches: "crds.create"},
	"prometheus-operator-crds":  {defines: "monitoring.coreos.com"},
	"rook-ceph":                 {defines: "ceph.rook.io", switches: "crds.enabled"},
	"sealed-secrets":            {defines: "SealedSecret.bitnami.com"},
	"strimzi-kafka-operator":    {defines: "kafka.strimzi.io"},
	"tailscale-operator":        {defines: "tailscale.com", switches: "installCRDs"},
	"traefik":                   {defines: "traefik.io"},
	"trust-manager":             {defines: "trust.cert-manager.io", switches: "crds.enabled"},
	"velero":                    {defines: "velero.io"},
	"victoria-metrics-operator": {defines: "operator.victoriametrics.com", switches: "crds.enabled"},
	"volsync":                   {defines: "volsync.backube", switches: "manageCRDs"},
}

func (c chart) hasKind(kind schema.GroupKind) bool {
	for word := range strings.FieldsSeq(c.defines) {
		if word == kind.Group || word == kind.String() {
			return true
		}
	}
	return false
}

// chartsDefining lists the well-known charts that define a kind, in no particular order.
func chartsDefining(kind schema.GroupKind) (names []string) {
	for name, c := range charts {
		if c.hasKind(kind) {
			names = append(names, name)
		}
	}
	return names
}

// withHiddenProviders adds the units that are known to install a kind's CRD, although it is not among their objects.
// If the CRD has any provider after that, it also adds the unbuilt units that only might install it.
func (d *deployment) withHiddenProviders(providers []provider, kind schema.GroupKind) []provider {
	var others []*rollout
	for _, r := range d.rollouts {
		installsIt := func(item cache.Item) bool { return r.installsHiddenCRD(item.Name, kind) }
		if slices.ContainsFunc(r.unit.RemoteItems, installsIt) {
			providers = append(providers, provider{event: r.start, unit: r.unit})
		} else if r.unit.Missing != unit.Nothing {
			others = append(others, r)
		}
	}
	for _, r := range others {
		if len(providers) > 0 && r.mayInstallCRD(kind) {
			providers = append(providers, provider{event: r.start, unit: r.unit})
		}
	}
	return providers
}

// installsHiddenCRD reports whether the unit installs a kind's CRD through a well-known chart, without showing it.
func (r *rollout) installsHiddenCRD(chartName string, kind schema.GroupKind) bool {
	c, isKnown := charts[chartName]
	if !isKnown || r.unit.Missing == unit.Nothing && !c.isAtRunTime || !c.hasKind(kind) {
		return false
	}
	helm := r.spec("source", "helm")
	if yamlnode.Text(r.spec("install", "crds")) == "Skip" || yamlnode.IsTrue(r.spec("install", "skipCRDs")) ||
		yamlnode.IsTrue(yamlnode.Get(helm, "skipCrds")) {
		return false
	}
	var given []*yaml.Node
	for path := range strings.FieldsSeq(c.switches) {
		for _, values := range []*yaml.Node{r.spec("values"), yamlnode.Get(helm, "valuesObject")} {
			if value := yamlnode.Get(values, strings.Split(path, ".")...); value != nil {
				given = append(given, value)
			}
		}
	}
	return slices.ContainsFunc(given, yamlnode.IsTrue) || len(given) == 0 && !c.isOptIn
}

// mayInstallCRD guesses whether a unit that was not built installs a kind's CRD. The names of the unit, its path
// and its missing charts must mention the kind's project, or mention CRDs and no other project.
func (r *rollout) mayInstallCRD(kind schema.GroupKind) bool {
	own := strings.ToLower(r.name + " " + yamlnode.Text(r.spec("path")))
	all := own
	for _, item := range r.unit.RemoteItems {
		if _, isKnown := charts[item.Name]; isKnown {
			return false
		}
		all += strings.ToLower(" " + item.URL + " " + item.Name)
	}
	namesOtherChart := false
	for name, c := range charts {
		if strings.Contains(own, name) && c.hasKind(kind) {
			return true
		}
		namesOtherChart = namesOtherChart || strings.Contains(own, name)
	}
	words := strings.Split(kind.Group, ".")
	isNamed := func(word string) bool { return word != "k8s" && strings.Contains(all, word) }
	return strings.Contains(all, "crd") && !namesOtherChart || slices.ContainsFunc(words[:len(words)-1], isNamed)
}
