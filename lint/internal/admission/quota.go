package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/apiserver/plugins"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/pod"
)

var overQuota = &finding.Rule{
	Name: "admission/over-quota", Severity: finding.Warning,
	Reason: "The object fits a ResourceQuota alone, but not beside the other objects of the input, or beside what the quota has in use.",
	Remedy: "Ask for less, or raise the quota.",
}

// Quotas adds up what the objects take from each ResourceQuota. The server's plugin has judged each of them alone.
var Quotas = check.Family{Rules: []*finding.Rule{overQuota}, Start: func(*check.Scope) check.Checker {
	l := &ledger{}
	return check.Checker{Check: l.record, Finish: l.finish}
}}

type ledger struct {
	sync.Mutex
	entries []entry
}

// entry is what one object and its dependents take from one quota.
type entry struct {
	plugins.Charge
	handle check.Handle
	// identity is the same for two manifests of one object.
	identity string
	// isNew says that the object has no earlier state, so the quota's use should not include it.
	isNew bool
	// isPassing says that its pods run to an end, so they leave room for later objects.
	isPassing bool
	// finding lacks the end of its message.
	finding finding.Finding
}

func (l *ledger) record(s *check.Subject) {
	if !s.Verdict.Decoded() || s.Unfinished() || s.HasErrors() {
		return
	}
	var entries []entry
	add := func(charge plugins.Charge, count int64, isPassing bool, f finding.Finding) {
		charge.Amount = times(charge.Amount, count)
		entries = append(entries, entry{Charge: charge, handle: s.Handle, isPassing: isPassing, finding: f})
	}
	name := s.Get("metadata", "name")
	for _, charge := range s.Verdict.Admitted.Charges {
		add(charge, 1, s.IsHook(), s.Finding(overQuota, cmp.Or(name, s.Node), "it exceeds"))
	}
	for _, dependent := range pod.Dependents(s) {
		at := cmp.Or(s.Get("spec", "replicas"), s.Get("spec", "parallelism"), name, s.Node)
		for _, charge := range dependent.Verdict.Admitted.Charges {
			add(charge, dependent.Count, dependent.Passing, s.Finding(pod.Refused, at, "%s", exceeding(dependent)))
		}
	}
	if len(entries) == 0 {
		return
	}
	isNew := s.Previous == nil && !isExisting(s)
	for i := range entries {
		entries[i].identity = fmt.Sprint(s.GroupKind(), " ", cmp.Or(s.Name(), fmt.Sprint(s.Handle)))
		entries[i].isNew = isNew
	}
	l.Lock()
	defer l.Unlock()
	l.entries = append(l.entries, entries...)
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

func isExisting(s *check.Subject) bool {
	return slices.ContainsFunc(s.Scope.Existing.Find(s.GroupKind()), func(o *manifest.Object) bool {
		return o.Name() == s.Name() && s.Scope.NamespaceOf(o) == s.Scope.NamespaceOf(s.Object)
	})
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
	// first has the manifest that counts for each object.
	first map[string]check.Handle
}

// finish charges the objects in the order of the input. As on a server, one that does not fit takes nothing.
func (l *ledger) finish() (findings []finding.Finding) {
	slices.SortStableFunc(l.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.handle.Document, b.handle.Document), cmp.Compare(a.handle.Item, b.handle.Item))
	})
	accounts := map[*corev1.ResourceQuota]*account{}
	for _, e := range l.entries {
		if accounts[e.Quota] == nil {
			accounts[e.Quota] = &account{live: e.Quota.Status.Used, first: map[string]check.Handle{}}
		}
		if excess := accounts[e.Quota].charge(e); excess != "" {
			findings = append(findings, e.finding.WithMessage(fmt.Sprintf("%s ResourceQuota %q: %s", e.finding.Message(), e.Quota.Name, excess)))
		}
	}
	return findings
}

// charge adds an entry, or says why it does not fit.
func (a *account) charge(e entry) (excess string) {
	if first, isRepeated := a.first[e.identity]; isRepeated && first != e.handle {
		return excessOver(nil, e, "")
	}
	a.first[e.identity] = e.handle
	excess = excessOver(a.input, e, "earlier objects of the input take")
	if excess == "" && e.isNew {
		excess = excessOver(a.live, e, "the cluster and earlier objects already take")
	}
	if excess != "" || e.isPassing {
		return excess
	}
	a.input = quota.Add(a.input, e.Amount)
	if e.isNew {
		a.live = quota.Add(a.live, e.Amount)
	}
	return ""
}

// excessOver describes each resource of which an entry asks for more than is left.
func excessOver(taken corev1.ResourceList, e entry, takenBy string) string {
	hard := e.Quota.Spec.Hard
	_, exceeded := quota.LessThanOrEqual(quota.Mask(quota.Add(taken, e.Amount), quota.ResourceNames(e.Amount)), hard)
	slices.Sort(exceeded)
	var parts []string
	for _, name := range exceeded {
		asked, limit, used := e.Amount[name], hard[name], taken[name]
		part := fmt.Sprintf("%s is %s, and the limit is %s", name, &asked, &limit)
		if !used.IsZero() {
			part += fmt.Sprintf(", of which %s %s", takenBy, &used)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
