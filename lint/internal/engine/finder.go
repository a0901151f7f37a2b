package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/secretkeys"
	"github.com/slipway-krm/slipway/openapi"
)

// Finder implements stage.Linter.
func (e *Engine) Finder(job stage.Job, catalog *openapi.Catalog) stage.Finder {
	r := e.startRun(stage.Job{Existing: job.Existing, MoreRuns: true}) // no cluster need be searched for CRDs
	r.job = job
	r.catalog = catalog
	r.families = e.Families // also if linting is turned off
	maps.Copy(r.reader.Owners, unit.Owners(job.Units()))
	r.shared = r.share(job.Units())
	return &finder{run: r}
}

// finder implements stage.Finder. Judge does not keep its indexes, so the finder rebuilds each one on demand.
type finder struct {
	*run
	indexes lazy.Map[*unit.Cluster, *index.Complete]
}

// References implements stage.Finder.
func (f *finder) References(o *manifest.Object) []reftable.Ref {
	kind := f.catalog.Lookup(o.GroupVersionKind)
	templates := pods.Find(o, kind)
	refs := reftable.Of(o, templates)
	addresses := reftable.Search{Known: refs, Custom: !kind.BuiltIn()}.Addresses(o, templates)
	for _, template := range templates {
		addresses = append(addresses, reftable.BareHosts(template)...)
	}
	for _, a := range addresses {
		service := reftable.Ref{Kind: reftable.Service, Name: a.Service, Namespace: a.Namespace, Node: a.Node}
		refs = append(refs, service)
	}
	return refs
}

// Find implements stage.Finder.
func (f *finder) Find(cluster *unit.Cluster, from *manifest.Object, ref reftable.Ref) []stage.Target {
	objects := f.indexOf(cluster)
	i := slices.IndexFunc(objects.All, func(e *index.Entry) bool {
		return e.Document.Document == from.Tree.Document && e.Kind == from.Kind && e.Name == from.Name()
	})
	if i < 0 || ref.Name == "" {
		return nil
	}
	referrer := objects.All[i]
	wanted := index.Ref{GroupKind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
	if !ref.InAnyNamespace {
		wanted.Namespace = cmp.Or(ref.Namespace, referrer.ScopedNamespace())
	}
	wanted = objects.Scoped(wanted)
	found := objects.Lookup(wanted)
	if len(found.Entries) == 0 && len(found.Generated) == 0 {
		found.Entries = f.outsideCluster(referrer, wanted)
	}
	isInNamespace := func(e *index.Entry) bool { return e.ScopedNamespace() == wanted.Namespace }
	if len(found.Entries) > 0 {
		return targetsOf(preferring(found.Entries, isInNamespace), false)
	}
	var producers []*index.Entry
	for _, g := range found.Generated {
		if g.Producer != referrer {
			producers = append(producers, g.Producer)
		}
	}
	// A controller that is known to write the Secret wins over the other producers, which are only guesses.
	writes := func(e *index.Entry) bool { return index.FactOf[*secretkeys.Written](e) != nil }
	return targetsOf(preferring(preferring(producers, writes), isInNamespace), true)
}

// outsideCluster finds a deployer's source or project among the objects of no cluster, as the rules for deployers do.
// A referrer that no cluster deploys may be meant for any, so it sees every object whose namespace is known to match.
func (f *finder) outsideCluster(referrer *index.Entry, wanted index.Ref) []*index.Entry {
	isForDeployer := strings.HasSuffix(wanted.Group, ".fluxcd.io") || wanted.GroupKind == deployer.AppProject
	objects := f.shared.OutsideClusters
	if referrer.Unit().Unreached {
		objects = f.shared.AllObjects
	} else if !isForDeployer {
		return nil
	}
	return slices.DeleteFunc(objects().Named(wanted.GroupKind, wanted.Name), func(e *index.Entry) bool {
		namespace := e.ScopedNamespace()
		if namespace == "" || wanted.Namespace == "" {
			return !isForDeployer && e.Scope != openapi.ClusterScoped
		}
		return namespace != wanted.Namespace
	})
}

// indexOf returns a cluster's index. Only the indexes of the job's own clusters are cached.
func (f *finder) indexOf(cluster *unit.Cluster) *index.Complete {
	if slices.Contains(f.job.Clusters, cluster) {
		return f.indexes.Get(cluster, f.newIndex)
	}
	return f.newIndex(cluster)
}

func (f *finder) newIndex(cluster *unit.Cluster) *index.Complete {
	reader := &index.Reader{
		Headers:           f.reader.Headers,
		MaxSmallDocuments: f.reader.MaxSmallDocuments,
		Owners:            unit.Owners(slices.Concat(f.job.Existing, cluster.Units)),
		DefaultNamespace:  f.reader.DefaultNamespace,
	}
	objects := reader.Index(f.catalog, cluster.Documents, f.existing)
	c := f.startCluster(cluster, f.catalog, objects)
	parallel.Each(len(objects.Input), func(i int) {
		parse := sync.OnceValue(objects.Input[i].Parse)
		entries := objects.Input[i].Read(parse)
		for item := range entries {
			object := func() *manifest.Object { return parse().Objects[item] }
			switch e := &entries[item]; {
			case !e.IsSent(object):
			case e.Definition != nil: // a CRD is large, and creates nothing that a reference names
				e.Record(index.Present, nil)
			default:
				c.recordPresent(e, object())
			}
		}
	})
	return objects.Complete(index.ClusterInfo{Units: cluster.Units, AllObjects: f.shared.AllObjects})
}

// preferring returns the entries that pass a test, or all entries if none does.
func preferring(entries []*index.Entry, passes func(*index.Entry) bool) []*index.Entry {
	if !slices.ContainsFunc(entries, passes) {
		return entries
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e *index.Entry) bool { return !passes(e) })
}

func targetsOf(entries []*index.Entry, areProducers bool) (targets []stage.Target) {
	for _, e := range entries {
		object := e.Document.Parse().Objects[e.Item]
		targets = append(targets, stage.Target{Object: object, Unit: e.Unit(), IsCreator: areProducers})
	}
	return targets
}
