package controllers

import (
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/utils/ptr"
)

// IndexVariable is the environment variable that the containers of an indexed Job get.
const IndexVariable = "JOB_COMPLETION_INDEX"

// scheduledJob returns the Job that a CronJob makes, with the labels that the server gives its template.
func scheduledJob(cron *batchv1.CronJob) *batchv1.Job {
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: cron.Name + "-" + scheduledMinute, UID: cron.UID},
		Spec:       cron.Spec.JobTemplate.Spec,
	}
	job.Spec.Template.Labels = labels.Merge(labels.Set{
		"job-name":                 job.Name,
		batchv1.JobNameLabel:       job.Name,
		"controller-uid":           string(job.UID),
		batchv1.ControllerUidLabel: string(job.UID),
	}, job.Spec.Template.Labels)
	if ptr.Deref(cron.Spec.Suspend, false) {
		job.Spec.Suspend = cron.Spec.Suspend
	}
	return job
}

func jobCount(spec batchv1.JobSpec) int64 {
	if ptr.Deref(spec.Suspend, false) {
		return 0
	}
	if spec.Completions != nil {
		return min(count(spec.Parallelism), count(spec.Completions))
	}
	return count(spec.Parallelism)
}

func jobPod(job *batchv1.Job) *corev1.Pod {
	pod := podOf(&job.Spec.Template, job, batchv1.SchemeGroupVersion.WithKind("Job"))
	if !slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer) {
		pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
	}
	if ptr.Deref(job.Spec.CompletionMode, batchv1.NonIndexedCompletion) != batchv1.IndexedCompletion {
		return pod
	}
	index := strconv.FormatInt(max(count(job.Spec.Completions)-1, 0), 10)
	pod.Labels[batchv1.JobCompletionIndexAnnotation] = index
	pod.Annotations[batchv1.JobCompletionIndexAnnotation] = index
	pod.Spec.Hostname = job.Name + "-" + index
	suffix := "-" + index + "-"
	pod.GenerateName = job.Name[:min(len(job.Name), names.MaxGeneratedNameLength-len(suffix))] + suffix
	addIndexVariable(pod.Spec.InitContainers)
	addIndexVariable(pod.Spec.Containers)
	return pod
}

func addIndexVariable(containers []corev1.Container) {
	path := fmt.Sprintf("metadata.labels['%s']", batchv1.JobCompletionIndexAnnotation)
	label := &corev1.ObjectFieldSelector{FieldPath: path}
	for i, container := range containers {
		if !slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == IndexVariable }) {
			variable := corev1.EnvVar{Name: IndexVariable, ValueFrom: &corev1.EnvVarSource{FieldRef: label}}
			containers[i].Env = append(container.Env, variable)
		}
	}
}
