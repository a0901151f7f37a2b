package plan

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/memo"
)

// Pairs matches the units of two states by name, and then the objects within them. It is safe for concurrent use.
type Pairs struct {
	indexOf  func(*unit.Unit) *index.Index
	previous []*previousUnit
	current  []*unit.Unit
	// earlier maps a current unit to its previous units, and later maps a previous unit to its current ones.
	earlier map[*unit.Unit][]*previousUnit
	later   map[*unit.Unit][]*unit.Unit
	// clusters lists the previous units of each cluster that have an object, since it may move between units.
	clusters map[inCluster][]*previousUnit
	// unreadable contains the current units in which a document turned out to be unreadable.
	unreadable sync.Map
	// notNew and notGone contain the kinds and names of objects that must not count as created or deleted.
	// A kustomization that misspells a base fails, and the base then looks like a unit of its own.
	// Its objects are recorded here from the state in which the kustomization builds.
	notNew, notGone sync.Map
	// released is what a controller deployed and no longer does, and adopted is what one newly deploys.
	released, adopted handover
	// uninstalled caches whyUninstalled for each previous unit with a deployer.
	uninstalled map[*unit.Unit]string
	// scopes lists the previous Namespaces and CRDs.
	scopes map[deletionScope][]*index.Entry
	// identities caches the identities of the objects in current units.
	identities memo.Map[*unit.Unit, sets.Set[identity]]
	// secrets covers both states, since a value may be known to be secret in only one.
	secrets *unit.Secrets
}

// previousUnit is a unit of the previous state.
type previousUnit struct {
	*unit.Unit
	objects []*previousObject
	named   map[identity]*previousObject
	// failures lists the findings that say why some of its objects are missing.
	failures []finding.Finding
}

// previousObject groups the previous objects of one identity. Plain files for several clusters may each have one.
type previousObject struct {
	namesakes []*index.Entry
	// stays is set once a current object has been paired with them.
	stays atomic.Bool
}

type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

var namespaceKind = schema.GroupKind{Kind: "Namespace"}

type inCluster struct {
	cluster string
	identity
}

// Pair matches the units of two states by name.
// If no names match and one side has a single unit, it compares each unit of the other side with that one.
func Pair(previous, current []*unit.Unit, indexOf func(*unit.Unit) *index.Index) *Pairs {
	p := &Pairs{
		indexOf:  indexOf,
		current:  current,
		secrets:  unit.NewSecrets(slices.Concat(current, previous)),
		earlier:  map[*unit.Unit][]*previousUnit{},
		later:    map[*unit.Unit][]*unit.Unit{},
		clusters: map[inCluster][]*previousUnit{},

		uninstalled: map[*unit.Unit]string{},
	}
	p.previous = parallel.Map(previous, p.readPrevious)
	p.scopes = scopesIn(p.previous)
	byName := map[string]*previousUnit{}
	for _, before := range p.previous {
		byName[before.Name] = before
		for id := range before.named {
			if key := (inCluster{before.Cluster, id}); before.Cluster != "" {
				p.clusters[key] = append(p.clusters[key], before)
			}
		}
	}
	for _, after := range current {
		if before := byName[after.Name]; before != nil {
			p.link(before, after)
		}
	}
	if len(p.earlier) == 0 && (len(previous) == 1 || len(current) == 1) {
		for _, before := range p.previous {
			for _, after := range current {
				p.link(before, after)
			}
		}
	}
	for _, before := range p.previous {
		p.whyUninstalled(before.Unit)
		if p.mayRemain(before.Unit) {
			for id := range before.named {
				p.notNew.Store(id.withoutNamespace(), true)
			}
		}
	}
	p.findHandovers()
	return p
}

// withoutNamespace returns the identity without its namespace.
func (id identity) withoutNamespace() identity { return identity{kind: id.kind, name: id.name} }

func isAmong(e *index.Entry, names *sync.Map) bool {
	_, found := names.Load(identityOf(e).withoutNamespace())
	return found
}

func (p *Pairs) link(before *previousUnit, after *unit.Unit) {
	p.earlier[after] = append(p.earlier[after], before)
	p.later[before.Unit] = append(p.later[before.Unit], after)
}

func (p *Pairs) readPrevious(u *unit.Unit) *previousUnit {
	before := &previousUnit{Unit: u, named: map[identity]*previousObject{}}
	if u.Missing != unit.Nothing {
		before.failures = u.Gaps()
	}
	if u.Missing == unit.TheBuild {
		return before // its objects are not those that were applied
	}
	objects := p.indexOf(u)
	entries := objects.ReadInput()
	for _, document := range objects.Input {
		before.failures = append(before.failures, document.Unreadable()...)
	}
	for _, object := range entries {
		id := identityOf(object)
		if !object.IsSent(object.Object) || id.name == "" {
			continue
		}
		if before.named[id] == nil {
			before.named[id] = &previousObject{}
			before.objects = append(before.objects, before.named[id])
		}
		before.named[id].namesakes = append(before.named[id].namesakes, object)
	}
	return before
}

func identityOf(e *index.Entry) identity {
	id := identity{e.GroupKind(), e.StoredNamespace(), e.Name}
	if id.kind.Group == "events.k8s.io" {
		id.kind.Group = "" // the same objects under another name
	}
	// No real name has a slash, so this pairs only objects whose names the server generates.
	if e.Name == "" && e.GenerateName != "" {
		id.name = e.GenerateName + "/"
	}
	return id
}

// PreviousOf returns an object's previous state, or nil, and records that the object stays.
func (p *Pairs) PreviousOf(e *index.Entry) *index.Entry {
	if len(p.previous) == 0 || e.Unfinished() {
		return nil
	}
	id := identityOf(e)
	if p.mayLack(e.Unit()) {
		p.notGone.Store(id.withoutNamespace(), true)
	}
	candidates := markKept(id, p.earlier[e.Unit()])
	if others := markKept(id, p.clusters[inCluster{e.Unit().Cluster, id}]); candidates == nil {
		candidates = others
	}
	if candidates == nil {
		candidates = p.markKeptInSameFile(e, id)
	}
	return nearest(e, candidates)
}

// markKept lists the objects of an identity in some units, and records that they stay.
func markKept(id identity, units []*previousUnit) (objects []*index.Entry) {
	for _, u := range units {
		if found := u.named[id]; found != nil {
			found.stays.Store(true)
			objects = append(objects, found.namesakes...)
		}
	}
	return objects
}

// nearest chooses the previous state of o among objects of its identity. It prefers the one whose file path has the
// longest suffix in common with o's, and among those one with equal content.
func nearest(o *index.Entry, namesakes []*index.Entry) (chosen *index.Entry) {
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	// A chart may have a hook with the name of an ordinary object. Hooks are paired with hooks.
	isHook := func(e *index.Entry) bool { return hook.Of(e.Object()) != nil }
	alike := slices.DeleteFunc(slices.Clone(namesakes), func(e *index.Entry) bool { return isHook(e) != isHook(o) })
	if len(alike) > 0 {
		namesakes = alike
	}
	path := pathOf(o)
	best := 0
	for _, namesake := range namesakes {
		score := 2 * commonSuffixLength(path, pathOf(namesake))
		if score+1 >= best && haveEqualContent(o, namesake) {
			score++
		}
		if score >= best {
			chosen = namesake
			best = score
		}
	}
	return chosen
}

func commonSuffixLength(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

func haveEqualContent(a, b *index.Entry) bool {
	return a.TextKey() == b.TextKey() || yamlnode.Equal(a.Object().Node, b.Object().Node)
}

func pathOf(o *index.Entry) []string {
	return strings.Split(filepath.ToSlash(o.File()), "/")
}

// MarkIncomplete notes that a document of a current unit cannot be read.
func (p *Pairs) MarkIncomplete(u *unit.Unit) { p.unreadable.Store(u, true) }

// mayLack reports whether the previous state of a current unit may have had more objects than could be read.
func (p *Pairs) mayLack(after *unit.Unit) bool {
	for after.Parent != nil && p.earlier[after] == nil {
		after = after.Parent
	}
	return slices.ContainsFunc(p.earlier[after], func(before *previousUnit) bool { return len(before.failures) > 0 })
}

// mayRemain reports whether the current state of a previous unit may have more objects than could be read.
func (p *Pairs) mayRemain(before *unit.Unit) bool {
	for before.Parent != nil && p.later[before] == nil {
		before = before.Parent
	}
	return slices.ContainsFunc(p.later[before], p.isIncomplete)
}

func (p *Pairs) isIncomplete(after *unit.Unit) bool {
	_, unreadable := p.unreadable.Load(after)
	return unreadable || after.Missing != unit.Nothing
}
