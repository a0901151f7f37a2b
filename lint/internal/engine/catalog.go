package engine

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/check"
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

// allDefinitions gathers the CRDs of the whole run, since each serves the whole repository.
func (r *run) allDefinitions(clusters []clusterInput) definitions {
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
	for i, cluster := range r.job.Clusters {
		add(cluster.Units, clusters[i].isRendered) // rendering may have dropped some
	}
	all := definitions{}
	all.add(slices.Concat(parallel.Map(batches, func(batch *manifest.Batch) []*index.Definition {
		return r.reader.Index(r.Catalog, batch, nil).Definitions()
	})...))
	for _, cluster := range clusters {
		all.add(cluster.definitions)
	}
	return all
}

// catalogFor gives the run's catalog, in which a cluster's own version of a CRD wins.
func (r *run) catalogFor(cluster clusterInput) check.Catalog {
	differs := func(own *index.Definition) bool { return r.definitions[own.GroupKind].Spec != own.Spec }
	if !slices.ContainsFunc(cluster.definitions, differs) {
		return r.catalog
	}
	own := maps.Clone(r.definitions)
	own.add(cluster.definitions)
	return r.catalogOf(own)
}

func (e *Engine) catalogOf(crds definitions) check.Catalog {
	var digest memo.Digest
	for _, crd := range crds { // a sum, since a map has no order
		digest[0] += crd.Spec[0]
		digest[1] += crd.Spec[1]
	}
	return check.Catalog{Digest: digest, Catalog: e.catalogs.Get(digest, func() *openapi.Catalog {
		catalog := e.Catalog.Clone()
		for _, crd := range crds {
			catalog.Add(crd.CRD)
		}
		return catalog
	})}
}
