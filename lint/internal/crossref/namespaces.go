package crossref

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// platformLabels are parts of the keys with which deployers and platforms label Namespaces.
var platformLabels = []string{
	"fluxcd.io/", "fluxcd.controlplane.io/", "argoproj.io/",
	"app.kubernetes.io/instance", "app.kubernetes.io/managed-by",
	"pod-security.kubernetes.io/", "openshift.io/", "cattle.io/", "clastix.io/", "hnc.x-k8s.io/",
}

// labellers are the kinds that may put any label that they mention on a Namespace.
var labellers = []string{
	"ClusterPolicy", "MutatingPolicy", "MutatingAdmissionPolicy", "AssignMetadata", "Tenant", "Job", "CronJob",
}

// mayBeSelected is false only if it is known that a Namespace's labels do not match.
func (x *examination) mayBeSelected(namespace string, selector *metav1.LabelSelector) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || isFilledInLater(namespace) { // a placeholder in the selector makes it invalid
		return true
	}
	own, isAtHand := x.ownLabels(namespace)
	if parsed.Matches(own) {
		return true
	}
	deployed, isCreated := x.deployedLabels(namespace)
	has := labels.Merge(deployed, own)
	keys := slices.Sorted(maps.Keys(has))
	hasAll := (isAtHand || isCreated) && !slices.ContainsFunc(keys, isFilledInLater)
	requirements, _ := parsed.Requirements()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		value, isSet := has[r.Key()]
		switch {
		case r.Matches(has) || isFilledInLater(value):
			return false
		case isSet:
			return true
		case !hasAll || x.mayAddLabel(r.Key()):
			return false
		}
		return x.IsKnownInFull(x.entry, namespace) || suggest.Typo(r.Key(), keys) != ""
	})
}

func (v *inventory) mayAddLabel(key string) bool {
	mentionsIt := func(e *index.Entry) bool { return e.Document.Mentions(key) }
	mayAddIt := func(kind string) bool { return slices.ContainsFunc(v.Find(kind, index.Any, ""), mentionsIt) }
	isInKey := func(part string) bool { return strings.Contains(key, part) }
	return slices.ContainsFunc(platformLabels, isInKey) || slices.ContainsFunc(labellers, mayAddIt)
}

// ownLabels gives those that a Namespace's manifest has, and whether that is at hand.
func (v *inventory) ownLabels(namespace string) (all labels.Set, isAtHand bool) {
	all = labels.Set{}
	for _, e := range v.Named(reftable.Namespace, namespace) {
		maps.Copy(all, e.Object().Labels())
		isAtHand = !mayBeAmended(e)
	}
	all[corev1.LabelMetadataName] = namespace
	return all, isAtHand
}

// deployedLabels gives those of the deployers that create a Namespace, and whether any does.
func (v *inventory) deployedLabels(namespace string) (all labels.Set, isCreated bool) {
	all = labels.Set{}
	var last *unit.Unit
	for _, document := range v.Input {
		if u := document.Unit; u != last && u.Deployer != nil && u.Namespace == namespace {
			given, creates := labelsGivenBy(u.Deployer.Get("spec"), namespace)
			maps.Copy(all, given)
			isCreated = isCreated || creates
		}
		last = document.Unit
	}
	return all, isCreated
}

// labelsGivenBy takes the spec of a HelmRelease or an Application that deploys into a namespace.
func labelsGivenBy(spec *yaml.Node, namespace string) (given map[string]string, creates bool) {
	if yamlnode.IsTrue(yamlnode.Get(spec, "install", "createNamespace")) {
		return map[string]string{"name": namespace}, true
	}
	policy := yamlnode.Get(spec, "syncPolicy")
	if slices.Contains(textsIn(policy, "syncOptions/*"), "CreateNamespace=true") {
		return yamlnode.Strings(yamlnode.Get(policy, "managedNamespaceMetadata", "labels")), true
	}
	return nil, false
}

func isFilledInLater(text string) bool { return placeholder.In(text, placeholder.Any) }
