package engine

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/memo"
	"github.com/slipway-krm/slipway/openapi"
)

// definitions maps each kind to the CRD that is in effect for it.
type definitions map[schema.GroupKind]*index.Definition

// add lets a later CRD replace an earlier one, unless their specs are equal. That way a schema is compiled only once.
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
// One that no cluster reaches may be a stub or an old copy, and so defines only a kind that nothing else does.
func (r *run) allDefinitions() definitions {
	var batches, unreached []*manifest.Batch
	add := func(units []*unit.Unit, withDocuments bool) {
		for _, u := range units {
			if u.Unreached {
				unreached = append(unreached, manifest.NewBatch(u.Definitions...), u.Documents())
				continue
			}
			batches = append(batches, manifest.NewBatch(u.Definitions...))
			if withDocuments {
				batches = append(batches, u.Documents())
			}
		}
	}
	add(slices.Concat(r.job.Previous, r.job.Existing), true)
	var own []*index.Definition
	for i, cluster := range r.job.Clusters {
		add(cluster.Units, cluster.Documents.IsEdited()) // rendering may have dropped some
		if !slices.ContainsFunc(cluster.Units, func(u *unit.Unit) bool { return u.Unreached }) {
			own = append(own, r.own[i]...)
		}
	}
	isKnown := func(crd *index.Definition) bool {
		return r.Catalog.Defines(crd.GroupKind) || len(r.Catalog.ProjectVersions(crd.GroupKind)) > 0
	}
	all := definitions{}
	all.add(slices.DeleteFunc(slices.Concat(parallel.Map(unreached, r.definitionsIn)...), isKnown))
	all.add(slices.Concat(parallel.Map(batches, r.definitionsIn)...))
	all.add(own)
	return all
}

// catalogFor returns a cluster's catalog: the run's, except that the cluster's own version of a CRD wins.
func (r *run) catalogFor(own []*index.Definition) *openapi.Catalog {
	differs := func(crd *index.Definition) bool {
		shared := r.definitions[crd.GroupKind]
		return shared == nil || shared.Spec != crd.Spec
	}
	if !slices.ContainsFunc(own, differs) {
		return r.catalog
	}
	crds := maps.Clone(r.definitions)
	crds.add(own)
	return r.catalogOf(crds)
}

// Kinds implements stage.Linter.
func (e *Engine) Kinds(job stage.Job) stage.Kinds {
	r := e.startRun(job)
	all := r.allDefinitions()
	kinds := stage.Kinds{Shared: e.catalogOf(all), Own: map[*unit.Unit]*openapi.Catalog{}}
	for i, cluster := range job.Clusters {
		own := definitions{}
		for _, crd := range r.own[i] {
			if shared := all[crd.GroupKind]; shared != nil && shared.Spec == crd.Spec {
				crd = shared // equal copies give the same kinds
			}
			own[crd.GroupKind] = crd
		}
		catalog := e.catalogOf(own)
		for _, u := range cluster.Units {
			kinds.Own[u] = catalog
		}
	}
	return kinds
}

// catalogOf returns the same pointer for the same CRDs, since the memo compares catalogs and kinds by identity.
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
