package apiserver

import (
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// Server judges objects. It is safe for concurrent use.
type Server struct {
	endpoints memo.Map[endpointKey, *endpoint]
	specs     memo.Map[memo.Digest, acceptedSpec]
}

// Sweep drops the schemas that recent runs did not use. All runs of a server must emulate one Kubernetes version.
func (s *Server) Sweep(finished aging.Run) {
	s.endpoints.Sweep(finished)
	s.specs.Sweep(finished)
}

// Request is one object to be stored.
type Request struct {
	Kind schema.GroupVersionKind
	// Type is nil for a kind without a schema. Only the metadata of such a kind is judged.
	Type      *openapi.Kind
	Object    *yaml.Node
	Namespace string
	// Mode is how the object is applied. If it is unknown, the verdict covers client-side and server-side apply.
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

	// planned is true for a pod or a claim that a controller will make.
	planned bool
}

func (r Request) mayUse(mode unit.ApplyMode) bool {
	return r.Mode == mode || r.Mode == unit.UnknownMode
}

// Namespaces looks up the namespaces that are known to be in the cluster. The real cluster may have more.
type Namespaces interface {
	NamespaceLabels(name string) (labels map[string]string, known bool)
}

// Judge answers a request as a dry run with strict field validation would.
func (s *Server) Judge(request Request) (verdict *Verdict) {
	verdict = &Verdict{}
	defer verdict.recordCrash("this object")
	e := s.endpointFor(request.Kind, request.Type)
	verdict.Unchecked = e.unchecked
	if e.strategy == nil {
		return verdict
	}
	// The shortcuts are safe only without policies, which might notice them. For example, a policy may read a CRD's
	// schemas. A request without admission may be for a policy's parameter.
	mayShortcut := request.Admission != nil && !request.Admission.HasPolicies
	if mayShortcut && e.custom == nil && e.kind.GroupKind() == manifest.CRDKind && request.Previous == nil {
		s.createCRD(e, request, verdict)
	} else {
		e.store(request, verdict)
	}
	e.checkSize(request, verdict)
	e.checkServerSide(request, verdict)
	checkResourceVersion(request, verdict)
	verdict.HoldsForRepeat = mayShortcut && e.holdsForRepeat(request, verdict)
	return verdict
}

// store judges the request as a create or an update.
func (e *endpoint) store(request Request, verdict *Verdict) {
	object, faults := e.decodeWithDefaults(request.Object)
	verdict.Faults = faults
	if previous := e.loadPrevious(request, object, verdict); previous != nil {
		u := update{
			endpoint: e,
			request:  request,
			manifest: withoutFaults(request.Object, faults),
			previous: previous,
			base:     verdict,
		}
		if !request.Recreated {
			*verdict = *u.judge()
			return
		}
		u.compare(u.merge(unit.ClientSide, previous), verdict) // The plan shows both sides.
		verdict.NeedsRecreation = e.refusesUpdate(request)
	}
	if object != nil {
		e.newWrite(request, object, nil, verdict).run()
	}
}

// refusesUpdate reports whether the server would refuse a request if its object were updated and not recreated.
func (e *endpoint) refusesUpdate(request Request) bool {
	request.Recreated = false
	request.Admission = nil
	var verdict Verdict
	e.store(request, &verdict)
	return isRefused(&verdict) || len(verdict.RefusedIn) > 0
}

type endpointKey struct {
	kind       schema.GroupVersionKind
	definition *openapi.Kind
}

func (s *Server) endpointFor(kind schema.GroupVersionKind, definition *openapi.Kind) *endpoint {
	return s.endpoints.Get(endpointKey{kind, definition}, func() *endpoint { return newEndpoint(kind, definition) })
}
