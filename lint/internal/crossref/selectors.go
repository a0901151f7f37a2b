package crossref

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

func (v *inventory) examineSelector(e *index.Entry, s *selector) []problem {
	if v.mayMatchUnseen(s, v.pods(), e.ScopedNamespace()) {
		return nil
	}
	if matching := selected(v.pods(), s, e.ScopedNamespace(), len(s.ports) > 0); len(matching) > 0 {
		return append(missingPorts(s, matching, "pod"), v.examineJobs(e, s)...)
	}
	if elsewhere := selected(v.pods(), s, "", false); len(elsewhere) > 0 {
		return []problem{matchesOnly(s, elsewhere[0].Owner)}
	}
	// The cluster's own pods run in kube-system.
	if e.ScopedNamespace() == metav1.NamespaceSystem || v.isPart(e) && !v.hasTypo(e, s) {
		return nil
	}
	return []problem{{rule: emptySelector, at: s.at, message: "the selector matches no pod in the input", help: "all of its labels must be on one pod template"}}
}

// hasTypo reports whether one of a selector's values is a near miss of a pod's.
func (v *inventory) hasTypo(e *index.Entry, s *selector) bool {
	pods := v.pods().Find(index.Any, index.Any, e.ScopedNamespace())
	return len(pods) <= fewEnough && slices.ContainsFunc(pods, func(pod index.Target) bool {
		return slices.ContainsFunc(pod.Labels, func(label [2]string) bool {
			value := s.MatchLabels[label[0]]
			return value != "" && len(v.pods().Find(label[0], value, e.ScopedNamespace())) == 0 && suggest.Typo(value, []string{label[1]}) != ""
		})
	})
}

// mayMatchUnseen reports whether a selector uses labels that the input cannot show.
// Controllers add some, and operators label what they make with their resource's name.
func (v *inventory) mayMatchUnseen(s *selector, targets index.Labels, namespace string) bool {
	for key, value := range s.MatchLabels {
		isOperated := value != index.Any && len(v.provided.Find(anyKind, value, namespace)) > 0
		if isOperated || placeholder.In(value, placeholder.Any) || slices.Contains(addedLabels, key) || len(targets.Find(key, index.Unknown, namespace)) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(s.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return slices.Contains(addedLabels, r.Key) })
}

func matchesOnly(s *selector, owner *index.Entry) problem {
	message := fmt.Sprintf("the selector matches only %s %q, which is in namespace %q", owner.Kind, owner.Name, owner.ScopedNamespace())
	return problem{rule: wrongNamespace, at: s.at, message: message}
}

func missingPorts(s *selector, matching []index.Target, noun string) (problems []problem) {
	for _, port := range s.ports {
		if !slices.ContainsFunc(matching, func(target index.Target) bool { return hasPort(target, port) }) {
			message := fmt.Sprintf("no selected %s has a port named %q", noun, port.text)
			problems = append(problems, problem{rule: missingPort, at: port.at, message: message, help: offer(port.text, matching[0].Ports)})
		}
	}
	return problems
}

func hasPort(target index.Target, name marked) bool {
	return target.Ports == nil || slices.Contains(target.Ports, name.text)
}

// examineJobs finds a Job whose pods would get a share of a Service's traffic, beside the pods that serve it.
func (v *inventory) examineJobs(e *index.Entry, s *selector) []problem {
	if e.GroupKind() != reftable.Service {
		return nil
	}
	jobs := selected(v.Labelled("Pod", jobGroup), s, e.ScopedNamespace(), true)
	// A pod gets no traffic for a named port that it lacks.
	i := slices.IndexFunc(jobs, func(job index.Target) bool {
		isOpen := func(port marked) bool { return hasPort(job, port) }
		return job.Owner != nil && (s.hasNumberedPort || slices.ContainsFunc(s.ports, isOpen))
	})
	serves := func(pod index.Target) bool { return pod.Owner.Group != jobGroup }
	if i < 0 || !slices.ContainsFunc(selected(v.pods(), s, e.ScopedNamespace(), true), serves) {
		return nil
	}
	message := fmt.Sprintf("the Service also selects the pods of %s %q, which get its traffic while they run", jobs[i].Owner.Kind, jobs[i].Owner.Name)
	return []problem{{rule: selectsJob, at: s.at, message: message, help: "select by a label that the job's pods lack"}}
}

const jobGroup = "batch"

var addedLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash", "pod-template-hash",
	"rollouts-pod-template-hash", "job-name", "batch.kubernetes.io/job-name", "batch.kubernetes.io/job-completion-index",
}

// selected lists the targets that match: all, or enough to know that some do.
func selected(targets index.Labels, s *selector, namespace string, all bool) []index.Target {
	if all {
		return targets.Select(&s.LabelSelector, namespace, fewEnough+1)
	}
	return targets.Select(&s.LabelSelector, namespace, 1)
}

func (v *inventory) pods() index.Labels { return v.Labelled("Pod", index.Any) }
