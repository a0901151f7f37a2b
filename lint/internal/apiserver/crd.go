package apiserver

import (
	"slices"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/memo"
)

// acceptedSpec is what is known of a CRD's spec once the server has taken a CRD that has it.
// Validating its schemas is nearly all the work, and overlays often change only the metadata.
type acceptedSpec struct {
	warnings []string
	// storedSize is that of the whole CRD, or zero if it is far below the limit.
	storedSize int
}

// createCRD judges a new CRD without its schemas if they are known to be accepted, and otherwise in full.
func (s *Server) createCRD(e *endpoint, request Request, verdict *Verdict) {
	known := s.specs.Get(memo.OfNode(yamlnode.Get(request.Object, "spec")), func() *atomic.Pointer[acceptedSpec] {
		return &atomic.Pointer[acceptedSpec]{}
	})
	if spec := known.Load(); spec != nil {
		short := request
		short.Object, short.acceptedSpec = withoutSchemas(request.Object), spec
		e.store(short, verdict)
		if !verdict.Decoded() || spec.storedSize+verdict.storedSize() <= maxStored {
			e.checkSize(request, verdict)
			return
		}
		*verdict = Verdict{}
	}
	e.store(request, verdict)
	size := e.checkSize(request, verdict)
	if verdict.Decoded() && len(verdict.Faults) == 0 && len(verdict.Errors) == 0 {
		known.Store(&acceptedSpec{warnings: verdict.write.warnings, storedSize: size})
	}
}

// withoutSchemas shares all other nodes with the CRD, so that faults in those are found on its own.
func withoutSchemas(crd *yaml.Node) *yaml.Node {
	spec := yamlnode.Get(crd, "spec")
	versions := shallowCopy(yamlnode.Get(spec, "versions"))
	for i, version := range versions.Content {
		versions.Content[i] = shallowCopy(version)
		yamlnode.Delete(versions.Content[i], "schema")
	}
	return withValue(crd, "spec", withValue(spec, "versions", versions))
}

func withValue(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	changed := shallowCopy(mapping)
	changed.Content[yamlnode.IndexOf(mapping, key)+1] = value
	return changed
}

func shallowCopy(n *yaml.Node) *yaml.Node {
	copied := *n
	copied.Content = slices.Clone(n.Content)
	return &copied
}
