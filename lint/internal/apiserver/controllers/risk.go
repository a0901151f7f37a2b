package controllers

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"
)

// MakesAny reports whether Make has anything to make for an object in upstream's internal form.
func MakesAny(owner runtime.Object) bool {
	if pod, isPod := owner.(*core.Pod); isPod {
		return slices.ContainsFunc(pod.Spec.Volumes, isEphemeral)
	}
	return templateOf(owner) != nil
}

// MayBeRefused reports whether a valid workload uses anything that the server checks in a pod and not in a template.
// It decides only whether the server is asked, and errs on the side of asking.
func MayBeRefused(owner runtime.Object) bool {
	switch o := owner.(type) {
	case *core.Pod:
		return false
	case *apps.StatefulSet:
		return true // Its name becomes a host name and labels, and its claims are objects of their own.
	case *batch.Job:
		return isIndexed(&o.Spec) || isRisky(o.Name, templateOf(o))
	case *batch.CronJob:
		return isIndexed(&o.Spec.JobTemplate.Spec) || isRisky(o.Name, templateOf(o))
	}
	return isRisky(owner.(metav1.Object).GetName(), templateOf(owner))
}

func isIndexed(job *batch.JobSpec) bool {
	return job.CompletionMode != nil && *job.CompletionMode == batch.IndexedCompletion
}

func templateOf(owner runtime.Object) *core.PodTemplateSpec {
	switch o := owner.(type) {
	case *core.ReplicationController:
		return o.Spec.Template
	case *apps.ReplicaSet:
		return &o.Spec.Template
	case *apps.Deployment:
		return &o.Spec.Template
	case *apps.DaemonSet:
		return &o.Spec.Template
	case *apps.StatefulSet:
		return &o.Spec.Template
	case *batch.Job:
		return &o.Spec.Template
	case *batch.CronJob:
		return &o.Spec.JobTemplate.Spec.Template
	}
	return nil
}

func isRisky(ownerName string, template *core.PodTemplateSpec) bool {
	spec := &template.Spec
	_, isMirror := template.Annotations[core.MirrorPodAnnotationKey]
	// A generated name is cut short, which can leave a dot before a dash.
	hasOddMetadata := isMirror || len(template.Finalizers) > 0 || strings.Contains(ownerName, ".")
	concernsPlugins := spec.Priority != nil || spec.PreemptionPolicy != nil ||
		spec.RuntimeClassName != nil || spec.Overhead != nil
	getsPodDefaults := spec.Resources != nil || spec.HostNetwork || usesLabelKeys(spec)
	return hasOddMetadata || concernsPlugins || getsPodDefaults ||
		spec.NodeName != "" || spec.SetHostnameAsFQDN != nil ||
		slices.ContainsFunc(spec.Volumes, isEphemeral) ||
		slices.ContainsFunc(spec.Containers, isRiskyContainer) ||
		slices.ContainsFunc(spec.InitContainers, isRiskyContainer)
}

func isEphemeral(volume core.Volume) bool { return volume.Ephemeral != nil }

func isRiskyContainer(container core.Container) bool {
	return container.Image != strings.TrimSpace(container.Image) || len(container.VolumeDevices) > 0
}

// usesLabelKeys reports whether the server merges a pod's labels into one of its selectors.
func usesLabelKeys(spec *core.PodSpec) bool {
	for _, term := range podAffinityTerms(spec.Affinity) {
		if len(term.MatchLabelKeys) > 0 || len(term.MismatchLabelKeys) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(spec.TopologySpreadConstraints, func(c core.TopologySpreadConstraint) bool {
		return len(c.MatchLabelKeys) > 0
	})
}

// podAffinityTerms lists the required and preferred terms of both pod affinity and pod anti-affinity.
func podAffinityTerms(affinity *core.Affinity) (terms []core.PodAffinityTerm) {
	if affinity == nil {
		return nil
	}
	add := func(required []core.PodAffinityTerm, preferred []core.WeightedPodAffinityTerm) {
		terms = append(terms, required...)
		for _, weighted := range preferred {
			terms = append(terms, weighted.PodAffinityTerm)
		}
	}
	if a := affinity.PodAffinity; a != nil {
		add(a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		add(a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return terms
}
