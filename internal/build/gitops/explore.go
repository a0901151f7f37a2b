package gitops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const (
	// mostUnits bounds one cluster, far above what real ones have.
	mostUnits = 5000
	// mostRepeats is how often one folder may be built along a chain of units, as a chart of Applications may be.
	mostRepeats = 3
	// mostStalls bounds the rounds in which every pending object waits for something. After that, all are built at once.
	mostStalls = 20
)

// deployer is an object that names something to deploy.
type deployer struct {
	Object
	follower *Follower
	lead     Lead
}

func deployersIn(u *unit.Unit, followers []Follower) (found []*deployer) {
	for i, follower := range followers {
		for _, kind := range follower.Kinds {
			if !u.Mentions(kind.Group) {
				continue
			}
			for _, o := range u.Documents().Find(kind) {
				if o.Name() != "" && yamlnode.IsMapping(o.Get("spec")) && !o.IsLocal() {
					found = append(found, &deployer{Object: Object{o, u}, follower: &followers[i]})
				}
			}
		}
	}
	return found
}

// unreadableDeployers lists the files with a document that looks like a deployer but cannot be read. Their
// folders stay roots, since a syntax error would otherwise look like the deletion of a whole cluster.
func unreadableDeployers(u *unit.Unit, followers []Follower) (sources []*yamltext.Source) {
	for _, follower := range followers {
		for _, kind := range follower.Kinds {
			if !u.Mentions(kind.Group) {
				continue
			}
			for _, document := range u.Documents().Documents {
				if document.Mentions(kind.Group) && document.Mentions(kind.Kind) && document.Parse().Root == nil {
					sources = append(sources, document.Source)
				}
			}
		}
	}
	return sources
}

// exploration builds all that one root reaches.
type exploration struct {
	*Cluster
	followers []Follower
	root      *unit.Unit
	// folder is the real path of the root's folder.
	folder  string
	pending []*deployer
	// followed has the objects that have been built, by cluster and name.
	followed map[string][]*deployer
	// foldersOf has the folders that each unit was built from.
	foldersOf sync.Map
	// reached has the real paths of the files and folders that were read.
	reached map[string]bool
	stalls  int
}

func (e *exploration) run() error {
	e.followed, e.reached = map[string][]*deployer{}, map[string]bool{}
	e.pending = deployersIn(e.root, e.followers)
	for len(e.pending) > 0 {
		round := e.nextRound()
		tasks := make([]unit.Task, len(round))
		for i, d := range round {
			tasks[i] = e.taskOf(d)
		}
		built, err := e.build(tasks, round[0].lead.Last)
		if err != nil {
			return err
		}
		// If the root deploys itself, its objects are followed as that build makes them, and not as they were typed.
		for _, u := range built {
			for _, path := range u.Reads {
				e.reached[path] = true
			}
		}
		e.pending = slices.DeleteFunc(e.pending, e.isSuperseded)
		for _, u := range built {
			e.own.units, e.pending = append(e.own.units, u), append(e.pending, deployersIn(u, e.followers)...)
		}
	}
	return nil
}

// build runs a round's tasks. A chart may demand a kind that another chart of the same round defines, so those that fail get a second try.
func (e *exploration) build(tasks []unit.Task, areCharts bool) ([]*unit.Unit, error) {
	built, errs := make([][]*unit.Unit, len(tasks)), make([]error, len(tasks))
	parallel.Each(len(tasks), func(i int) { built[i], errs[i] = tasks[i]() })
	hasFailed := func(u *unit.Unit) bool { return u.Missing == unit.TheBuild && len(finding.Errors(u.Findings)) > 0 }
	all := slices.Concat(built...)
	if !areCharts || !slices.ContainsFunc(all, hasFailed) || len(unit.CRDs(all)) == 0 {
		return all, cmp.Or(errs...)
	}
	known := e.own
	e.own = &inventory{units: slices.Concat(known.units, all)}
	parallel.Each(len(tasks), func(i int) {
		if slices.ContainsFunc(built[i], hasFailed) {
			built[i], errs[i] = tasks[i]()
		}
	})
	e.own = known
	return slices.Concat(built...), cmp.Or(errs...)
}

func (e *exploration) isSuperseded(d *deployer) bool {
	return d.Unit == e.root && (e.reached[e.root.Folder] || e.reached[e.Input.Files.RealPath(d.Tree.Document.Source.Name)])
}

// nextRound takes the pending objects that are best built now.
func (e *exploration) nextRound() (round []*deployer) {
	for _, d := range e.pending {
		d.lead = d.follower.Follow(e.Cluster, d.Object)
	}
	oldest := e.pending[max(0, slices.IndexFunc(e.pending, func(d *deployer) bool { return !d.lead.Last }))]
	preferences := []func(*deployer) bool{
		e.deploysRoot,
		func(d *deployer) bool { return !d.lead.Last && len(d.lead.Awaits) == 0 },
		// Every object waits for something. Give up first on the one that has waited longest, and on those that wait for the same.
		func(d *deployer) bool {
			return !d.lead.Last && (slices.Equal(d.lead.Awaits, oldest.lead.Awaits) || e.stalls > mostStalls)
		},
		func(*deployer) bool { return true },
	}
	preferred := preferences[slices.IndexFunc(preferences, func(p func(*deployer) bool) bool { return slices.ContainsFunc(e.pending, p) })]
	e.pending = slices.DeleteFunc(e.pending, func(d *deployer) bool {
		if preferred(d) {
			round = append(round, d)
		}
		return preferred(d)
	})
	if len(round[0].lead.Awaits) > 0 {
		e.stalls++
	}
	return round
}

func (e *exploration) deploysRoot(d *deployer) bool {
	return d.Unit == e.root && slices.ContainsFunc(d.lead.Folders, func(folder string) bool {
		real := e.Input.Files.RealPath(folder)
		return real == e.folder || !d.lead.Last && files.Holds(real, e.folder)
	})
}

// taskOf gives the task that builds an object's units. It builds nothing if the object has been followed already.
func (e *exploration) taskOf(d *deployer) unit.Task {
	name := d.Unit.Cluster + ": " + d.String()
	namesakes := e.followed[name]
	// Different objects of one name in the root's files may be meant for different clusters, so each is followed.
	// Anywhere else, a repeated name is the same object reached again.
	if slices.ContainsFunc(namesakes, func(earlier *deployer) bool { return d.Unit != e.root || yamlnode.Equal(earlier.Node, d.Node) }) {
		return func() ([]*unit.Unit, error) { return nil, nil }
	}
	e.followed[name] = append(namesakes, d)
	if len(namesakes) > 0 {
		name += fmt.Sprintf(" (%d)", len(namesakes)+1)
	}
	build := d.lead.Build
	if refusal := e.refusal(d); refusal != "" {
		build = DeadEnd(func() finding.Finding {
			return d.Fault(finding.GitOpsInvalid, d.Get("metadata", "name"), "%s", refusal)
		}).Build
	}
	return func() ([]*unit.Unit, error) {
		units, err := build()
		for _, u := range units {
			e.adopt(u, d, name)
		}
		return units, err
	}
}

// refusal says why an object is not followed, or is empty. It ends a circle of units that get a new name on each turn.
func (e *exploration) refusal(d *deployer) string {
	if len(e.followed) > mostUnits {
		return fmt.Sprintf("the cluster is over the limit of %d units", mostUnits)
	}
	repeats := 0
	for u := d.Unit; u != nil && len(d.lead.Folders) > 0; u = u.Parent {
		if folders, _ := e.foldersOf.Load(u); folders == fmt.Sprint(d.lead.Folders) {
			repeats++
		}
	}
	if repeats >= mostRepeats {
		return fmt.Sprintf("units form a circle: %s makes an object that deploys it again under another name", d.lead.Folders[0])
	}
	return ""
}

// adopt makes a built unit part of the cluster.
func (e *exploration) adopt(u *unit.Unit, d *deployer, name string) {
	e.foldersOf.Store(u, fmt.Sprint(d.lead.Folders))
	if u.Name != "" {
		name += ", " + u.Name
	}
	u.Name, u.Deployer, u.Parent, u.Cluster, u.Folder = name, d.Object.Object, d.Unit, d.Unit.Cluster, ""
	if d.lead.Destination != "" {
		u.Cluster = e.name + " to " + d.lead.Destination
	}
	// A parent that was not built might have patched this unit's settings.
	if d.Unit.Missing == unit.TheBuild {
		u.Missing = unit.TheBuild
	}
	const deployedBy = "deployed by "
	u.Relocate(func(place finding.Place) finding.Place {
		// A place within the deployer already says what deploys the deployer. Keep only the nearest such note.
		place.Way = slices.DeleteFunc(slices.Clone(place.Way), func(step string) bool { return strings.HasPrefix(step, deployedBy) })
		place.Way = append(place.Way, deployedBy+d.String())
		return place
	})
}
