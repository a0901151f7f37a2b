package plugins

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
	systemclasses "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/utils/ptr"
)

// indexer is what upstream's listers read. Unlike upstream's own, it keeps the order of the objects.
// It hands out copies, because plugins put parts of a class into the pod.
type indexer struct {
	cache.Indexer
	objects Objects
	kind    schema.GroupKind
}

// List gives the objects of a cluster-scoped kind.
func (i indexer) List() (items []any) {
	for _, object := range i.objects.List(i.kind, "") {
		items = append(items, object.DeepCopyObject())
	}
	return items
}

// GetByKey finds every name, so that no plugin turns to a live server.
func (i indexer) GetByKey(key string) (item any, exists bool, err error) {
	namespace, name, err := cache.SplitMetaNamespaceKey(key)
	if err != nil {
		name = key // Validation reports a name with a slash.
	}
	if object := i.objects.Get(i.kind, namespace, name); object != nil {
		return object.DeepCopyObject(), true, nil
	}
	return standIn(i.kind, name), true, nil
}

// standIn is the most permissive object of a kind.
func standIn(kind schema.GroupKind, name string) runtime.Object {
	metadata := metav1.ObjectMeta{Name: name}
	switch kind {
	case priorityClassKind:
		return &schedulingv1.PriorityClass{ObjectMeta: metadata, Value: systemPriority(name), PreemptionPolicy: ptr.To(corev1.PreemptLowerPriority)}
	case storageClassKind:
		return &storagev1.StorageClass{ObjectMeta: metadata, AllowVolumeExpansion: ptr.To(true)}
	case runtimeClassKind:
		return &nodev1.RuntimeClass{ObjectMeta: metadata}
	default:
		return &corev1.ServiceAccount{ObjectMeta: metadata}
	}
}

// IsSystemPriority reports whether every cluster has a PriorityClass of this name.
func IsSystemPriority(name string) bool { return systemPriority(name) != 0 }

// systemPriority is the value of such a class, and 0 for any other name.
func systemPriority(name string) int32 {
	for _, class := range systemclasses.SystemPriorityClasses() {
		if class.Name == name {
			return class.Value
		}
	}
	return 0
}
