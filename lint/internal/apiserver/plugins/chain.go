// Package plugins runs the API server's default admission plugins, in the
// server's order, over the objects that Slipway knows. A ServiceAccount or a class
// that it does not know is assumed to exist.
//
// The plugins refuse in prose. This package adds the field that each refusal is about.
package plugins

import (
	"context"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/initializer"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/networking"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	"k8s.io/kubernetes/pkg/apis/storage"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
	"k8s.io/kubernetes/plugin/pkg/admission/network/defaultingressclass"
	"k8s.io/kubernetes/plugin/pkg/admission/nodetaint"
	"k8s.io/kubernetes/plugin/pkg/admission/storage/persistentvolume/resize"
	"k8s.io/kubernetes/plugin/pkg/admission/storage/storageclass/setdefault"
	"k8s.io/kubernetes/plugin/pkg/admission/storage/storageobjectinuseprotection"
)

// Objects looks up the cluster's objects in version v1, as the server stores them. Callers must not change them.
// The namespace of a cluster-scoped kind is empty.
type Objects interface {
	// Get returns one object, or nil if it is not known.
	Get(kind schema.GroupKind, namespace, name string) runtime.Object
	// List returns the objects that are known to be in one namespace, always in the same order.
	List(kind schema.GroupKind, namespace string) []runtime.Object
}

// Chain is the plugins of one cluster. It sets up a plugin only for a request that needs it.
type Chain struct{ Objects Objects }

// initialized gives a plugin the cluster's objects.
func initialized[Plugin admission.Interface](objects Objects, plugin Plugin) Plugin {
	factory{objects: objects}.Initialize(plugin)
	return plugin
}

// registry has the plugins that export no constructor.
var registry = sync.OnceValue(func() *admission.Plugins {
	all := admission.NewPlugins()
	defaulttolerationseconds.Register(all)
	setdefault.Register(all)
	storageobjectinuseprotection.Register(all)
	nodetaint.Register(all)
	defaultingressclass.Register(all)
	resize.Register(all)
	return all
})

func newPlugin[Plugin admission.Interface](objects Objects, name string) Plugin {
	plugin, err := registry().InitPlugin(name, nil, factory{objects: objects})
	if err != nil {
		panic(err) // These plugins need nothing but informers.
	}
	return plugin.(Plugin)
}

// Initialize implements admission.PluginInitializer.
func (f factory) Initialize(plugin admission.Interface) {
	if wants, ok := plugin.(initializer.WantsFeatures); ok {
		wants.InspectFeatureGates(feature.DefaultFeatureGate)
	}
	if wants, ok := plugin.(initializer.WantsExternalKubeInformerFactory); ok {
		wants.SetExternalKubeInformerFactory(f)
	}
}

// Request is one write on its way through the chain. Its object is in upstream's internal form.
type Request struct {
	admission.Attributes
	Context context.Context
	// NamespaceKnown is false if the namespace is only a guess. Its LimitRanges and quotas are then ignored.
	NamespaceKnown bool
	// Planned is true if a controller will make the object later, so a quota's current usage does not count.
	Planned bool
	*Answer
}

// Answer is what the plugins said about a request.
type Answer struct {
	Refusals field.ErrorList
	// Conditional has the refusals that hold unless the cluster has an object that Slipway does not know.
	Conditional field.ErrorList
	// Charges are what the object takes from each quota that admits it.
	Charges []Charge
}

// Mutate runs the mutating plugins that come before the policies.
func (c *Chain) Mutate(r Request) {
	switch object := r.GetObject().(type) {
	case *core.Pod:
		c.applyRangeDefaults(r, object)
		c.applyAccount(r, object)
		c.applyPriority(r, object)
		c.mutateWith(r, defaulttolerationseconds.PluginName)
		c.applyRuntimeClass(r, object)
	case *core.PersistentVolumeClaim:
		c.mutateWith(r, setdefault.PluginName)
		c.mutateWith(r, storageobjectinuseprotection.PluginName)
	case *core.PersistentVolume, *storage.VolumeAttributesClass:
		c.mutateWith(r, storageobjectinuseprotection.PluginName)
	case *core.Node:
		c.mutateWith(r, nodetaint.PluginName)
	case *networking.Ingress:
		c.mutateWith(r, defaultingressclass.PluginName)
	}
}

// Validate runs the validating plugins on a valid object, and the quotas last.
func (c *Chain) Validate(r Request) {
	switch object := r.GetObject().(type) {
	case *core.Pod:
		c.checkPodRanges(r, object)
		c.checkOverhead(r, object)
	case *core.PersistentVolumeClaim:
		c.checkClaimRanges(r, object)
		c.checkResize(r, object)
	case *scheduling.PriorityClass:
		c.checkDefaultPriority(r, object)
	}
	if len(r.Refusals) == 0 {
		c.checkQuotas(r)
	}
}

// HasLimits reports whether a namespace has a LimitRange or a ResourceQuota.
func (c *Chain) HasLimits(namespace string) bool {
	return len(c.Objects.List(rangeKind, namespace)) > 0 || len(c.Objects.List(quotaKind, namespace)) > 0
}

func (r Request) isCreate() bool { return r.GetOperation() == admission.Create }

// mutateWith runs a plugin that only fills in fields.
func (c *Chain) mutateWith(r Request, name string) {
	if plugin := newPlugin[admission.MutationInterface](c.Objects, name); plugin.Handles(r.GetOperation()) {
		r.refuse(field.NewPath("metadata", "name"), plugin.Admit(r.Context, r.Attributes, nil))
	}
}

// refuse records a plugin's error, if there is one.
func (r Request) refuse(at *field.Path, err error) {
	if err != nil {
		r.Refusals = append(r.Refusals, field.Forbidden(at, reasonOf(err)))
	}
}

// reasonOf returns a plugin's message without the name of the object.
func reasonOf(err error) string {
	reason := err.Error()
	if _, rest, found := strings.Cut(reason, " is forbidden: "); found {
		reason = rest
	}
	return strings.TrimPrefix(reason, "pod rejected: ")
}
