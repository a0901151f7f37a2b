package apiserver

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/memo"
)

// acceptedSpec is the strategy for a CRD whose spec the server has already accepted in another CRD.
// Validating the schemas is nearly all the work, and overlays often change only the metadata.
type acceptedSpec struct {
	strategy
	warnings []string
	// storedSize is the size of the first CRD, with its schemas.
	storedSize int
}

// Validate drops the errors about the spec, which only say that the schemas were left out.
func (a acceptedSpec) Validate(ctx context.Context, crd runtime.Object) field.ErrorList {
	isInSpec := func(err *field.Error) bool { return strings.HasPrefix(err.Field, "spec.") }
	return slices.DeleteFunc(a.strategy.Validate(ctx, crd), isInSpec)
}

// WarningsOnCreate repeats the warnings of the first CRD, since they are all about the spec.
func (a acceptedSpec) WarningsOnCreate(context.Context, runtime.Object) []string { return a.warnings }

// createCRD judges a new CRD without its schemas if they are known to be accepted, and otherwise in full.
func (s *Server) createCRD(e *endpoint, request Request, verdict *Verdict) {
	spec := memo.OfNode(yamlnode.Get(request.Object, "spec"))
	if accepted, known := s.specs.Peek(spec); known {
		lenient := *e
		lenient.strategy = accepted
		short := request
		short.Object = withoutSchemas(request.Object)
		lenient.store(short, verdict)
		// A fault must point at the CRD's own node and not at the copy's, and a reported size must count the schemas.
		if verdict.Decoded() && len(verdict.Faults) == 0 && accepted.storedSize+verdict.storedSize() <= maxStored {
			return
		}
		*verdict = Verdict{}
	}
	e.store(request, verdict)
	if verdict.Decoded() && len(verdict.Faults) == 0 && len(verdict.Errors) == 0 {
		w := verdict.write
		accepted := acceptedSpec{
			strategy:   e.strategy,
			warnings:   e.strategy.WarningsOnCreate(w.ctx, w.object),
			storedSize: verdict.storedSize(),
		}
		s.specs.Get(spec, func() acceptedSpec { return accepted })
	}
}

func withoutSchemas(crd *yaml.Node) *yaml.Node {
	schemas := map[*yaml.Node]bool{}
	path := []string{"spec", "versions", "*", "schema"}
	yamlnode.Select(crd, path, func(schema *yaml.Node) { schemas[schema] = true })
	return withoutNodes(crd, schemas)
}
