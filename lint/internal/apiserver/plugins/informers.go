package plugins

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/informers/core"
	corev1 "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/informers/networking"
	networkingv1 "k8s.io/client-go/informers/networking/v1"
	"k8s.io/client-go/informers/node"
	nodev1 "k8s.io/client-go/informers/node/v1"
	"k8s.io/client-go/informers/scheduling"
	schedulingv1 "k8s.io/client-go/informers/scheduling/v1"
	"k8s.io/client-go/informers/storage"
	storagev1 "k8s.io/client-go/informers/storage/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	networkinglisters "k8s.io/client-go/listers/networking/v1"
	nodelisters "k8s.io/client-go/listers/node/v1"
	schedulinglisters "k8s.io/client-go/listers/scheduling/v1"
	storagelisters "k8s.io/client-go/listers/storage/v1"
	"k8s.io/client-go/tools/cache"
)

var (
	accountKind       = schema.GroupKind{Kind: "ServiceAccount"}
	rangeKind         = schema.GroupKind{Kind: "LimitRange"}
	quotaKind         = schema.GroupKind{Kind: "ResourceQuota"}
	ingressClassKind  = schema.GroupKind{Group: "networking.k8s.io", Kind: "IngressClass"}
	runtimeClassKind  = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
	priorityClassKind = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	storageClassKind  = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
)

// factory stands in for the informers from which plugins take their listers.
// Each type here embeds a nil interface, and has only the methods that the plugins call.
type factory struct {
	informers.SharedInformerFactory
	objects Objects
}

type (
	coreGroup struct {
		core.Interface
		version coreVersion
	}
	networkingGroup struct {
		networking.Interface
		version networkingVersion
	}
	nodeGroup struct {
		node.Interface
		version nodeVersion
	}
	schedulingGroup struct {
		scheduling.Interface
		version schedulingVersion
	}
	storageGroup struct {
		storage.Interface
		version storageVersion
	}

	coreVersion struct {
		corev1.Interface
		objects Objects
	}
	networkingVersion struct {
		networkingv1.Interface
		objects Objects
	}
	nodeVersion struct {
		nodev1.Interface
		objects Objects
	}
	schedulingVersion struct {
		schedulingv1.Interface
		objects Objects
	}
	storageVersion struct {
		storagev1.Interface
		objects Objects
	}
)

func (f factory) Core() core.Interface { return coreGroup{version: coreVersion{objects: f.objects}} }

func (f factory) Networking() networking.Interface {
	return networkingGroup{version: networkingVersion{objects: f.objects}}
}

func (f factory) Node() node.Interface { return nodeGroup{version: nodeVersion{objects: f.objects}} }

func (f factory) Scheduling() scheduling.Interface {
	return schedulingGroup{version: schedulingVersion{objects: f.objects}}
}

func (f factory) Storage() storage.Interface {
	return storageGroup{version: storageVersion{objects: f.objects}}
}

func (g coreGroup) V1() corev1.Interface             { return g.version }
func (g networkingGroup) V1() networkingv1.Interface { return g.version }
func (g nodeGroup) V1() nodev1.Interface             { return g.version }
func (g schedulingGroup) V1() schedulingv1.Interface { return g.version }
func (g storageGroup) V1() storagev1.Interface       { return g.version }

func (v coreVersion) ServiceAccounts() corev1.TypedServiceAccountInformer {
	return informerOf[corev1.ServiceAccountIndexInformer](corelisters.NewServiceAccountLister, v.objects, accountKind)
}

func (v networkingVersion) IngressClasses() networkingv1.TypedIngressClassInformer {
	return informerOf[networkingv1.IngressClassIndexInformer](networkinglisters.NewIngressClassLister, v.objects, ingressClassKind)
}

func (v nodeVersion) RuntimeClasses() nodev1.TypedRuntimeClassInformer {
	return informerOf[nodev1.RuntimeClassIndexInformer](nodelisters.NewRuntimeClassLister, v.objects, runtimeClassKind)
}

func (v schedulingVersion) PriorityClasses() schedulingv1.TypedPriorityClassInformer {
	return informerOf[schedulingv1.PriorityClassIndexInformer](schedulinglisters.NewPriorityClassLister, v.objects, priorityClassKind)
}

func (v storageVersion) StorageClasses() storagev1.TypedStorageClassInformer {
	return informerOf[storagev1.StorageClassIndexInformer](storagelisters.NewStorageClassLister, v.objects, storageClassKind)
}

// informer has a lister, and watches nothing.
type informer[Typed, Lister any] struct{ lister Lister }

func informerOf[Typed, Lister any](newLister func(cache.Indexer) Lister, objects Objects, kind schema.GroupKind) informer[Typed, Lister] {
	return informer[Typed, Lister]{newLister(indexer{objects: objects, kind: kind})}
}

func (i informer[Typed, Lister]) Lister() Lister                    { return i.lister }
func (informer[Typed, Lister]) Informer() cache.SharedIndexInformer { return Synced{} }
func (informer[Typed, Lister]) TypedInformer() (none Typed)         { return none }

// Synced is an informer that has nothing to wait for.
type Synced struct{ cache.SharedIndexInformer }

// HasSynced implements cache.SharedInformer.
func (Synced) HasSynced() bool { return true }
