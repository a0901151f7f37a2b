package deploy

import (
	"cmp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// cluster finds the controllers' objects that others name.
type cluster struct {
	scope *check.Scope
	// loose has the objects that belong to no cluster. They may be applied to any.
	loose func() *manifest.Batch
	kinds lazy.Map[schema.GroupKind, *index]
	// circles has, for each object that starts a circle of dependencies, the names around it.
	circles  func() map[*manifest.Object]circle
	projects *projects
}

type index struct {
	all   []*manifest.Object
	named map[string][]*manifest.Object
}

func newCluster(scope *check.Scope) *cluster {
	c := &cluster{scope: scope}
	type looseKey struct{}
	loose, _ := scope.Shared.LoadOrStore(looseKey{}, sync.OnceValue(func() *manifest.Batch {
		return unit.Together(slices.DeleteFunc(slices.Clone(scope.AllUnits), func(u *unit.Unit) bool { return u.Cluster != "" })...).Documents
	}))
	c.loose = loose.(func() *manifest.Batch)
	c.circles = sync.OnceValue(c.findCircles)
	c.projects = projectsOf(scope)
	return c
}

func (c *cluster) index(kind schema.GroupKind) *index {
	return c.kinds.Get(kind, func(kind schema.GroupKind) *index {
		found := &index{all: slices.Concat(c.scope.Input.Find(kind), c.scope.Existing.Find(kind), c.loose().Find(kind)), named: map[string][]*manifest.Object{}}
		for _, o := range found.all {
			found.named[o.Name()] = append(found.named[o.Name()], o)
		}
		return found
	})
}

// find gives nil if there is no such object. A namespace that is not known, on either side, matches any.
func (c *cluster) find(kind schema.GroupKind, namespace, name string) (found *manifest.Object) {
	for _, o := range c.index(kind).named[name] {
		own := c.scope.KnownNamespaceOf(o)
		if own == namespace {
			return o
		}
		if own == "" || namespace == "" {
			found = cmp.Or(found, o)
		}
	}
	return found
}

// reportAbsent says that a name leads nowhere, and where the object or a near name is.
func (c *cluster) reportAbsent(s *check.Subject, at *yaml.Node, kind schema.GroupKind, namespace string) {
	var names []string
	for _, o := range c.index(kind).all {
		names = append(names, o.Name())
	}
	help := cmp.Or(suggest.DidYouMean(at.Value, names), "if it is made elsewhere, give it with --existing")
	if elsewhere := c.index(kind).named[at.Value]; len(elsewhere) > 0 {
		help = "there is one in the namespace " + c.scope.KnownNamespaceOf(elsewhere[0]) + ", but none in " + namespace
	} else if at.Value == deployer.BootstrapSource {
		help = "Flux makes its own in the namespace " + deployer.BootstrapSource + ", but there is none in " + namespace
	}
	s.Add(s.Finding(finding.MissingObject, at, "%s %q is not in the cluster", kind.Kind, at.Value).WithHelp(help))
}
