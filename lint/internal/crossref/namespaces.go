package crossref

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// platformLabels are parts of the keys with which deployers and platforms label Namespaces.
var platformLabels = []string{
	"fluxcd.io/", "fluxcd.controlplane.io/", "argoproj.io/", "app.kubernetes.io/instance", "app.kubernetes.io/managed-by",
	"pod-security.kubernetes.io/", "openshift.io/", "cattle.io/", "clastix.io/", "hnc.x-k8s.io/",
}

// labellers are the kinds that may put any label that they mention on a Namespace.
var labellers = []string{
	"ClusterPolicy", "MutatingPolicy", "MutatingAdmissionPolicy", "AssignMetadata", "Tenant", "Job", "CronJob",
}

// mayBeSelected is false only if it is known that a Namespace's labels do not match.
func (x *examination) mayBeSelected(namespace string, selector *metav1.LabelSelector) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || placeholder.In(namespace, placeholder.Any) { // a placeholder in the selector makes it invalid
		return true
	}
	has, isAtHand := x.labelsOf(namespace)
	requirements, _ := parsed.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		value, isSet := has[r.Key()]
		switch {
		case r.Matches(has) || placeholder.In(value, placeholder.Any):
			return false
		case isSet:
			return true
		case !isAtHand || x.mayAddLabel(r.Key()):
			return false
		}
		return x.IsKnownInFull(x.entry, namespace) || suggest.Typo(r.Key(), slices.Sorted(maps.Keys(has))) != ""
	})
}

func (v *inventory) mayAddLabel(key string) bool {
	mentionsIt := func(e *index.Entry) bool { return e.Document.Mentions(key) }
	return slices.ContainsFunc(platformLabels, func(part string) bool { return strings.Contains(key, part) }) ||
		slices.ContainsFunc(labellers, func(kind string) bool { return slices.ContainsFunc(v.Find(kind, index.Any, ""), mentionsIt) })
}

// labelsOf gives those of a Namespace, and whether what makes it is at hand. If it is not, only its name is known.
func (x *examination) labelsOf(namespace string) (all labels.Set, isAtHand bool) {
	all = labels.Set{}
	var deployers []*manifest.Object
	for _, e := range slices.Concat(x.Named(deployer.HelmRelease, index.Any), x.Named(deployer.Application, index.Any)) {
		if e.Document.Mentions("createNamespace") || e.Document.Mentions("CreateNamespace") {
			deployers = append(deployers, e.Object())
		}
	}
	// The object's own Application may be generated, or be in another cluster.
	if own := x.entry.Unit().Deployer; own != nil {
		deployers = append(deployers, own)
	}
	for _, d := range deployers {
		if made, given := namespaceMadeBy(d); made == namespace {
			maps.Copy(all, given)
			isAtHand = true
		}
	}
	for _, e := range x.Named(reftable.Namespace, namespace) {
		maps.Copy(all, e.Object().Labels())
		isAtHand = !mayBeAmended(e)
	}
	all[corev1.LabelMetadataName] = namespace
	return all, isAtHand && !slices.ContainsFunc(slices.Collect(maps.Keys(all)), isFilledInLater)
}

func isFilledInLater(text string) bool { return placeholder.In(text, placeholder.Any) }

// namespaceMadeBy gives the Namespace that a deployer creates if it is absent, with its labels.
func namespaceMadeBy(d *manifest.Object) (name string, given map[string]string) {
	spec := d.Get("spec")
	at := func(keys ...string) *yaml.Node { return yamlnode.Get(spec, keys...) }
	switch {
	case yamlnode.IsTrue(at("install", "createNamespace")):
		name = cmp.Or(yamlnode.Text(at("targetNamespace")), d.Namespace())
		return name, map[string]string{"name": name}
	case slices.Contains(yamlnode.Texts(at("syncPolicy", "syncOptions")), "CreateNamespace=true"):
		return deployer.ArgoDestinationOf(spec).Namespace, yamlnode.Strings(at("syncPolicy", "managedNamespaceMetadata", "labels"))
	}
	return "", nil
}
