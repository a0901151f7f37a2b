package gitops

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	kinds "github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// PathsOf gives the paths of a deployer that no cluster has followed as it is written.
// Its source is looked for in its own unit, and then among the others.
// A git repository is taken for this checkout if nothing tells the URL of the one or of the other.
func PathsOf(input *load.Input, followers []Follower, o Object, others []*unit.Unit) []unit.FileField {
	i := slices.IndexFunc(followers, func(f Follower) bool { return f.Kind == o.GroupKind() })
	if i < 0 || !yamlnode.IsMapping(o.Get("spec")) {
		return nil
	}
	s := &search{input: input, all: &inventory{units: others}}
	cluster := s.newCluster(s.realFolder(o.Tree.Document.Source), o.Unit)
	cluster.mayBeOwn = func(source Source) bool {
		return source.Kind == cache.GitRepository && (source.URL == "" || s.isNameless())
	}
	lead := followers[i].Follow(cluster, o)
	if lead.Paths == nil {
		return nil
	}
	return lead.Paths()
}

// isNameless reports whether nothing tells the URL of the input's checkout.
func (s *search) isNameless() bool {
	kind := schema.GroupKind{Group: kinds.FluxSources, Kind: "GitRepository"}
	return len(NamesOf(s.input)) == 0 && !s.all.find(kind, "", kinds.BootstrapSource).Exists()
}

// Paths makes a path of each of some of the object's nodes, which may be nil.
func (o Object) Paths(targetsOf func(*yaml.Node) []string, nodes ...*yaml.Node) (paths []unit.FileField) {
	for _, n := range nodes {
		if yamlnode.Text(n) != "" {
			paths = append(paths, unit.FileField{
				Text:     n.Value,
				Location: func() finding.Location { return o.LocationOf(n) },
				Targets:  func() []string { return targetsOf(n) },
			})
		}
	}
	return paths
}

// LocationOfKey is where the key of one of the object's own nodes is written.
func (o Object) LocationOfKey(n *yaml.Node) finding.Location { return o.Unit.LocateKey(o.Object, n) }

// Spells reports whether a value below one of the object's nodes has some text, and is written in a use's document.
func (c *Cluster) Spells(o Object, below *yaml.Node, text string, use unit.Use) (found bool) {
	yamlnode.Walk(below, func(_ string, n *yaml.Node) bool {
		if !found && strings.Contains(n.Value, text) {
			location := o.LocationOfKey(n)
			found = location.Span.Document != nil && location.Span.Document.Offset() == use.Document.Offset() &&
				c.Input.Files.RealPath(location.File) == use.File
		}
		return !found
	})
	return found
}

// Editable gives the work tree's side of a path at another ref. Any other path of the tree stays.
func (t *Tree) Editable(path string) string {
	if t.workTree == nil || !t.holds(path) {
		return path
	}
	return t.inWorkTree(t.input.Files.RealPath(path))
}
