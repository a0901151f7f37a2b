package gitops

import (
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

// AllMentioning is All for the units in which some text occurs, so that no other unit need be built for it.
func (c *Cluster) AllMentioning(kind schema.GroupKind, text string) []Object {
	return c.own.mentioning(text).index(kind).all
}

// mentioning has the units in which some text occurs, or may once they are built.
func (v *inventory) mentioning(text string) *inventory {
	return v.mentions.Get(text, func(text string) *inventory {
		return v.narrowed(func(u *unit.Unit) bool { return u.Mentions(text) || u.Postponed.Contain(text) })
	})
}

// PlainMentioning is AllMentioning for the input's plain files, which may be applied to any cluster by hand.
func (c *Cluster) PlainMentioning(kind schema.GroupKind, text string) []Object {
	return c.rest.narrowed(func(u *unit.Unit) bool { return u.IsPlain() && u.Mentions(text) }).index(kind).all
}

// AllInInput is All for every cluster, and for what none reaches. It is for a Review, and may list an object twice.
func (c *Cluster) AllInInput(kind schema.GroupKind) []Object {
	all := slices.Clone(c.rest.mentioning(kind.Kind).index(kind).all)
	for _, e := range c.explored.all {
		all = append(all, e.AllMentioning(kind, kind.Kind)...)
	}
	return all
}

// IsDeployed reports whether any cluster of the input has a file or, as for a chart's values, its folder.
// It is for a Review.
func (c *Cluster) IsDeployed(real string) bool {
	return slices.ContainsFunc(c.explored.all, func(e *exploration) bool {
		return !e.isDropped && !e.root.Unreached && (e.hasFile(real) || e.reached[filepath.Dir(real)])
	})
}

func (e *exploration) hasFile(real string) bool {
	return e.reached[real] || files.Holds(e.folder, real)
}

// FilesMentioning lists the cluster's files that have one of some texts. It is for Conclude.
// The input's only cluster also has the files that it does not reach, except for examples.
func (c *Cluster) FilesMentioning(texts ...string) (paths []string) {
	own := c.explored.all[slices.IndexFunc(c.explored.all, func(e *exploration) bool { return e.Cluster == c })]
	isOnly := !slices.ContainsFunc(c.explored.all, func(e *exploration) bool { return e != own && !e.isDropped && !e.root.Unreached })
	for _, f := range c.Input.Listed {
		if !own.hasFile(f.Real) && (!isOnly || exampleFolder().MatchString(c.Input.NameOf(f.Real))) {
			continue
		}
		data, _ := c.Input.Files.Read(f.Path) // its builder reports a file that cannot be read
		if slices.ContainsFunc(texts, unit.Texts{data}.Contain) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

var exampleFolder = lazy.Regexp(`(^|/)(doc|example|sample|test)s?/`)

func (v *inventory) narrowed(keeps func(*unit.Unit) bool) *inventory {
	narrow := &inventory{drafts: v.drafts}
	for _, u := range v.units {
		if keeps(u) {
			narrow.units = append(narrow.units, u)
		}
	}
	return narrow
}
