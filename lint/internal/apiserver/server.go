package apiserver

import (
	"fmt"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// Server judges objects. It is safe for concurrent use.
type Server struct {
	endpoints memo.Map[endpointKey, *endpoint]
	specs     memo.Map[memo.Digest, *atomic.Pointer[acceptedSpec]]
}

// EndRun lets go of the schemas that recent runs did not use. All runs of a server must emulate one release.
func (s *Server) EndRun() {
	s.endpoints.EndRun()
	s.specs.EndRun()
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
	Cluster   Namespaces
	// Admission is nil to judge the object without admission.
	Admission *Admission
	// NamespaceKnown is false if Namespace is only a guess.
	NamespaceKnown bool

	// planned says that a controller makes the object later.
	planned bool
	// acceptedSpec is set for a CRD that is sent without its schemas.
	acceptedSpec *acceptedSpec
}

func (r Request) mayUse(mode unit.ApplyMode) bool {
	return r.Mode == mode || r.Mode == unit.UnknownMode
}

func (r Request) meetsPolicies() bool { return r.Admission != nil && r.Admission.HasPolicies }

// Namespaces gives those that are known to be in the cluster, which may hold more.
type Namespaces interface {
	NamespaceLabels(name string) (labels map[string]string, known bool)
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
	switch {
	case e.strategy == nil:
		return verdict
	case e.custom == nil && e.kind.GroupKind() == manifest.CRDKind && request.Previous == nil && !request.meetsPolicies():
		s.createCRD(e, request, verdict)
	default:
		verdict = e.store(request, verdict)
		e.checkSize(request, verdict)
	}
	e.checkServerSide(request, verdict)
	verdict.HoldsForRepeat = e.holdsForRepeat(request, verdict)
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
	key := endpointKey{request.Kind, request.Type}
	return s.endpoints.Get(key, func() *endpoint { return newEndpoint(key.kind, key.definition) })
}
