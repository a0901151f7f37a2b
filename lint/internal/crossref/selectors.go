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

func (v *inventory) examineSelector(f object) []problem {
	if v.mayMatchUnseen(f.selector, v.pods(), f.ScopedNamespace()) {
		return nil
	}
	if matching := selected(v.pods(), f.selector, f.ScopedNamespace(), len(f.selector.ports) > 0); len(matching) > 0 {
		return append(missingPorts(f.selector, matching, "pod"), v.examineJobs(f)...)
	}
	if elsewhere := selected(v.pods(), f.selector, "", false); len(elsewhere) > 0 {
		return []problem{matchesOnly(f.selector, elsewhere[0].Owner)}
	}
	// The cluster's own pods run in kube-system.
	if f.ScopedNamespace() == metav1.NamespaceSystem || v.isPart(f.Entry) && !v.hasSlip(f) {
		return nil
	}
	return []problem{{rule: emptySelector, at: f.selector.at, message: "the selector matches no pod in the input", help: "all of its labels must be on one pod template"}}
}

// hasSlip reports whether one of a selector's values is a near miss of a pod's.
func (v *inventory) hasSlip(f object) bool {
	pods := v.pods().Find(index.Any, index.Any, f.ScopedNamespace())
	return len(pods) <= fewEnough && slices.ContainsFunc(pods, func(pod index.Target) bool {
		return slices.ContainsFunc(pod.Labels, func(label [2]string) bool {
			value := f.selector.MatchLabels[label[0]]
			return value != "" && len(v.pods().Find(label[0], value, f.ScopedNamespace())) == 0 && suggest.Slip(value, []string{label[1]}) != ""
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
	return slices.ContainsFunc(s.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return slices.Contains(addedLabels, e.Key) })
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
func (v *inventory) examineJobs(f object) []problem {
	if f.GroupKind() != reftable.Service {
		return nil
	}
	jobs := selected(v.Labelled("Pod", jobGroup), f.selector, f.ScopedNamespace(), true)
	// A pod gets no traffic for a named port that it lacks.
	i := slices.IndexFunc(jobs, func(job index.Target) bool {
		isOpen := func(port marked) bool { return hasPort(job, port) }
		return job.Owner != nil && (f.selector.hasNumberedPort || slices.ContainsFunc(f.selector.ports, isOpen))
	})
	serves := func(pod index.Target) bool { return pod.Owner.Group != jobGroup }
	if i < 0 || !slices.ContainsFunc(selected(v.pods(), f.selector, f.ScopedNamespace(), true), serves) {
		return nil
	}
	message := fmt.Sprintf("the Service also selects the pods of %s %q, which get its traffic while they run", jobs[i].Owner.Kind, jobs[i].Owner.Name)
	return []problem{{rule: selectsJob, at: f.selector.at, message: message, help: "select by a label that the job's pods lack"}}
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
