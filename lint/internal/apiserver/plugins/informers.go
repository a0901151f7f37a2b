package plugins

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/informers/core"
	"k8s.io/client-go/informers/internalinterfaces"
	"k8s.io/client-go/informers/networking"
	"k8s.io/client-go/informers/node"
	"k8s.io/client-go/informers/scheduling"
	"k8s.io/client-go/informers/storage"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/utils/ptr"
)

// The kinds of class that a pod can name.
var (
	RuntimeClassKind  = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	PriorityClassKind = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
)

var (
	rangeKind        = schema.GroupKind{Kind: "LimitRange"}
	quotaKind        = schema.GroupKind{Kind: "ResourceQuota"}
	storageClassKind = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
)

// factory is a stub of the informer factory from which plugins take their listers.
// Each type here embeds a nil interface, and has only the methods that the plugins call.
type factory struct {
	informers.SharedInformerFactory
	objects Objects
}

func (f factory) Core() core.Interface             { return core.New(f, "", nil) }
func (f factory) Networking() networking.Interface { return networking.New(f, "", nil) }
func (f factory) Node() node.Interface             { return node.New(f, "", nil) }
func (f factory) Scheduling() scheduling.Interface { return scheduling.New(f, "", nil) }
func (f factory) Storage() storage.Interface       { return storage.New(f, "", nil) }

// InformerFor is where upstream's informers of every kind get their objects.
func (f factory) InformerFor(example runtime.Object, _ internalinterfaces.NewInformerFunc) cache.SharedIndexInformer {
	kinds, _, _ := legacyscheme.Scheme.ObjectKinds(example) // The scheme has every built-in kind.
	return SyncedInformer{indexer: indexer{objects: f.objects, kind: kinds[0].GroupKind()}}
}

// SyncedInformer is an informer that has nothing to wait for.
type SyncedInformer struct {
	cache.SharedIndexInformer
	indexer indexer
}

// HasSynced implements cache.SharedInformer.
func (SyncedInformer) HasSynced() bool { return true }

// GetIndexer implements cache.SharedIndexInformer.
func (s SyncedInformer) GetIndexer() cache.Indexer { return s.indexer }

// indexer is what upstream's listers read. Unlike upstream's own, it keeps the order of the objects.
// It hands out copies, because plugins put parts of a class into the pod.
type indexer struct {
	cache.Indexer
	objects Objects
	kind    schema.GroupKind
}

// List returns the objects of a cluster-scoped kind.
func (i indexer) List() (items []any) {
	for _, object := range i.objects.List(i.kind, "") {
		items = append(items, object.DeepCopyObject())
	}
	return items
}

// GetByKey returns a stub for a name that is not known, since after a miss a plugin would ask a live server.
func (i indexer) GetByKey(key string) (item any, exists bool, err error) {
	namespace, name, err := cache.SplitMetaNamespaceKey(key)
	if err != nil {
		name = key // Validation reports a name with a slash.
	}
	if object := i.objects.Get(i.kind, namespace, name); object != nil {
		return object.DeepCopyObject(), true, nil
	}
	return stub(i.kind, name), true, nil
}

// stub returns the most permissive object of a kind.
func stub(kind schema.GroupKind, name string) runtime.Object {
	metadata := metav1.ObjectMeta{Name: name}
	switch kind {
	case PriorityClassKind:
		return &schedulingv1.PriorityClass{
			ObjectMeta:       metadata,
			Value:            systemPriority(name),
			PreemptionPolicy: ptr.To(corev1.PreemptLowerPriority),
		}
	case storageClassKind:
		return &storagev1.StorageClass{ObjectMeta: metadata, AllowVolumeExpansion: ptr.To(true)}
	case RuntimeClassKind:
		return &nodev1.RuntimeClass{ObjectMeta: metadata}
	default:
		return &corev1.ServiceAccount{ObjectMeta: metadata}
	}
}
