package gitops

import (
	"bytes"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Cluster is the units that one root has reached so far. It is safe for concurrent use.
type Cluster struct {
	Input      *load.Input
	Repository *Repository

	// rootFolder is the real path of the root's folder.
	rootFolder string
	// own has the units of this cluster, starting with its root.
	own *inventory
	// rest has all units of the input, whichever cluster they are in.
	rest *inventory
	// traversed has the clusters of the input that are known so far.
	traversed *traversals
	// mayBeOwn reports whether an unavailable source may well be this checkout. It is set only for an editor.
	mayBeOwn func(Source) bool
}

// Find looks an object up in the cluster. An empty namespace, on either side, matches any.
func (c *Cluster) Find(kind schema.GroupKind, namespace, name string) Object {
	return c.own.find(kind, namespace, name)
}

// FindNearby is like Find, but falls back on the whole input. Use it for Flux's sources, whose URLs are the same
// in every cluster. Do not use it for ConfigMaps or Secrets, whose values differ between clusters.
func (c *Cluster) FindNearby(kind schema.GroupKind, namespace, name string) (found Object, inCluster bool) {
	found = c.own.find(kind, namespace, name)
	if found.Exists() {
		return found, true
	}
	return c.rest.find(kind, namespace, name), false
}

// CRDs lists the cluster's CustomResourceDefinitions.
func (c *Cluster) CRDs() (crds []*yaml.Node) {
	for _, crd := range c.All(manifest.CRDKind) {
		crds = append(crds, crd.Node)
	}
	return crds
}

// All lists the cluster's objects of a kind.
func (c *Cluster) All(kind schema.GroupKind) []Object { return c.own.index(kind).all }

// Mentions reports whether some text occurs in an object of the cluster, or in any file of the input.
func (c *Cluster) Mentions(text string) bool {
	type mention string
	inPaths, _ := load.Once(c.Input, mention(text), func() (bool, error) {
		return slices.ContainsFunc(c.Input.Listed, func(f load.File) bool {
			data, _ := c.Input.Files.Read(f.Path) // its builder reports a file that cannot be read
			return bytes.Contains(data, []byte(text))
		}), nil
	})
	return inPaths || slices.ContainsFunc(c.own.mentioning(text).units, func(u *unit.Unit) bool {
		return u.FinishedIfPossible().Mentions(text)
	})
}

// AllMentioning is like All, but searches only the units in which a text occurs. No other unit need be built for it.
func (c *Cluster) AllMentioning(kind schema.GroupKind, text string) []Object {
	return c.own.mentioning(text).index(kind).all
}

// PlainMentioning is like AllMentioning for the input's plain files, which may be applied to any cluster by hand.
func (c *Cluster) PlainMentioning(kind schema.GroupKind, text string) []Object {
	return c.rest.filtered(func(u *unit.Unit) bool { return u.IsPlain() && u.Mentions(text) }).index(kind).all
}

// AllInInput is like All for every cluster, and for the units that no cluster reaches. It may list an object twice.
// Call it only from a Review.
func (c *Cluster) AllInInput(kind schema.GroupKind) []Object {
	all := slices.Clone(c.rest.mentioning(kind.Kind).index(kind).all)
	for _, t := range c.traversed.all {
		all = append(all, t.AllMentioning(kind, kind.Kind)...)
	}
	return all
}

// IsDeployed reports whether any cluster of the input reaches a file, or its folder as with a chart's values.
// Call it only from a Review.
func (c *Cluster) IsDeployed(real string) bool {
	return slices.ContainsFunc(c.traversed.all, func(t *traversal) bool {
		return !t.isDropped && !t.root.Unreached && (t.hasFile(real) || t.reached[filepath.Dir(real)])
	})
}

func (t *traversal) hasFile(real string) bool {
	return t.reached[real] || files.Contains(t.folder, real)
}

// FilesMentioning lists the cluster's files that contain any of the texts. If the input has no other cluster,
// the files that this one does not reach count too, except for examples. Call it only from Conclude.
func (c *Cluster) FilesMentioning(texts ...string) (paths []string) {
	own := c.traversed.all[slices.IndexFunc(c.traversed.all, func(t *traversal) bool { return t.Cluster == c })]
	isOnly := !slices.ContainsFunc(c.traversed.all, func(t *traversal) bool {
		return t != own && !t.isDropped && !t.root.Unreached
	})
	for _, f := range c.Input.Listed {
		isIncluded := own.hasFile(f.Real) || isOnly && !exampleFolder().MatchString(c.Input.NameOf(f.Real))
		if !isIncluded {
			continue
		}
		data, _ := c.Input.Files.Read(f.Path) // its builder reports a file that cannot be read
		if slices.ContainsFunc(texts, unit.Texts{data}.Contains) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

var exampleFolder = lazy.Regexp(`(^|/)(doc|example|sample|test)s?/`)

// FoldersNamedIn lists the folders that the deployers in a generated unit would build.
// The unit need not be part of the cluster yet.
func (c *Cluster) FoldersNamedIn(generated unit.Built, controllers []Controller) (folders []string) {
	u := &unit.Unit{Built: generated}
	view := *c
	view.own = &inventory{units: []*unit.Unit{c.own.units[0], u}}
	for _, d := range deployersIn(u, controllers) {
		folders = append(folders, d.controller.Follow(&view, d.Object).Folders...)
	}
	return folders
}
