package crossref

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// target is the kind that a selector selects, with the words that messages use for it.
type target struct{ kind, noun, labelsAre string }

var (
	podTarget     = &target{kind: "Pod", noun: "pod", labelsAre: "on one pod template"}
	serviceTarget = &target{kind: "Service", noun: "Service", labelsAre: "in one Service's own metadata"}
)

const monitoring = "monitoring.coreos.com"

// selectorFields gives, for each kind, the key of the selector in its spec and the path to the names of target ports.
var selectorFields = map[schema.GroupKind]struct {
	target     *target
	key, ports string
}{
	reftable.Service: {podTarget, "selector", "ports/*/targetPort"},
	{Group: "policy", Kind: "PodDisruptionBudget"}:      {podTarget, "selector", ""},
	{Group: "networking.k8s.io", Kind: "NetworkPolicy"}: {podTarget, "podSelector", ""},
	{Group: monitoring, Kind: "PodMonitor"}:             {podTarget, "selector", "podMetricsEndpoints/*/port"},
	{Group: monitoring, Kind: "ServiceMonitor"}:         {serviceTarget, "selector", "endpoints/*/port"},
}

// selector is a fact: an object selects pods or Services by their labels.
type selector struct {
	metav1.LabelSelector
	*target
	at mark
	// namespaces lists where it looks. A single empty string means everywhere.
	namespaces []string
	ports      []marked
	// hasNumberedPort means that a Service also sends to a port by its number.
	hasNumberedPort bool
}

func (m *marks) addSelector(s *check.Subject) {
	fields, selects := selectorFields[s.GroupKind()]
	if !selects {
		return
	}
	spec := s.Get("spec")
	node := yamlnode.Get(spec, fields.key)
	found := &selector{target: fields.target, at: m.mark(node).at, namespaces: namespacesOf(s)}
	if s.GroupKind() != reftable.Service {
		yamlnode.Decode(node, &found.LabelSelector)
	} else if yamlnode.TextAt(spec, "type") != "ExternalName" {
		found.MatchLabels = yamlnode.Strings(node)
	}
	yamlnode.Select(spec, strings.Split(fields.ports, "/"), func(port *yaml.Node) {
		if isPortName(port) {
			found.ports = append(found.ports, m.mark(port))
		}
	})
	found.hasNumberedPort = len(found.ports) < len(yamlnode.Items(yamlnode.Get(spec, "ports")))
	if len(found.MatchLabels)+len(found.MatchExpressions) > 0 {
		s.Keep(found)
	}
}

// namespacesOf lists the namespaces in which an object selects. Only a monitor can look beyond its own.
func namespacesOf(s *check.Subject) []string {
	chosen := s.Get("spec", "namespaceSelector")
	switch names := textsIn(chosen, "matchNames/*"); {
	case s.Group != monitoring:
	case yamlnode.IsTrue(yamlnode.Get(chosen, "any")):
		return []string{""}
	case len(names) > 0:
		return names
	}
	return []string{s.ScopedNamespace}
}

func (s *selector) examine(x *examination) {
	if isOptionalPartOfFlux(x.entry, s.MatchLabels["app"]) {
		return
	}
	targets := x.Labelled(s.kind, index.Any)
	var matching []index.Target
	for _, namespace := range s.namespaces {
		if x.entry.Group == monitoring && x.isForeign(namespace) || x.mayMatchUnseen(s, targets, namespace) {
			return
		}
		matching = append(matching, selected(targets, s, namespace, len(s.ports) > 0)...)
	}
	if len(matching) > 0 {
		x.examinePorts(s, matching)
		x.examineJobs(s)
	} else if slices.ContainsFunc(s.namespaces, x.HasUnbuiltUnit) && !x.hasTypo(x.entry, s) {
		return // a chart that could not be built may create the targets
	} else if elsewhere := selected(targets, s, "", false); len(elsewhere) > 0 {
		owner := elsewhere[0].Owner
		const message = "the selector matches only %s %q, which is in namespace %q"
		x.report(wrongNamespace, s.at, "", message, owner.Kind, owner.Name, owner.ScopedNamespace())
	} else if !x.mayHaveTargetsElsewhere(s, targets) && !x.MayLack(x.entry, "containers") {
		help := "all of its labels must be " + s.labelsAre
		x.report(EmptySelector, s.at, help, "the selector matches no %s in the input", s.noun)
	}
}

// isForeign reports whether a namespace's objects are unknown: it is the cluster's own, or the input does not use it.
func (v *inventory) isForeign(namespace string) bool {
	isUnused := namespace != "" && !v.Populates(namespace)
	return namespace == metav1.NamespaceSystem || isUnused || isFilledInLater(namespace)
}

func (x *examination) mayHaveTargetsElsewhere(s *selector, targets index.Labels) bool {
	e := x.entry
	if e.Group != monitoring { // The cluster's own pods run in kube-system.
		return e.ScopedNamespace() == metav1.NamespaceSystem || x.IsInPartialInput(e) && !x.hasTypo(e, s)
	}
	// Monitors are often kept apart from what they watch, or watch what an operator or a chart makes.
	hasTargets := func(namespace string) bool { return len(targets.Find(index.Any, index.Any, namespace)) > 0 }
	hasOperator := func(namespace string) bool { return x.HasOperatorResource(index.Any, namespace) }
	if !slices.ContainsFunc(s.namespaces, hasTargets) {
		return true
	}
	return x.IsInPartialInput(e) || slices.ContainsFunc(s.namespaces, hasOperator)
}

// hasTypo reports whether one of a selector's values is a near miss of a pod's.
func (v *inventory) hasTypo(e *index.Entry, s *selector) bool {
	pods := v.pods().Find(index.Any, index.Any, e.ScopedNamespace())
	return len(pods) <= index.MaxCandidates && slices.ContainsFunc(pods, func(pod index.Target) bool {
		return slices.ContainsFunc(pod.Labels, func(label [2]string) bool {
			value := s.MatchLabels[label[0]]
			return value != "" && len(v.pods().Find(label[0], value, e.ScopedNamespace())) == 0 &&
				suggest.Typo(value, []string{label[1]}) != ""
		})
	})
}

// mayMatchUnseen reports whether a selector uses labels that the input cannot show.
// Controllers add some, and operators label what they make with their resource's name.
func (v *inventory) mayMatchUnseen(s *selector, targets index.Labels, namespace string) bool {
	for key, value := range s.MatchLabels {
		isOperated := value != index.Any && v.HasOperatorResource(value, namespace)
		isUnknown := isFilledInLater(value) || len(targets.Find(key, index.UnknownValue, namespace)) > 0
		if isOperated || isUnknown || slices.Contains(addedLabels, key) {
			return true
		}
	}
	isAdded := func(r metav1.LabelSelectorRequirement) bool { return slices.Contains(addedLabels, r.Key) }
	return slices.ContainsFunc(s.MatchExpressions, isAdded)
}

func (x *examination) examinePorts(s *selector, matching []index.Target) {
	for _, port := range s.ports {
		if !slices.ContainsFunc(matching, func(target index.Target) bool { return hasPort(target, port) }) {
			help := suggestAmong(port.text, matching[0].Ports)
			x.report(missingPort, port.at, help, "no selected %s has a port named %q", s.noun, port.text)
		}
	}
}

func hasPort(target index.Target, name marked) bool {
	return target.Ports == nil || slices.Contains(target.Ports, name.text)
}

// examineJobs finds a Job whose pods would get a share of a Service's traffic, beside the pods that serve it.
func (x *examination) examineJobs(s *selector) {
	if x.entry.GroupKind() != reftable.Service {
		return
	}
	jobs := selected(x.Labelled("Pod", jobGroup), s, x.entry.ScopedNamespace(), true)
	// A pod gets no traffic for a named port that it lacks.
	i := slices.IndexFunc(jobs, func(job index.Target) bool {
		jobHasPort := func(port marked) bool { return hasPort(job, port) }
		return job.Owner != nil && (s.hasNumberedPort || slices.ContainsFunc(s.ports, jobHasPort))
	})
	serves := func(pod index.Target) bool { return pod.Owner.Group != jobGroup }
	if i >= 0 && slices.ContainsFunc(selected(x.pods(), s, x.entry.ScopedNamespace(), true), serves) {
		const message = "the Service also selects the pods of %s %q, which get its traffic while they run"
		const help = "select by a label that the job's pods lack"
		x.report(selectsJob, s.at, help, message, jobs[i].Owner.Kind, jobs[i].Owner.Name)
	}
}

const jobGroup = "batch"

// addedLabels are the labels that controllers add to pods.
var addedLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash",
	"pod-template-hash", "rollouts-pod-template-hash",
	"job-name", "batch.kubernetes.io/job-name", "batch.kubernetes.io/job-completion-index",
}

// selected lists the targets that match. It stops at the first or, if all is set, just past index.MaxCandidates.
func selected(targets index.Labels, s *selector, namespace string, all bool) []index.Target {
	if all {
		return targets.Select(&s.LabelSelector, namespace, index.MaxCandidates+1)
	}
	return targets.Select(&s.LabelSelector, namespace, 1)
}

func (v *inventory) pods() index.Labels { return v.Labelled("Pod", index.Any) }
