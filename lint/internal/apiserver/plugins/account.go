package plugins

import (
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/plugin/pkg/admission/serviceaccount"
)

// StrictAccountAnnotation limits the pods of an account to the Secrets that it lists.
const StrictAccountAnnotation = serviceaccount.EnforceMountableSecretsAnnotation

// tokenVolume replaces the random name that the plugin chooses, so that the same input gives the same verdict.
const tokenVolume = serviceaccount.ServiceAccountVolumeName + "-xxxxx"

// applyAccount gives a pod its account, the account's token and its pull secrets.
func (c *Chain) applyAccount(r Request, pod *core.Pod) {
	at := field.NewPath("spec", "serviceAccountName")
	if _, isMirror := pod.Annotations[core.MirrorPodAnnotationKey]; isMirror {
		at = field.NewPath("metadata", "annotations").Key(core.MirrorPodAnnotationKey)
	}
	volumes := len(pod.Spec.Volumes)
	r.refuse(at, initialized(c.Objects, serviceaccount.NewServiceAccount()).Admit(r.Context, r.Attributes, nil))
	if len(pod.Spec.Volumes) > volumes {
		renameVolume(pod, &pod.Spec.Volumes[volumes], tokenVolume)
	}
}

func renameVolume(pod *core.Pod, volume *core.Volume, name string) {
	for _, container := range containersOf(pod) {
		for i, mount := range container.VolumeMounts {
			if mount.Name == volume.Name {
				container.VolumeMounts[i].Name = name
			}
		}
	}
	volume.Name = name
}

// container is one of a pod's containers, with the name of its list and its index there.
type container struct {
	*core.Container
	list  string
	index int
}

func containersOf(pod *core.Pod) (containers []container) {
	for i := range pod.Spec.Containers {
		containers = append(containers, container{&pod.Spec.Containers[i], "containers", i})
	}
	for i := range pod.Spec.InitContainers {
		containers = append(containers, container{&pod.Spec.InitContainers[i], "initContainers", i})
	}
	return containers
}

func (c container) resourcesPath() *field.Path {
	return field.NewPath("spec", c.list).Index(c.index).Child("resources")
}
