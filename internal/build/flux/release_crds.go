package flux

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// onlyCRDs drops the objects of crds/ that are not CRDs, as applyCRDs in helm-controller does.
func (r *releaseBuilder) onlyCRDs(crds unit.Built) unit.Built {
	if !hasDocument(crds, hasOnlyNonCRDs) || r.fluxPredates(firstHelm4Minor) {
		return crds
	}
	kept := withoutDocuments(crds, hasOnlyNonCRDs)
	for _, document := range manifest.NewBatch(crds.Sources...).Documents {
		if !hasOnlyNonCRDs(document.Body()) {
			continue
		}
		for _, o := range manifest.Parse(document).Objects {
			object := gitops.Object{Object: o, Unit: &unit.Unit{Built: crds}}
			const message = "Flux leaves this %s out, since it applies only the CRDs of crds/"
			f := object.Unchecked(o.Get("kind"), message, o.Kind)
			kept.Findings = append(kept.Findings, f.WithHelp("move it to templates/"))
		}
	}
	return kept
}

// hasOnlyNonCRDs reports whether a document has objects, none of which is a CRD.
func hasOnlyNonCRDs(body []byte) bool {
	if bytes.Contains(body, []byte("\nkind: "+manifest.CRDKind.Kind)) { // avoids parsing a large document
		return false
	}
	objects := objectsIn(body)
	isCRD := func(o *manifest.Object) bool { return o.GroupKind() == manifest.CRDKind }
	return len(objects) > 0 && !slices.ContainsFunc(objects, isCRD)
}
