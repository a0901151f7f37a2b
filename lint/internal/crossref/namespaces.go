package crossref

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/lifecycle"
)

// platformLabels are substrings of the label keys that deployers and platforms add to Namespaces.
var platformLabels = []string{
	"fluxcd.io/", "fluxcd.controlplane.io/", "argoproj.io/",
	"app.kubernetes.io/instance", "app.kubernetes.io/managed-by",
	"pod-security.kubernetes.io/", "openshift.io/", "cattle.io/", "clastix.io/", "hnc.x-k8s.io/",
}

// labellingKinds are the kinds that may put any label that they mention on a Namespace.
var labellingKinds = []string{
	"ClusterPolicy", "MutatingPolicy", "MutatingAdmissionPolicy", "AssignMetadata", "Tenant", "Job", "CronJob",
}

// mayBeSelected is false only if it is known that a Namespace's labels do not match.
func (x *examination) mayBeSelected(namespace string, selector *metav1.LabelSelector) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || isFilledInLater(namespace) { // a placeholder in the selector makes it invalid
		return true
	}
	own, isInInput := x.ownLabels(namespace)
	if parsed.Matches(own) {
		return true
	}
	deployed, isCreated := x.deployedLabels(namespace)
	has := labels.Merge(deployed, own)
	keys := slices.Sorted(maps.Keys(has))
	hasAll := (isInInput || isCreated) && !slices.ContainsFunc(keys, isFilledInLater)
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

// mayAddLabel reports whether a platform, a policy or a job may add a label to a Namespace.
func (v *inventory) mayAddLabel(key string) bool {
	mentionsIt := func(e *index.Entry) bool { return e.Document.Mentions(key) }
	mayAddIt := func(kind string) bool { return slices.ContainsFunc(v.Find(kind, index.Any, ""), mentionsIt) }
	isInKey := func(part string) bool { return strings.Contains(key, part) }
	return slices.ContainsFunc(platformLabels, isInKey) || slices.ContainsFunc(labellingKinds, mayAddIt)
}

// ownLabels returns the labels in a Namespace's manifest, and whether the input has that manifest in its final form.
func (v *inventory) ownLabels(namespace string) (all labels.Set, isInInput bool) {
	all = labels.Set{}
	for _, e := range v.Named(reftable.Namespace, namespace) {
		maps.Copy(all, e.Object().Labels())
		isInInput = !mayBeAmended(e)
	}
	all[corev1.LabelMetadataName] = namespace
	return all, isInInput
}

// deployedLabels returns the labels that deployers give a Namespace when they create it, and whether any does.
func (v *inventory) deployedLabels(namespace string) (all labels.Set, isCreated bool) {
	all = labels.Set{}
	var last *unit.Unit
	for _, document := range v.Input {
		if u := document.Unit; u != last && u.Deployer != nil && u.Namespace == namespace {
			given, creates := lifecycle.CreatedNamespace(u.Deployer.Get("spec"), namespace)
			maps.Copy(all, given)
			isCreated = isCreated || creates
		}
		last = document.Unit
	}
	return all, isCreated
}
