package apiserver

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/registry/core/service/ipallocator"
	"k8s.io/kubernetes/pkg/registry/core/service/portallocator"
	servicestorage "k8s.io/kubernetes/pkg/registry/core/service/storage"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

// The default of the server's --service-node-port-range.
const firstNodePort, lastNodePort = 30000, 32767

const maxPort = 65535

// allocateService runs the Service storage's own hooks, which fill in cluster IPs, IP families and node ports.
// They run as on a dual-stack cluster where every address and port is free. Other kinds are left alone.
func (w *write) allocateService() (err error) {
	service, ok := w.object.(*core.Service)
	if !ok {
		return nil
	}
	w.verdict.Conditional = append(w.verdict.Conditional, clusterDependentErrors(service, w.old)...)
	store := serviceStores.Get().(*serviceStore)
	defer serviceStores.Put(store)
	store.ports.taken = store.ports.taken[:0]
	store.ports.service = service
	if w.isUpdate() {
		_, err = store.BeginUpdate(w.ctx, service, w.old, &metav1.UpdateOptions{})
	} else {
		_, err = store.BeginCreate(w.ctx, service, &metav1.CreateOptions{})
	}
	// Upstream gives this error no type and no field.
	if err != nil && strings.HasPrefix(err.Error(), "duplicate nodePort") {
		duplicate := field.Forbidden(field.NewPath("spec", "ports"), "two ports would have the same nodePort")
		w.verdict.Errors = append(w.verdict.Errors, duplicate)
		return nil
	}
	return err
}

// isAllocatedField reports whether a path is one that validation expects allocateService to have filled in.
func isAllocatedField(path string) bool {
	return strings.HasPrefix(path, "spec.clusterIP") ||
		strings.HasPrefix(path, "spec.ipFamil") ||
		path == "spec.healthCheckNodePort"
}

// clusterDependentErrors returns the refusals that depend on a cluster's range of node ports and its IP families.
func clusterDependentErrors(service *core.Service, old runtime.Object) field.ErrorList {
	before, _ := old.(*core.Service)
	return append(nodePortErrors(service, before), ipFamilyErrors(service, before)...)
}

// nodePortErrors returns an error for each new node port outside the default range. old is nil for a create.
func nodePortErrors(service, old *core.Service) (errs field.ErrorList) {
	check := func(path *field.Path, port int32) {
		isBelow := port > 0 && port < firstNodePort
		isAbove := port > lastNodePort && port <= maxPort
		if (isBelow || isAbove) && (old == nil || !usesNodePort(old, int(port))) {
			detail := fmt.Sprintf("outside the default range for node ports, %d-%d", firstNodePort, lastNodePort)
			errs = append(errs, field.Invalid(path, port, detail))
		}
	}
	spec := field.NewPath("spec")
	for i, port := range service.Spec.Ports {
		if port.NodePort != 0 {
			check(spec.Child("ports").Index(i).Child("nodePort"), port.NodePort)
		}
	}
	check(spec.Child("healthCheckNodePort"), service.Spec.HealthCheckNodePort)
	return errs
}

// ipFamilyErrors returns an error if a Service newly needs IPv6 or a dual-stack cluster. old is nil for a create.
func ipFamilyErrors(service, old *core.Service) field.ErrorList {
	if allowsAnyFamily(service) || service.Spec.Type == core.ServiceTypeExternalName {
		return nil
	}
	policy := service.Spec.IPFamilyPolicy
	if old != nil {
		policy = cmp.Or(policy, old.Spec.IPFamilyPolicy)
		keepsPolicy := ptr.Equal(policy, old.Spec.IPFamilyPolicy)
		if keepsPolicy && !allowsAnyFamily(old) && len(service.Spec.IPFamilies) <= len(old.Spec.IPFamilies) {
			return nil // The cluster has already accepted these families.
		}
	}
	const (
		needsDualStack = "refused unless the cluster is dual-stack"
		needsIPv6      = "refused unless the cluster has IPv6"
	)
	spec := field.NewPath("spec")
	switch {
	case policy != nil && *policy == core.IPFamilyPolicyRequireDualStack:
		return field.ErrorList{field.Invalid(spec.Child("ipFamilyPolicy"), string(*policy), needsDualStack)}
	case old == nil && netutils.IsIPv6String(service.Spec.ClusterIP):
		return field.ErrorList{field.Invalid(spec.Child("clusterIP"), service.Spec.ClusterIP, needsIPv6)}
	case slices.Contains(service.Spec.IPFamilies, core.IPv6Protocol):
		return field.ErrorList{field.Forbidden(spec.Child("ipFamilies"), needsIPv6)}
	}
	return nil
}

// allowsAnyFamily reports whether a Service is headless and has no selector. Any cluster allows it any IP family.
func allowsAnyFamily(service *core.Service) bool {
	return service.Spec.ClusterIP == core.ClusterIPNone && len(service.Spec.Selector) == 0
}

func usesNodePort(service *core.Service, port int) bool {
	return int(service.Spec.HealthCheckNodePort) == port ||
		slices.ContainsFunc(service.Spec.Ports, func(p core.ServicePort) bool { return int(p.NodePort) == port })
}

// serviceStore is upstream's Service storage without a database behind it.
type serviceStore struct {
	*servicestorage.REST
	ports *nodePorts
}

var serviceStores = sync.Pool{New: func() any { return newServiceStore() }}

// The addresses that a Service gets if it asks for none.
const (
	stubIPv4 = "192.0.2.1"
	stubIPv6 = "2001:db8::1"
)

func newServiceStore() *serviceStore {
	options := generic.RESTOptions{
		StorageConfig:  &storagebackend.ConfigForResource{},
		Decorator:      noStorage,
		ResourcePrefix: "services",
	}
	ranges := map[core.IPFamily]ipallocator.Interface{
		core.IPv4Protocol: anyAddress{next: stubIPv4},
		core.IPv6Protocol: anyAddress{next: stubIPv6},
	}
	ports := &nodePorts{}
	store, _, _, err := servicestorage.NewREST(options, core.IPv4Protocol, ranges, ports, nil, nil, nil)
	if err != nil {
		panic(err)
	}
	return &serviceStore{REST: store, ports: ports}
}

// noStorage is a generic.StorageDecorator that opens no database.
func noStorage(
	*storagebackend.ConfigForResource, string, func(runtime.Object) (string, error),
	func() runtime.Object, func() runtime.Object, storage.AttrFunc, storage.IndexerFuncs, *cache.Indexers,
) (storage.Interface, factory.DestroyFunc, error) {
	return nil, func() {}, nil
}

// anyAddress is an IP allocator that grants any cluster IP.
type anyAddress struct {
	ipallocator.Interface
	next string
}

func (anyAddress) Allocate(net.IP) error           { return nil }
func (anyAddress) Release(net.IP) error            { return nil }
func (a anyAddress) AllocateNext() (net.IP, error) { return net.ParseIP(a.next), nil }

// nodePorts is a port allocator that grants any port, but only once in a request.
type nodePorts struct {
	portallocator.Interface
	taken []int
	// service is the one being stored. The ports that it names are never picked for another of its ports.
	service *core.Service
}

func (p *nodePorts) Allocate(port int) error {
	if slices.Contains(p.taken, port) {
		return portallocator.ErrAllocated
	}
	p.taken = append(p.taken, port)
	return nil
}

func (p *nodePorts) AllocateNext() (int, error) {
	port := maxPort
	for usesNodePort(p.service, port) || p.Allocate(port) != nil {
		port--
	}
	return port, nil
}

func (*nodePorts) Release(int) error { return nil }
