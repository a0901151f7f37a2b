package apiserver

import (
	"fmt"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/openapi"
)

// Server judges objects. It is safe for concurrent use.
type Server struct {
	endpoints lazy.Map[endpointKey, *endpoint]
}

// Request is one object to be stored.
type Request struct {
	Kind schema.GroupVersionKind
	// Type is nil for a kind without a schema. Only the metadata of such a kind is judged.
	Type      *openapi.Kind
	Object    *yaml.Node
	Namespace string
	// Mode is the way of applying. If it is unknown, the verdict covers both.
	Mode unit.ApplyMode
	// Previous is the object's earlier state. If it is set, the request is an update.
	Previous *manifest.Object
	// Recreated says that the previous state is deleted first, so that the request is a create after all.
	Recreated bool
	// Cluster has the other objects that the answer may depend on.
	Cluster Lister
	// Admission is nil to judge the object without admission.
	Admission *Admission
	// NamespaceKnown is false if Namespace is only a guess.
	NamespaceKnown bool

	// planned says that a controller makes the object later.
	planned bool
}

func (r Request) mayUse(mode unit.ApplyMode) bool {
	return r.Mode == mode || r.Mode == unit.UnknownMode
}

// Lister gives the objects that are known to be in the cluster, which may hold more.
// The namespace of a cluster-scoped kind is empty. It must be safe for concurrent use.
type Lister interface {
	// Get returns one object, or nil if it is not known.
	Get(kind schema.GroupKind, namespace, name string) *manifest.Object
	// List returns the objects of a kind in one namespace, always in the same order.
	List(kind schema.GroupKind, namespace string) []*manifest.Object
}

// Judge answers a request as a dry run with strict field validation would.
func (s *Server) Judge(request Request) (verdict *Verdict) {
	verdict = &Verdict{}
	defer func() {
		if cause := recover(); cause != nil {
			verdict.write = nil
			verdict.Errors = append(verdict.Errors, field.InternalError(nil, fmt.Errorf("the API server's validation crashes on this object: %v", cause)))
		}
	}()
	e := s.endpointFor(request)
	verdict.Unchecked = e.unchecked
	if e.strategy == nil {
		return verdict
	}
	verdict = e.store(request, verdict)
	e.checkSize(request, verdict)
	e.checkServerSide(request, verdict)
	return verdict
}

// store judges the request as a create or an update. verdict has what was found so far.
func (e *endpoint) store(request Request, verdict *Verdict) *Verdict {
	object, faults := e.decodeWithDefaults(request.Object)
	verdict.Faults = faults
	if request.Previous != nil && !needsGeneratedName(object) {
		switch previous := e.loadPrevious(request, verdict); {
		case previous == nil:
		case request.Recreated:
			e.newUpdate(request, previous, verdict).compare()
		default:
			return e.newUpdate(request, previous, verdict).judge()
		}
	}
	if object != nil {
		e.newWrite(request, object, nil, verdict).run()
	}
	return verdict
}

type endpointKey struct {
	kind       schema.GroupVersionKind
	definition *openapi.Kind
}

func (s *Server) endpointFor(request Request) *endpoint {
	return s.endpoints.Get(endpointKey{request.Kind, request.Type}, func(key endpointKey) *endpoint { return newEndpoint(key.kind, key.definition) })
}
