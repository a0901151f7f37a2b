package gitops

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	// maxUnits bounds one cluster, far above what real ones have.
	maxUnits = 5000
	// maxRepeats is how often one folder may be built along a chain of units, as a chart of Applications may be.
	maxRepeats = 3
)

// deployer is an object that names something to deploy.
type deployer struct {
	Object
	follower Follower
	lead     Lead
	// parent is the deployer of the object's own unit. It is nil in a root.
	parent *deployer
	// replaces is an earlier try at the same object, whose unit is outdated. It may be nil.
	replaces *deployer
	// placement and built are those of the unit that the object names, once it is followed.
	placement unit.Placement
	built     *unit.Unit
	// input is set once the unit is built.
	input *load.Input
	// view is the cluster as the unit's round saw it, for a build that was postponed. It is nil for any other.
	view *Cluster
}

func (d *deployer) name() string { return d.Unit.Cluster + ": " + d.String() }

func deployersIn(u *unit.Unit, followers []Follower) (found []*deployer) {
	for _, follower := range followers {
		if !u.Mentions(follower.Kind.Group) {
			continue
		}
		for _, o := range u.Documents().Find(follower.Kind) {
			if o.Name() != "" && yamlnode.IsMapping(o.Get("spec")) && !o.IsLocal() {
				found = append(found, &deployer{Object: Object{Object: o, Unit: u}, follower: follower})
			}
		}
	}
	return found
}

// exploration builds all that one root reaches.
type exploration struct {
	*Cluster
	followers []Follower
	root      *unit.Unit
	// folder is the real path of the root's folder, and paths are what another cluster must reach to include the root.
	folder string
	paths  []string
	// pending are yet to be built, and done have been, in that order.
	pending, done []*deployer
	// followed has the objects that have been built, by cluster and name.
	followed map[string][]*deployer
	// reached has the real paths of the files and folders that were read.
	reached map[string]bool
	// rebuilds counts the rounds of outdated units.
	rebuilds int
	// isDropped says that the cluster has turned out to be part of a later one.
	isDropped bool
	// isRootReplaced says that the root is an environment, and that a unit of the cluster renders its chart.
	isRootReplaced bool
}

func (e *exploration) run() error {
	e.followed = map[string][]*deployer{}
	e.reached = map[string]bool{}
	e.pending = deployersIn(e.root, e.followers)
	for round := e.nextRound(); len(round) > 0; round = e.nextRound() {
		e.forgetReplacedBy(round)
		round = slices.DeleteFunc(round, func(d *deployer) bool { return !e.follow(d) })
		if err := e.build(round); err != nil {
			return err
		}
		for _, d := range round {
			e.add(d)
		}
		e.pending = slices.DeleteFunc(e.pending, e.isSuperseded)
	}
	e.spareEnvironments()
	return nil
}

// add takes in a deployer that has been built, and those that its unit has.
func (e *exploration) add(d *deployer) {
	e.done = append(e.done, d)
	e.reach(d)
	for _, child := range deployersIn(d.built, e.followers) {
		child.parent = d
		e.pending = append(e.pending, child)
	}
}

func (e *exploration) reach(d *deployer) {
	if d.Unit.RestsOnDefaults() && d.built.Missing == unit.TheBuild {
		return // what it names may have environments of its own
	}
	for _, path := range d.built.Reads {
		e.reached[path] = true
	}
}

// isSuperseded holds in a root that deploys itself, whose objects are followed as that build makes them.
func (e *exploration) isSuperseded(d *deployer) bool {
	return d.Unit == e.root && (e.reached[e.root.Folder] || e.reached[e.Input.Files.RealPath(d.Tree.Document.Source.Name)])
}

// nextRound takes the objects that are best built now. The order only saves work, since what is built too early is built again.
func (e *exploration) nextRound() []*deployer {
	if round := e.rewrittenRoots(); round != nil {
		return round
	}
	for _, d := range e.pending {
		d.lead = d.follower.Follow(e.Cluster, d.Object)
	}
	isEarly := func(d *deployer) bool { return !d.lead.Last }
	isReady := func(d *deployer) bool { return isEarly(d) && len(d.lead.Awaits) == 0 }
	for _, preferred := range []func(*deployer) bool{e.deploysRoot, isReady, isEarly} {
		if round := e.take(preferred); round != nil {
			return round
		}
	}
	if round := e.outdated(); round != nil {
		return round
	}
	return e.take(func(*deployer) bool { return true })
}

// take removes some objects from the pending ones.
func (e *exploration) take(wanted func(*deployer) bool) (taken []*deployer) {
	e.pending = slices.DeleteFunc(e.pending, func(d *deployer) bool {
		if wanted(d) {
			taken = append(taken, d)
			return true
		}
		return false
	})
	return taken
}

func (e *exploration) deploysRoot(d *deployer) bool {
	isRoots := d.Unit == e.root || d.parent != nil && d.parent.Unit == e.root && d.parent.lead.Generates
	return isRoots && slices.ContainsFunc(d.lead.Folders, func(folder string) bool {
		real := e.Input.Files.RealPath(folder)
		return real == e.folder || !d.lead.Last && files.Holds(real, e.folder)
	})
}

// follow gives an object's unit its place in the cluster. It is false if the object has been followed already.
func (e *exploration) follow(d *deployer) (isNew bool) {
	name := d.name()
	namesakes := e.followed[name]
	// Different objects of one name in the root's files may be meant for different clusters, so each is followed.
	// Anywhere else, a repeated name is the same object reached again.
	if slices.ContainsFunc(namesakes, func(earlier *deployer) bool { return d.Unit != e.root || yamlnode.Equal(earlier.Node, d.Node) }) {
		return false
	}
	e.followed[name] = append(namesakes, d)
	if len(namesakes) > 0 {
		name += fmt.Sprintf(" (%d)", len(namesakes)+1)
	}
	d.placement = unit.Placement{
		Name:       name,
		Cluster:    d.Unit.Cluster,
		Deployer:   d.Object.Object,
		Parent:     d.Unit,
		Namespace:  d.lead.Namespace,
		Apply:      d.lead.Apply,
		FileFields: d.lead.Paths,
	}
	if conclude := d.follower.Conclude; conclude != nil {
		d.placement.Conclude = func(findings []finding.Finding) []finding.Finding { return conclude(e.Cluster, d.Object, findings) }
	}
	if d.lead.Destination != "" {
		d.placement.Cluster = e.root.Cluster + " to " + d.lead.Destination
	}
	if refusal := e.refusal(d); refusal != "" {
		d.lead.Build = func() (unit.Built, error) {
			return unit.Failed(d.Invalid(d.Get("metadata", "name"), "%s", refusal)), nil
		}
	}
	return true
}

// refusal says why an object is not followed, or is empty. It ends a circle of units that get a new name on each turn.
func (e *exploration) refusal(d *deployer) string {
	if len(e.followed) > maxUnits {
		return fmt.Sprintf("the cluster is over the limit of %d units", maxUnits)
	}
	repeats := 0
	for above := d.parent; above != nil && len(d.lead.Folders) > 0; above = above.parent {
		if slices.Equal(above.lead.Folders, d.lead.Folders) {
			repeats++
		}
	}
	if repeats >= maxRepeats {
		return fmt.Sprintf("units form a circle: %s makes an object that deploys it again under another name", d.lead.Folders[0])
	}
	return ""
}

// withReviews adds those of the followers to some units of the cluster.
func (e *exploration) withReviews(units ...*unit.Unit) []*unit.Unit {
	for _, u := range units {
		for _, follower := range e.followers {
			if follower.Review != nil {
				review := unit.Review{Findings: func() []finding.Finding { return follower.Review(e.Cluster, u) }}
				u.Reviews = append(slices.Clip(u.Reviews), review)
			}
		}
	}
	return units
}

// noting gives a function that says what deploys a place's object.
// A place within the deployer already says what deploys that, and loses the note.
func (d *deployer) noting() func(finding.Location) finding.Location {
	const deployedBy = "deployed by "
	own := sync.OnceValue(func() finding.Location { return d.Unit.Locate(unit.FieldAt(d.Object.Object, nil)) })
	isOfDeployer := func(step finding.Note) bool { return strings.HasPrefix(step.Text, deployedBy) }
	return func(location finding.Location) finding.Location {
		location.Way = slices.DeleteFunc(slices.Clone(location.Way), isOfDeployer)
		return location.Via(finding.Note{Text: deployedBy + d.String(), Location: own})
	}
}
