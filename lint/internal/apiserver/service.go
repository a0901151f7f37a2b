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
		w.verdict.Errors = append(w.verdict.Errors, field.Forbidden(field.NewPath("spec", "ports"), "two ports would have the same nodePort"))
		return nil
	}
	return err
}

// isAllocatedField reports whether a path is one that validation expects allocateService to have filled in.
func isAllocatedField(path string) bool {
	return strings.HasPrefix(path, "spec.clusterIP") || strings.HasPrefix(path, "spec.ipFamil") || path == "spec.healthCheckNodePort"
}

// clusterDependentErrors returns the refusals that depend on a cluster's range of node ports and its IP families.
func clusterDependentErrors(service *core.Service, old runtime.Object) (errs field.ErrorList) {
	before := &core.Service{}
	if old != nil {
		before = old.(*core.Service)
	}
	spec := field.NewPath("spec")
	checkPort := func(path *field.Path, port int32) {
		if port > 0 && port <= 65535 && (port < firstNodePort || port > lastNodePort) && !usesNodePort(before, int(port)) {
			errs = append(errs, field.Invalid(path, port, fmt.Sprintf("outside the default range for node ports, %d-%d", firstNodePort, lastNodePort)))
		}
	}
	for i, port := range service.Spec.Ports {
		if port.NodePort != 0 {
			checkPort(spec.Child("ports").Index(i).Child("nodePort"), port.NodePort)
		}
	}
	checkPort(spec.Child("healthCheckNodePort"), service.Spec.HealthCheckNodePort)
	// A headless Service without a selector may have any families on any cluster.
	anyFamily := func(s *core.Service) bool { return s.Spec.ClusterIP == core.ClusterIPNone && len(s.Spec.Selector) == 0 }
	switch policy := cmp.Or(service.Spec.IPFamilyPolicy, before.Spec.IPFamilyPolicy); {
	case anyFamily(service), service.Spec.Type == core.ServiceTypeExternalName:
		// The cluster's families do not matter.
	case old != nil && !anyFamily(before) && ptr.Equal(policy, before.Spec.IPFamilyPolicy) && len(service.Spec.IPFamilies) <= len(before.Spec.IPFamilies):
		// The cluster has already accepted these families.
	case policy != nil && *policy == core.IPFamilyPolicyRequireDualStack:
		errs = append(errs, field.Invalid(spec.Child("ipFamilyPolicy"), string(*policy), "refused unless the cluster is dual-stack"))
	case old == nil && netutils.IsIPv6String(service.Spec.ClusterIP):
		errs = append(errs, field.Invalid(spec.Child("clusterIP"), service.Spec.ClusterIP, "refused unless the cluster has IPv6"))
	case slices.Contains(service.Spec.IPFamilies, core.IPv6Protocol):
		errs = append(errs, field.Forbidden(spec.Child("ipFamilies"), "refused unless the cluster has IPv6"))
	}
	return errs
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

var serviceStores = sync.Pool{New: func() any {
	noStorage := func(*storagebackend.ConfigForResource, string, func(runtime.Object) (string, error), func() runtime.Object,
		func() runtime.Object, storage.AttrFunc, storage.IndexerFuncs, *cache.Indexers) (storage.Interface, factory.DestroyFunc, error) {
		return nil, func() {}, nil
	}
	options := generic.RESTOptions{StorageConfig: &storagebackend.ConfigForResource{}, Decorator: noStorage, ResourcePrefix: "services"}
	ranges := map[core.IPFamily]ipallocator.Interface{core.IPv4Protocol: anyAddress{next: standInIPv4}, core.IPv6Protocol: anyAddress{next: "2001:db8::1"}}
	s := &serviceStore{ports: &nodePorts{}}
	var err error
	if s.REST, _, _, err = servicestorage.NewREST(options, core.IPv4Protocol, ranges, s.ports, nil, nil, nil); err != nil {
		panic(err)
	}
	return s
}}

const standInIPv4 = "192.0.2.1"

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
	port := 65535
	for usesNodePort(p.service, port) || p.Allocate(port) != nil {
		port--
	}
	return port, nil
}

func (*nodePorts) Release(int) error { return nil }
