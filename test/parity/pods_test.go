//go:build parity

package parity

import (
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// workload has the fields of every kind of workload that its pods depend on.
type workload struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		workloadSpec
		JobTemplate *struct{ Spec workloadSpec }
	}
}

type workloadSpec struct {
	Template                           *corev1.PodTemplateSpec
	Replicas, Parallelism, Completions *int32
	Suspend                            bool
	CompletionMode                     batchv1.CompletionMode
	ServiceName                        string
	Ordinals                           appsv1.StatefulSetOrdinals
	VolumeClaimTemplates               []corev1.PersistentVolumeClaim
}

var workloadKinds = []string{
	"ReplicationController", "ReplicaSet", "Deployment", "DaemonSet", "StatefulSet", "Job", "CronJob",
}

// askForPod sends the pod of a workload that the server has accepted. No controller runs, so the
// pod is made here from the server's reply, with none of Slipway's code.
func (b *bench) askForPod(tr *trial) {
	kind := tr.Object.GetKind()
	if !tr.Server.Accepted || !slices.Contains(workloadKinds, kind) {
		return
	}
	var w workload
	if err := json.Unmarshal(tr.Server.body, &w); err != nil {
		panic(err)
	}
	spec := w.Spec.workloadSpec
	if kind == "CronJob" {
		spec = w.Spec.JobTemplate.Spec
		w.Name += "-28512345"
	}
	pod := decode(must(json.Marshal(podOf(kind, w.ObjectMeta, spec))))
	tr.Pod = ptr.To(b.dryCreate(pod, pod))
	isZero := func(n *int32) bool { return n != nil && *n == 0 }
	hasNoPods := slices.ContainsFunc([]*int32{spec.Replicas, spec.Parallelism, spec.Completions}, isZero)
	tr.Idle = w.Spec.Suspend || spec.Suspend || hasNoPods
}

func podOf(kind string, owner metav1.ObjectMeta, spec workloadSpec) *corev1.Pod {
	const hash = "7c9d5b6f48"
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: owner.Name + "-",
			Namespace:    owner.Namespace,
			Labels:       labels.Merge(spec.Template.Labels, nil),
			Annotations:  spec.Template.Annotations,
			Finalizers:   spec.Template.Finalizers,
		},
		Spec: spec.Template.Spec,
	}
	switch {
	case kind == "Deployment":
		pod.GenerateName += hash + "-"
		pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = hash
	case kind == "StatefulSet":
		pod.Name = fmt.Sprintf("%s-%d", owner.Name, int64(spec.Ordinals.Start)+int64(max(*spec.Replicas-1, 0)))
		pod.Spec.Hostname = pod.Name
		pod.Spec.Subdomain = spec.ServiceName
		pod.Labels[appsv1.StatefulSetPodNameLabel] = pod.Name
		pod.Labels[appsv1.StatefulSetRevisionLabel] = owner.Name + "-" + hash
		for _, claim := range spec.VolumeClaimTemplates {
			claimSource := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + pod.Name}
			source := corev1.VolumeSource{PersistentVolumeClaim: claimSource}
			others := slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
			pod.Spec.Volumes = append(others, corev1.Volume{Name: claim.Name, VolumeSource: source})
		}
	case spec.CompletionMode == batchv1.IndexedCompletion:
		pod.Spec.Hostname = fmt.Sprintf("%s-%d", owner.Name, max(ptr.Deref(spec.Completions, 1)-1, 0))
	}
	return pod
}
