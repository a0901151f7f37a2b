package crossref

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// labelled is what a selector may match: the pods of a template, or a Service.
type labelled struct {
	podFacts
	owner *facts
}

// anyValue is under which an index has a label that is filled in later.
const anyValue = "*"

func addLabelled(to index[*labelled], target *labelled) {
	to.add(everything, everything, target.owner.namespace, target)
	for _, label := range target.labels {
		if placeholder.In(label[1], placeholder.Any) {
			label[1] = anyValue
		}
		to.add(label[0], everything, target.owner.namespace, target)
		if label[1] != everything {
			to.add(label[0], label[1], target.owner.namespace, target)
		}
	}
}

func (v *inventory) examineSelector(f *facts) []problem {
	if v.mayMatchUnseen(f.selector, v.pods, f.namespace) {
		return nil
	}
	if matching := selected(v.pods, f.selector, f.namespace, len(f.selector.ports) > 0); len(matching) > 0 {
		return append(missingPorts(f.selector, matching, "pod"), v.examineJobs(f)...)
	}
	if elsewhere := selected(v.pods, f.selector, "", false); len(elsewhere) > 0 {
		return []problem{matchesOnly(f.selector, elsewhere[0].owner)}
	}
	// The cluster's own pods run in kube-system.
	if f.namespace == metav1.NamespaceSystem || v.isPart(f) && !v.hasSlip(f) {
		return nil
	}
	return []problem{{rule: emptySelector, at: f.selector.at, message: "the selector matches no pod in the input", help: "all of its labels must be on one pod template"}}
}

// hasSlip reports whether one of a selector's values is a near miss of a pod's.
func (v *inventory) hasSlip(f *facts) bool {
	pods := v.pods.find(everything, everything, f.namespace)
	return len(pods) <= fewEnough && slices.ContainsFunc(pods, func(pod *labelled) bool {
		return slices.ContainsFunc(pod.labels, func(label [2]string) bool {
			value := f.selector.MatchLabels[label[0]]
			return value != "" && len(v.pods.find(label[0], value, f.namespace)) == 0 && suggest.Slip(value, []string{label[1]}) != ""
		})
	})
}

// mayMatchUnseen reports whether a selector uses labels that the input cannot show.
// Controllers add some, and operators label what they make with their resource's name.
func (v *inventory) mayMatchUnseen(s *selector, targets index[*labelled], namespace string) bool {
	for key, value := range s.MatchLabels {
		isOperated := value != everything && len(v.provided.find(anyKind, value, namespace)) > 0
		if isOperated || placeholder.In(value, placeholder.Any) || slices.Contains(addedLabels, key) || len(targets.find(key, anyValue, namespace)) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(s.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return slices.Contains(addedLabels, e.Key) })
}

func matchesOnly(s *selector, owner *facts) problem {
	message := fmt.Sprintf("the selector matches only %s %q, which is in namespace %q", owner.kind.Kind, owner.name, owner.namespace)
	return problem{rule: wrongNamespace, at: s.at, message: message}
}

func missingPorts(s *selector, matching []*labelled, noun string) (problems []problem) {
	for _, port := range s.ports {
		if !slices.ContainsFunc(matching, func(target *labelled) bool { return target.hasPort(port) }) {
			message := fmt.Sprintf("no selected %s has a port named %q", noun, port.text)
			problems = append(problems, problem{rule: missingPort, at: port.at, message: message, help: offer(port.text, matching[0].ports)})
		}
	}
	return problems
}

func (p podFacts) hasPort(name marked) bool {
	return p.ports == nil || slices.Contains(p.ports, name.text)
}

// examineJobs finds a Job whose pods would get a share of a Service's traffic, beside the pods that serve it.
func (v *inventory) examineJobs(f *facts) []problem {
	if f.kind != reftable.Service || len(v.jobs) == 0 {
		return nil
	}
	jobs := selected(v.jobs, f.selector, f.namespace, true)
	// A pod gets no traffic for a named port that it lacks.
	i := slices.IndexFunc(jobs, func(job *labelled) bool {
		return job.owner != nil && (f.selector.hasNumberedPort || slices.ContainsFunc(f.selector.ports, job.hasPort))
	})
	if i < 0 || !slices.ContainsFunc(selected(v.pods, f.selector, f.namespace, true), func(p *labelled) bool { return !p.owner.isJob() }) {
		return nil
	}
	message := fmt.Sprintf("the Service also selects the pods of %s %q, which get its traffic while they run", jobs[i].owner.kind.Kind, jobs[i].owner.name)
	return []problem{{rule: selectsJob, at: f.selector.at, message: message, help: "select by a label that the job's pods lack"}}
}

func (f *facts) isJob() bool { return f.kind.Group == "batch" }

var addedLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash", "pod-template-hash",
	"rollouts-pod-template-hash", "job-name", "batch.kubernetes.io/job-name", "batch.kubernetes.io/job-completion-index",
}

// selected lists the targets that match: all, or enough to know that some do.
func selected(targets index[*labelled], s *selector, namespace string, all bool) (matching []*labelled) {
	// The labels are compared directly, since upstream's selectors validate each one.
	expressions, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: s.MatchExpressions})
	if err != nil {
		return []*labelled{{}} // an invalid selector already has an error, so act as if it matched
	}
	for _, p := range candidatesFor(targets, s, namespace) {
		set := make(labels.Set, len(p.labels))
		for _, label := range p.labels {
			set[label[0]] = label[1]
		}
		if labels.ValidatedSetSelector(s.MatchLabels).Matches(set) && expressions.Matches(set) {
			matching = append(matching, p)
			if !all || len(matching) > fewEnough {
				break
			}
		}
	}
	return matching
}

// candidatesFor gives the targets that meet the selector's rarest demand for a label.
func candidatesFor(targets index[*labelled], s *selector, namespace string) []*labelled {
	candidates := targets.find(everything, everything, namespace)
	narrow := func(key string, values ...string) {
		var carrying [][]*labelled
		count := 0
		for _, value := range values {
			carrying = append(carrying, targets.find(key, value, namespace))
			count += len(carrying[len(carrying)-1])
		}
		if count < len(candidates) && len(carrying) == 1 {
			candidates = carrying[0]
		} else if count < len(candidates) {
			candidates = slices.Concat(carrying...)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		narrow(key, s.MatchLabels[key])
	}
	for _, e := range s.MatchExpressions {
		switch e.Operator {
		case metav1.LabelSelectorOpIn:
			narrow(e.Key, e.Values...)
		case metav1.LabelSelectorOpExists:
			narrow(e.Key, everything)
		}
	}
	return candidates
}
