package gitops

import (
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	// maxUnits limits the units of one cluster. It is far above what real clusters have.
	maxUnits = 5000
	// maxRepeats is how often one folder may be built along a chain of deployers.
	// A chart of Applications may well deploy itself with other values.
	maxRepeats = 3
)

// traversal follows the deployers from one root, and builds all the units of its cluster.
type traversal struct {
	*Cluster
	controllers []Controller
	root        *unit.Unit
	// folder is the real path of the root's folder.
	folder string
	// paths are the real paths that another traversal must reach for this root to be part of that cluster.
	paths []string
	// pending has the deployers whose units are yet to be built.
	pending []*deployer
	// done has the deployers whose units are built, in the order of building.
	done []*deployer
	// followed has the deployers that have been followed, by their names.
	followed map[string][]*deployer
	// reached has the real paths of the files and folders that the builds have read.
	reached map[string]bool
	// rebuilds counts the rounds in which outdated units were built again.
	rebuilds int
	// isDropped says that the root has turned out to be part of a cluster that was traversed later.
	isDropped bool
	// isRootReplaced says that the root is an environment of a chart, and that the cluster deploys that chart itself.
	isRootReplaced bool
}

// run builds the cluster in rounds. A round's units are built in parallel, and their deployers wait for a later round.
func (t *traversal) run() error {
	t.followed = map[string][]*deployer{}
	t.reached = map[string]bool{}
	t.pending = deployersIn(t.root, t.controllers)
	for round := t.nextRound(); len(round) > 0; round = t.nextRound() {
		t.forgetReplacedBy(round)
		round = slices.DeleteFunc(round, func(d *deployer) bool { return !t.admit(d) })
		if err := t.build(round); err != nil {
			return err
		}
		for _, d := range round {
			t.add(d)
		}
		t.pending = slices.DeleteFunc(t.pending, t.isSuperseded)
	}
	t.keepOtherEnvironments()
	return nil
}

// add records a deployer whose unit is built, and queues the deployers of that unit.
func (t *traversal) add(d *deployer) {
	t.done = append(t.done, d)
	t.recordReads(d)
	for _, child := range deployersIn(d.built, t.controllers) {
		child.parent = d
		t.pending = append(t.pending, child)
	}
}

func (t *traversal) recordReads(d *deployer) {
	if d.Unit.DependsOnMissingValues() && d.built.Missing == unit.TheBuild {
		return // the chart that it names may have environments of its own, which are then roots
	}
	for _, path := range d.built.Reads {
		t.reached[path] = true
	}
}

// isSuperseded reports whether a deployer is written in the root, and the cluster deploys the root itself.
// The deployer is then followed in the form that this build gives it, and not as it is written.
func (t *traversal) isSuperseded(d *deployer) bool {
	if d.Unit != t.root {
		return false
	}
	return t.reached[t.root.Folder] || t.reached[t.Input.Files.RealPath(d.Tree.Document.Source.Name)]
}

// nextRound chooses the deployers to build next. The order only saves work: a unit that is built too early is rebuilt.
func (t *traversal) nextRound() []*deployer {
	if round := t.rewrittenRoots(); round != nil {
		return round
	}
	for _, d := range t.pending {
		d.unitSpec = d.controller.Follow(t.Cluster, d.Object)
	}
	isEarly := func(d *deployer) bool { return !d.unitSpec.BuildLast }
	isReady := func(d *deployer) bool { return isEarly(d) && len(d.unitSpec.Awaits) == 0 }
	for _, preferred := range []func(*deployer) bool{t.deploysRoot, isReady, isEarly} {
		if round := t.take(preferred); round != nil {
			return round
		}
	}
	if round := t.outdated(); round != nil {
		return round
	}
	return t.take(func(*deployer) bool { return true })
}

// take removes the wanted deployers from the pending ones, and returns them.
func (t *traversal) take(wanted func(*deployer) bool) (taken []*deployer) {
	t.pending = slices.DeleteFunc(t.pending, func(d *deployer) bool {
		if wanted(d) {
			taken = append(taken, d)
			return true
		}
		return false
	})
	return taken
}

// deploysRoot reports whether a deployer of the root, or one that the root generates, builds the root's own folder.
func (t *traversal) deploysRoot(d *deployer) bool {
	isGeneratedByRoot := d.parent != nil && d.parent.Unit == t.root && d.parent.unitSpec.IsGenerated
	if d.Unit != t.root && !isGeneratedByRoot {
		return false
	}
	return slices.ContainsFunc(d.unitSpec.Folders, func(folder string) bool {
		real := t.Input.Files.RealPath(folder)
		return real == t.folder || !d.unitSpec.BuildLast && files.Contains(real, t.folder)
	})
}

// admit names a deployer's unit and sets its placement. It returns false if the deployer has been followed already.
func (t *traversal) admit(d *deployer) (isNew bool) {
	name := d.name()
	sameName := t.followed[name]
	// Different objects of one name in the root's files may be meant for different clusters, so each is followed.
	// Anywhere else, a repeated name is the same object reached again.
	isSame := func(earlier *deployer) bool { return d.Unit != t.root || yamlnode.Equal(earlier.Node, d.Node) }
	if slices.ContainsFunc(sameName, isSame) {
		return false
	}
	t.followed[name] = append(sameName, d)
	if len(sameName) > 0 {
		name += fmt.Sprintf(" (%d)", len(sameName)+1)
	}
	d.placement = unit.Placement{
		Name:       name,
		Cluster:    d.Unit.Cluster,
		Deployer:   d.Object.Object,
		Parent:     d.Unit,
		Namespace:  d.unitSpec.Namespace,
		Apply:      d.unitSpec.Apply,
		FileFields: d.unitSpec.FileFields,
	}
	if conclude := d.controller.Conclude; conclude != nil {
		d.placement.Conclude = func(findings []finding.Finding) []finding.Finding {
			return conclude(t.Cluster, d.Object, findings)
		}
	}
	if d.unitSpec.Destination != "" {
		d.placement.Cluster = t.root.Cluster + " to " + d.unitSpec.Destination
	}
	if refusal := t.overLimit(d); refusal != "" {
		d.unitSpec.Build = func() (unit.Built, error) {
			return unit.Failed(d.Invalid(d.Get("metadata", "name"), "%s", refusal)), nil
		}
	}
	return true
}

// overLimit returns the reason why a deployer is not followed, or "".
// The limits end a cycle of units that get a new name each time round.
func (t *traversal) overLimit(d *deployer) string {
	if len(t.followed) > maxUnits {
		return fmt.Sprintf("the cluster is over the limit of %d units", maxUnits)
	}
	repeats := 0
	for above := d.parent; above != nil && len(d.unitSpec.Folders) > 0; above = above.parent {
		if slices.Equal(above.unitSpec.Folders, d.unitSpec.Folders) {
			repeats++
		}
	}
	if repeats >= maxRepeats {
		const message = "units form a circle: %s makes an object that deploys it again under another name"
		return fmt.Sprintf(message, d.unitSpec.Folders[0])
	}
	return ""
}
