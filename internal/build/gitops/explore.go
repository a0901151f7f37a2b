package gitops

import (
	"fmt"
	"slices"
	"strings"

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
	foldersOf map[*unit.Unit][]string
	// reached has the real paths of the files and folders that were read.
	reached map[string]bool
	stalls  int
}

func (e *exploration) run() error {
	e.followed = map[string][]*deployer{}
	e.foldersOf = map[*unit.Unit][]string{}
	e.reached = map[string]bool{}
	e.pending = deployersIn(e.root, e.followers)
	for len(e.pending) > 0 {
		built, err := e.build(e.nextRound())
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

// build makes the units of a round.
func (e *exploration) build(round []*deployer) ([]*unit.Unit, error) {
	var tasks []unit.Task
	var folders [][]string
	for _, d := range round {
		if name, isNew := e.follow(d); isNew {
			tasks = append(tasks, e.taskOf(d, name))
			folders = append(folders, d.lead.Folders)
		}
	}
	units, err := parallel.Try(e.Input.Context, tasks, unit.Task.Run)
	if err == nil && round[0].lead.Last {
		err = e.retryFailed(tasks, units)
	}
	for i, u := range units {
		e.foldersOf[u] = folders[i]
	}
	return units, err
}

// retryFailed builds charts again, since one may demand a kind that another of the same round defines.
func (e *exploration) retryFailed(tasks []unit.Task, units []*unit.Unit) error {
	var failed []int
	for i, u := range units {
		if u.Missing == unit.TheBuild && len(finding.Errors(u.Findings)) > 0 {
			failed = append(failed, i)
		}
	}
	if len(failed) == 0 || len(unit.CRDs(units)) == 0 {
		return nil
	}
	known := e.own
	defer func() { e.own = known }()
	e.own = &inventory{units: slices.Concat(known.units, units)}
	retried, err := parallel.Try(e.Input.Context, failed, func(i int) (*unit.Unit, error) { return tasks[i].Run() })
	for j, i := range failed {
		units[i] = retried[j]
	}
	return err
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

// follow notes that an object is built, and gives the name of its unit. It is false if the object has been followed already.
func (e *exploration) follow(d *deployer) (name string, isNew bool) {
	name = d.Unit.Cluster + ": " + d.String()
	namesakes := e.followed[name]
	// Different objects of one name in the root's files may be meant for different clusters, so each is followed.
	// Anywhere else, a repeated name is the same object reached again.
	if slices.ContainsFunc(namesakes, func(earlier *deployer) bool { return d.Unit != e.root || yamlnode.Equal(earlier.Node, d.Node) }) {
		return "", false
	}
	e.followed[name] = append(namesakes, d)
	if len(namesakes) > 0 {
		name += fmt.Sprintf(" (%d)", len(namesakes)+1)
	}
	return name, true
}

// taskOf places an object's unit in the cluster.
func (e *exploration) taskOf(d *deployer, name string) unit.Task {
	placement := unit.Placement{
		Name:      name,
		Cluster:   d.Unit.Cluster,
		Deployer:  d.Object.Object,
		Parent:    d.Unit,
		Namespace: d.lead.Namespace,
		Apply:     d.lead.Apply,
	}
	if d.lead.Destination != "" {
		placement.Cluster = e.name + " to " + d.lead.Destination
	}
	build := d.lead.Build
	if refusal := e.refusal(d); refusal != "" {
		build = DeadEnd(func() finding.Finding {
			return d.Fault(finding.GitOpsInvalid, d.Get("metadata", "name"), "%s", refusal)
		}).Build
	}
	return unit.Task{Placement: placement, Build: func() (unit.Built, error) {
		built, err := build()
		// A parent that was not built might have patched this unit's settings.
		if d.Unit.Missing == unit.TheBuild {
			built = unit.Merge(built, unit.Failed())
		}
		return built.Relocate(d.noteOn), err
	}}
}

// refusal says why an object is not followed, or is empty. It ends a circle of units that get a new name on each turn.
func (e *exploration) refusal(d *deployer) string {
	if len(e.followed) > mostUnits {
		return fmt.Sprintf("the cluster is over the limit of %d units", mostUnits)
	}
	repeats := 0
	for u := d.Unit; u != nil && len(d.lead.Folders) > 0; u = u.Parent {
		if slices.Equal(e.foldersOf[u], d.lead.Folders) {
			repeats++
		}
	}
	if repeats >= mostRepeats {
		return fmt.Sprintf("units form a circle: %s makes an object that deploys it again under another name", d.lead.Folders[0])
	}
	return ""
}

// noteOn says what deploys a place's object. A place within the deployer already says what deploys that, and loses the note.
func (d *deployer) noteOn(place finding.Place) finding.Place {
	const deployedBy = "deployed by "
	place.Way = slices.DeleteFunc(slices.Clone(place.Way), func(step string) bool { return strings.HasPrefix(step, deployedBy) })
	place.Way = append(place.Way, deployedBy+d.String())
	return place
}
