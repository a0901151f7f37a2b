// Package controllers makes a workload's pod and claims as Kubernetes' controllers do.
// Upstream exports only their first step, so the names, labels and volumes that each adds are repeated here.
package controllers

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kubernetes/pkg/controller"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
	"k8s.io/utils/ptr"
)

// These stubs replace what a controller takes from a hash or the clock. Each has the length of the real value.
const (
	templateHash    = "xxxxxxxxxx"
	scheduledMinute = "29000000"
)

// Made is a pod or a claim that a controller makes.
type Made struct {
	Object runtime.Object
	// Template is the path of the owner's field that the object is made from.
	Template string
	// Count is how many such objects exist at one time.
	Count int64
	// Transient is true if the object belongs to a Job, whose pods run to completion.
	Transient bool
}

// Kind returns "Pod" or "PersistentVolumeClaim".
func (m Made) Kind() string {
	if _, isPod := m.Object.(*corev1.Pod); isPod {
		return "Pod"
	}
	return "PersistentVolumeClaim"
}

// Make returns the pod of a stored workload, and then the claims. For a Pod it returns only the claims.
// Where pods differ by an ordinal, it makes the last one, whose name is the longest.
func Make(owner runtime.Object) []Made {
	const template = "spec.template"
	switch o := owner.(type) {
	case *corev1.Pod:
		return ephemeralClaims(Made{Object: o, Count: 1})
	case *corev1.ReplicationController:
		pod := podOf(o.Spec.Template, o, corev1.SchemeGroupVersion.WithKind("ReplicationController"))
		return withClaims(Made{Object: pod, Template: template, Count: count(o.Spec.Replicas)})
	case *appsv1.ReplicaSet:
		pod := podOf(&o.Spec.Template, o, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
		return withClaims(Made{Object: pod, Template: template, Count: count(o.Spec.Replicas)})
	case *appsv1.Deployment:
		return withClaims(Made{Object: deploymentPod(o), Template: template, Count: count(o.Spec.Replicas)})
	case *appsv1.DaemonSet:
		// The number of nodes is not known, and is at least one.
		return withClaims(Made{Object: daemonPod(o), Template: template, Count: 1})
	case *appsv1.StatefulSet:
		return statefulObjects(o)
	case *batchv1.Job:
		return withClaims(Made{Object: jobPod(o), Template: template, Count: jobCount(o.Spec), Transient: true})
	case *batchv1.CronJob:
		job := scheduledJob(o)
		const jobTemplate = "spec.jobTemplate." + template
		return withClaims(Made{Object: jobPod(job), Template: jobTemplate, Count: jobCount(job.Spec), Transient: true})
	}
	return nil
}

func count(replicas *int32) int64 { return int64(ptr.Deref(replicas, 1)) }

// podOwner is the object that creates a pod.
type podOwner interface {
	runtime.Object
	metav1.Object
}

func podOf(template *corev1.PodTemplateSpec, owner podOwner, kind schema.GroupVersionKind) *corev1.Pod {
	// This fails only for an owner without metadata.
	pod, _ := controller.GetPodFromTemplate(template, owner, metav1.NewControllerRef(owner, kind))
	return pod
}

func deploymentPod(deployment *appsv1.Deployment) *corev1.Pod {
	prefix := deployment.Name[:min(len(deployment.Name), validation.DNS1123SubdomainMaxLength-len("-"+templateHash))]
	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: prefix + "-" + templateHash, UID: deployment.UID}}
	pod := podOf(&deployment.Spec.Template, set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
	pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = templateHash
	return pod
}

func daemonPod(set *appsv1.DaemonSet) *corev1.Pod {
	template := daemonutil.CreatePodTemplate(set.Spec.Template, ptr.To[int64](1), templateHash)
	return podOf(&template, set, appsv1.SchemeGroupVersion.WithKind("DaemonSet"))
}

func statefulObjects(set *appsv1.StatefulSet) []Made {
	replicas := count(set.Spec.Replicas)
	ordinal := max(replicas-1, 0)
	if set.Spec.Ordinals != nil {
		ordinal += int64(set.Spec.Ordinals.Start)
	}
	pod := podOf(&set.Spec.Template, set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))
	pod.Name = fmt.Sprintf("%s-%d", set.Name, ordinal)
	pod.Spec.Hostname = pod.Name
	pod.Spec.Subdomain = set.Spec.ServiceName
	pod.Labels[appsv1.StatefulSetPodNameLabel] = pod.Name
	pod.Labels[appsv1.PodIndexLabel] = strconv.FormatInt(ordinal, 10)
	pod.Labels[appsv1.StatefulSetRevisionLabel] = set.Name + "-" + templateHash

	var claims []Made
	for i, template := range set.Spec.VolumeClaimTemplates {
		claim := template.DeepCopy()
		claim.Name = template.Name + "-" + pod.Name
		claim.Namespace = set.Namespace
		claim.Labels = labels.Merge(claim.Labels, set.Spec.Selector.MatchLabels)
		path := fmt.Sprintf("spec.volumeClaimTemplates[%d]", i)
		claims = append(claims, Made{Object: claim, Template: path, Count: replicas})

		volume := corev1.Volume{Name: template.Name}
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}
		setVolume(pod, volume)
	}
	return append(withClaims(Made{Object: pod, Template: "spec.template", Count: replicas}), claims...)
}

// setVolume adds or replaces a volume. The template's volumes keep their indexes, so that an error's path also leads
// to the right line of the template.
func setVolume(pod *corev1.Pod, volume corev1.Volume) {
	if i := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name }); i >= 0 {
		pod.Spec.Volumes[i] = volume
	} else {
		pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
	}
}

// withClaims returns a pod followed by the claims of its ephemeral volumes.
func withClaims(pod Made) []Made { return append([]Made{pod}, ephemeralClaims(pod)...) }

func ephemeralClaims(made Made) (claims []Made) {
	pod := made.Object.(*corev1.Pod)
	podName := cmp.Or(pod.Name, "pod")
	for i, volume := range pod.Spec.Volumes {
		if volume.Ephemeral == nil || volume.Ephemeral.VolumeClaimTemplate == nil {
			continue
		}
		template := volume.Ephemeral.VolumeClaimTemplate
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		claim.Name = podName + "-" + volume.Name
		path := fmt.Sprintf("%s.spec.volumes[%d].ephemeral.volumeClaimTemplate", made.Template, i)
		path = strings.TrimPrefix(path, ".") // A Pod has no template.
		claims = append(claims, Made{Object: claim, Template: path, Count: made.Count, Transient: made.Transient})
	}
	return claims
}
