package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var overQuota = &finding.Rule{
	Name: "admission/over-quota", Severity: finding.Warning,
	Reason: "The object fits a ResourceQuota alone, but not beside the other objects of the input, " +
		"or beside what the quota has in use.",
	Remedy: "Ask for less, or raise the quota.",
}

// Quotas adds up what the objects take from each ResourceQuota. The server's plugin has judged each of them alone.
var Quotas = check.Family{
	Rules:  []*finding.Rule{overQuota},
	Needs:  []check.Need{Verdict},
	Check:  keepCharges,
	Finish: addUpCharges,
}

// charge records what an object, or one of its dependents, takes from one quota.
type charge struct {
	plugins.Charge
	// isNew is true if the object has no earlier state, so the quota's current usage does not include it.
	isNew bool
	// isTransient is true for a hook or a Job's pods. They finish, and so leave room for later objects.
	isTransient bool
	// dependents starts the message, as in "its 3 pods exceed". It is empty if the object itself takes the amount.
	dependents string
}

func keepCharges(s *check.Subject) {
	verdict := Verdict.Of(s)
	if !verdict.Decoded() || s.Unfinished || s.HasErrors() {
		return
	}
	keep := func(one plugins.Charge, count int64, isTransient bool, dependents string) {
		one.Amount = times(one.Amount, count)
		isNew := s.Previous() == nil && !s.Cluster.Exists(s.GroupKind(), s.StoredNamespace, s.Name())
		s.Keep(charge{Charge: one, isNew: isNew, isTransient: isTransient, dependents: dependents})
	}
	for _, own := range verdict.Admitted.Charges {
		keep(own, 1, s.IsHook(), "")
	}
	for _, dependent := range Dependents(s) {
		for _, each := range dependent.Verdict.Admitted.Charges {
			keep(each, dependent.Count, dependent.Transient, excessPrefix(dependent))
		}
	}
}

// excessPrefix starts the message about dependents that exceed a quota.
func excessPrefix(dependent apiserver.Dependent) string {
	noun := "claim"
	if dependent.Kind() == "Pod" {
		noun = "pod"
	}
	if dependent.Count == 1 {
		return "its " + noun + " exceeds"
	}
	return fmt.Sprintf("its %d %ss exceed", dependent.Count, noun)
}

func times(amount corev1.ResourceList, count int64) corev1.ResourceList {
	product := corev1.ResourceList{}
	for name, quantity := range amount {
		quantity = quantity.DeepCopy()
		quantity.Mul(count) // Its result says only whether the product still fits an int64.
		product[name] = quantity
	}
	return quota.RemoveZeros(product)
}

// usage is the running total of one quota.
type usage struct {
	// input is the total of the objects so far.
	input corev1.ResourceList
	// live is the quota's current usage, plus the total of the new objects so far.
	live corev1.ResourceList
	// first has the first manifest of each object. A second manifest of the same object takes nothing more.
	first map[objectID]*index.Entry
}

// objectID identifies an object within a namespace.
type objectID struct{ group, kind, name string }

// addUpCharges charges the objects in the order of the input. As on a server, one that does not fit takes nothing.
func addUpCharges(_ *check.Cluster, all *index.Complete) (findings []finding.Finding) {
	usages := map[types.NamespacedName]*usage{}
	for _, e := range all.Final {
		for c := range index.Facts[charge](e) {
			name := types.NamespacedName{Namespace: c.Quota.Namespace, Name: c.Quota.Name}
			if usages[name] == nil {
				usages[name] = &usage{live: c.Quota.Status.Used, first: map[objectID]*index.Entry{}}
			}
			if excess := usages[name].add(e, c); excess != "" {
				findings = append(findings, c.exceeds(e.Object(), excess))
			}
		}
	}
	return findings
}

func (c charge) exceeds(o *manifest.Object, excess string) finding.Finding {
	at := cmp.Or(o.Get("metadata", "name"), o.Node)
	if c.dependents == "" {
		return o.Finding(overQuota, at, "it exceeds ResourceQuota %q: %s", c.Quota.Name, excess)
	}
	at = cmp.Or(o.Get("spec", "replicas"), o.Get("spec", "parallelism"), at)
	return o.Finding(DependentRefused, at, "%s ResourceQuota %q: %s", c.dependents, c.Quota.Name, excess)
}

// add adds an object's charge to the total, or describes why it does not fit.
func (u *usage) add(object *index.Entry, c charge) (excess string) {
	identity := objectID{object.Group, object.Kind, object.Name}
	if first := u.first[identity]; first != nil && first != object && object.Name != "" {
		return excessOver(nil, c, "")
	}
	u.first[identity] = object
	excess = excessOver(u.input, c, "earlier objects of the input take")
	if excess == "" && c.isNew {
		excess = excessOver(u.live, c, "the cluster and earlier objects already take")
	}
	if excess != "" || c.isTransient {
		return excess
	}
	u.input = quota.Add(u.input, c.Amount)
	if c.isNew {
		u.live = quota.Add(u.live, c.Amount)
	}
	return ""
}

// excessOver describes each resource of which a charge asks for more than is left.
func excessOver(taken corev1.ResourceList, c charge, takenBy string) string {
	hard := c.Quota.Spec.Hard
	total := quota.Mask(quota.Add(taken, c.Amount), quota.ResourceNames(c.Amount))
	_, exceeded := quota.LessThanOrEqual(total, hard)
	slices.Sort(exceeded)
	var parts []string
	for _, name := range exceeded {
		asked := c.Amount[name]
		limit := hard[name]
		used := taken[name]
		part := fmt.Sprintf("%s is %s, and the limit is %s", name, &asked, &limit)
		if !used.IsZero() {
			part += fmt.Sprintf(", of which %s %s", takenBy, &used)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
