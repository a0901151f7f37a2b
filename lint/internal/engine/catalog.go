package engine

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// definitions has the CRD that holds for each kind.
type definitions map[schema.GroupKind]*index.Definition

// add lets a later CRD replace an earlier one, unless they say the same. So a schema is compiled only once.
func (d definitions) add(crds []*index.Definition) {
	for _, crd := range crds {
		if earlier := d[crd.GroupKind]; earlier == nil || earlier.Spec != crd.Spec {
			d[crd.GroupKind] = crd
		}
	}
}

func (r *run) definitionsIn(batch *manifest.Batch) []*index.Definition {
	return r.reader.Definitions(r.Catalog, batch)
}

// allDefinitions gathers the CRDs of the whole run, since each serves the whole repository.
func (r *run) allDefinitions() definitions {
	var batches []*manifest.Batch
	add := func(units []*unit.Unit, withDocuments bool) {
		for _, u := range units {
			batches = append(batches, manifest.NewBatch(u.Definitions...))
			if withDocuments {
				batches = append(batches, u.Documents())
			}
		}
	}
	add(slices.Concat(r.job.Previous, r.job.Existing), true)
	for _, cluster := range r.job.Clusters {
		add(cluster.Units, cluster.Documents.IsEdited()) // rendering may have dropped some
	}
	all := definitions{}
	all.add(slices.Concat(parallel.Map(batches, r.definitionsIn)...))
	all.add(slices.Concat(r.own...))
	return all
}

// catalogFor gives the run's catalog, in which a cluster's own version of a CRD wins.
func (r *run) catalogFor(own []*index.Definition) *openapi.Catalog {
	differs := func(crd *index.Definition) bool { return r.definitions[crd.GroupKind].Spec != crd.Spec }
	if !slices.ContainsFunc(own, differs) {
		return r.catalog
	}
	crds := maps.Clone(r.definitions)
	crds.add(own)
	return r.catalogOf(crds)
}

// catalogOf gives the same value for the same CRDs, since verdicts compare catalogs and kinds by identity.
func (e *Engine) catalogOf(crds definitions) *openapi.Catalog {
	var digest memo.Digest
	for _, crd := range crds { // a sum, since a map has no order
		digest[0] += crd.Spec[0]
		digest[1] += crd.Spec[1]
	}
	return e.catalogs.Get(digest, func() *openapi.Catalog {
		catalog := e.Catalog.Clone()
		for _, crd := range crds {
			catalog.Add(crd.CRD)
		}
		return catalog
	})
}
