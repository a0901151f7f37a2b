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

// This file answers an editor's "go to definition" for any kind of deployer.

// FileFieldsOf lists the fields that name files in a deployer which no cluster has followed in its written form.
// The deployer's source is looked up in its own unit, and then in the others.
// A git repository is taken to be this checkout if the URL of either is not known.
func FileFieldsOf(input *load.Input, controllers []Controller, o Object, others []*unit.Unit) []unit.FileField {
	i := slices.IndexFunc(controllers, func(c Controller) bool { return c.Kind == o.GroupKind() })
	if i < 0 || !yamlnode.IsMapping(o.Get("spec")) {
		return nil
	}
	s := &search{input: input, all: &inventory{units: others}}
	cluster := s.newCluster(s.realFolder(o.Tree.Document.Source), o.Unit)
	cluster.mayBeOwn = func(source Source) bool {
		return source.Kind == cache.GitRepository && (source.URL == "" || s.hasNoKnownURL())
	}
	spec := controllers[i].Follow(cluster, o)
	if spec.FileFields == nil {
		return nil
	}
	return spec.FileFields()
}

// hasNoKnownURL reports whether the URL of the input's checkout is unknown.
func (s *search) hasNoKnownURL() bool {
	kind := schema.GroupKind{Group: kinds.FluxSources, Kind: "GitRepository"}
	return len(CheckoutURLs(s.input)) == 0 && !s.all.find(kind, "", kinds.BootstrapSource).Exists()
}

// FileFields makes a FileField of each of the given nodes of the object. It skips the nodes that are nil or empty.
func (o Object) FileFields(targetsOf func(*yaml.Node) []string, nodes ...*yaml.Node) (fields []unit.FileField) {
	for _, n := range nodes {
		if yamlnode.Text(n) != "" {
			fields = append(fields, unit.FileField{
				Text:     n.Value,
				Location: func() finding.Location { return o.LocationOf(n) },
				Targets:  func() []string { return targetsOf(n) },
			})
		}
	}
	return fields
}

// IsWrittenAt reports whether some value below a node of the object contains a text, and is written in the same
// document as the use of a variable.
func (c *Cluster) IsWrittenAt(o Object, below *yaml.Node, text string, use unit.VariableUse) (found bool) {
	yamlnode.Walk(below, func(_ string, n *yaml.Node) bool {
		if !found && strings.Contains(n.Value, text) {
			location := o.LocationOfKey(n)
			document := location.Span.Document
			isAtSameOffset := document != nil && document.Offset() == use.Document.Offset()
			found = isAtSameOffset && c.Input.Files.RealPath(location.File) == use.File
		}
		return !found
	})
	return found
}

// Editable maps a path at another ref to the same path in the work tree. It returns any other path as it is.
func (t *Tree) Editable(path string) string {
	if t.workTree == nil || !t.contains(path) {
		return path
	}
	return t.inWorkTree(t.input.Files.RealPath(path))
}
