package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
	Reason: "The object fits a ResourceQuota alone, but not beside the other objects of the input, or beside what the quota has in use.",
	Remedy: "Ask for less, or raise the quota.",
}

// Quotas adds up what the objects take from each ResourceQuota. The server's plugin has judged each of them alone.
var Quotas = check.Family{
	Rules:  []*finding.Rule{overQuota},
	Needs:  []check.Need{Verdict},
	Check:  keepCharges,
	Finish: addUpCharges,
}

// charge is the fact of what an object, or one of its dependents, takes from one quota.
type charge struct {
	plugins.Charge
	// isNew says that the object has no earlier state, so the quota's use should not include it.
	isNew bool
	// isPassing says that its pods run to an end, so they leave room for later objects.
	isPassing bool
	// dependents starts the message if they take the amount, and not the object itself.
	dependents string
}

func keepCharges(s *check.Subject) {
	verdict := Verdict.Of(s)
	if !verdict.Decoded() || s.Unfinished || s.HasErrors() {
		return
	}
	keep := func(one plugins.Charge, count int64, isPassing bool, dependents string) {
		one.Amount = times(one.Amount, count)
		isNew := s.Previous() == nil && !s.Cluster.Exists(s.GroupKind(), s.StoredNamespace, s.Name())
		s.Keep(charge{one, isNew, isPassing, dependents})
	}
	for _, own := range verdict.Admitted.Charges {
		keep(own, 1, s.IsHook(), "")
	}
	for _, dependent := range Dependents(s) {
		for _, each := range dependent.Verdict.Admitted.Charges {
			keep(each, dependent.Count, dependent.Passing, exceeding(dependent))
		}
	}
}

func exceeding(dependent apiserver.Dependent) string {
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

// account is the running total of one quota.
type account struct {
	// input is what the objects so far take. live is the quota's own use and what the new ones among them take.
	input, live corev1.ResourceList
	// first has the manifest that counts for each object, by its kind and name.
	first map[[3]string]*index.Entry
}

// addUpCharges takes the objects in the order of the input. As on a server, one that does not fit takes nothing.
func addUpCharges(_ *check.Cluster, all *index.Complete) (findings []finding.Finding) {
	accounts := map[[2]string]*account{}
	for _, e := range all.Final {
		for c := range index.Facts[charge](e) {
			name := [2]string{c.Quota.Namespace, c.Quota.Name}
			if accounts[name] == nil {
				accounts[name] = &account{live: c.Quota.Status.Used, first: map[[3]string]*index.Entry{}}
			}
			if excess := accounts[name].add(e, c); excess != "" {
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

// add takes an object's charge, or says why it does not fit.
func (a *account) add(object *index.Entry, c charge) (excess string) {
	identity := [3]string{object.Group, object.Kind, object.Name}
	if first := a.first[identity]; first != nil && first != object && object.Name != "" {
		return excessOver(nil, c, "")
	}
	a.first[identity] = object
	excess = excessOver(a.input, c, "earlier objects of the input take")
	if excess == "" && c.isNew {
		excess = excessOver(a.live, c, "the cluster and earlier objects already take")
	}
	if excess != "" || c.isPassing {
		return excess
	}
	a.input = quota.Add(a.input, c.Amount)
	if c.isNew {
		a.live = quota.Add(a.live, c.Amount)
	}
	return ""
}

// excessOver describes each resource of which a charge asks for more than is left.
func excessOver(taken corev1.ResourceList, c charge, takenBy string) string {
	hard := c.Quota.Spec.Hard
	_, exceeded := quota.LessThanOrEqual(quota.Mask(quota.Add(taken, c.Amount), quota.ResourceNames(c.Amount)), hard)
	slices.Sort(exceeded)
	var parts []string
	for _, name := range exceeded {
		asked, limit, used := c.Amount[name], hard[name], taken[name]
		part := fmt.Sprintf("%s is %s, and the limit is %s", name, &asked, &limit)
		if !used.IsZero() {
			part += fmt.Sprintf(", of which %s %s", takenBy, &used)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
