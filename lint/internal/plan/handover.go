package plan

import (
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// handover describes the files that Flux or Argo CD deploys in only one of the two states. In the other state the same
// files are judged on their own, and that must not show as a second creation or deletion of their objects.
type handover struct {
	// paths contains the real paths of the files and folders.
	paths sets.Set[string]
	// roots contains the units that only the other state builds from those files.
	// Such a unit looks like a cluster there if it has a deployer.
	roots sets.Set[*unit.Unit]
	// names returns the objects' kinds and names. It omits namespaces, since a controller may set them.
	names func() map[identity]bool
	// reached returns all files that the clusters of the deploying state are built from.
	// A kustomization or a Flux source may drop files too, not only a deployer.
	reached func() map[string]bool
}

func (p *Pairs) findHandovers() {
	var previous, released, adopted []*unit.Unit
	for _, before := range p.previous {
		previous = append(previous, before.Unit)
		if before.Deployer != nil && (p.later[before.Unit] == nil || p.mayRemain(before.Unit)) {
			released = append(released, before.Unit)
		}
	}
	for _, after := range p.current {
		if after.Deployer != nil && (p.earlier[after] == nil || p.mayLack(after)) {
			adopted = append(adopted, after)
		}
	}
	p.released = p.handoverOf(released, previous)
	p.adopted = p.handoverOf(adopted, p.current)
	for _, after := range p.current {
		if p.earlier[after] == nil && p.released.hasFilesOf(after) {
			p.released.roots.Insert(after)
		}
	}
	for _, before := range previous {
		if p.later[before] == nil && p.adopted.hasFilesOf(before) {
			p.adopted.roots.Insert(before)
		}
	}
}

func (h handover) hasFilesOf(root *unit.Unit) bool {
	hasFile := func(source *yamltext.Source) bool { return h.paths.Has(source.SortsAs) }
	if h.paths.Has(root.Folder) {
		return true
	}
	return root.IsPlain() && root.Cluster != "" && slices.ContainsFunc(root.Sources, hasFile)
}

// handoverOf returns the handover of some units. state lists all the units of the state that they are in.
func (p *Pairs) handoverOf(units, state []*unit.Unit) handover {
	h := handover{paths: sets.New[string](), roots: sets.New[*unit.Unit]()}
	h.reached = sync.OnceValue(func() map[string]bool {
		return unit.ReadsOf(slices.DeleteFunc(slices.Clone(state), func(u *unit.Unit) bool { return u.Unreached }))
	})
	for _, u := range units {
		h.paths.Insert(u.Reads...)
	}
	h.names = sync.OnceValue(func() map[identity]bool {
		names := map[identity]bool{}
		for _, u := range units {
			for _, o := range p.indexOf(u).ReadInput() {
				names[identity{kind: o.GroupKind(), name: o.Name}] = true
			}
		}
		return names
	})
	return h
}

// covers reports whether an object of a unit that no cluster deploys is among what was handed over.
func (h handover) covers(o *index.Entry) bool {
	u := o.Unit()
	wasReached := u.Unreached && (h.reached()[u.Root().Folder] || u.IsPlain() && h.reached()[o.Document.Source.SortsAs])
	if h.roots.Has(u.Root()) || wasReached {
		return true
	}
	if u.Cluster != "" && !u.Unreached || len(h.paths) == 0 {
		return false
	}
	return h.paths.Has(u.Folder) || h.names()[identity{kind: o.GroupKind(), name: o.Name}]
}

// markKeptInSameFile finds the previous state of an object whose folder has become a cluster's root,
// or has ceased to be one. The object's unit changes, but the object stays.
func (p *Pairs) markKeptInSameFile(e *index.Entry, id identity) []*index.Entry {
	if !e.Unit().IsPlain() {
		return nil
	}
	isInSameFile := func(o *index.Entry) bool { return filepath.Base(o.File()) == filepath.Base(e.File()) }
	for _, before := range p.previous {
		found := before.named[id]
		changedSides := (before.Cluster == "") != (e.Unit().Cluster == "")
		if found != nil && before.IsPlain() && changedSides && slices.ContainsFunc(found.namesakes, isInSameFile) {
			return markKept(id, []*previousUnit{before})
		}
	}
	return nil
}
