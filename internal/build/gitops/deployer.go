package gitops

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// deployer is an object that names something to deploy, with the state of following it.
type deployer struct {
	Object
	controller Controller
	unitSpec   UnitSpec
	// parent is the deployer of the unit that contains the object. It is nil for an object of the root.
	parent *deployer
	// replaces is an earlier attempt at the same object, whose unit is outdated. It may be nil.
	replaces *deployer
	// placement and built describe the unit that the object names. They are set once it is followed.
	placement unit.Placement
	built     *unit.Unit
	// input is set once the unit is built.
	input *load.Input
	// view is the cluster as it was in the unit's round. It is set only if the build was postponed.
	view *Cluster
}

func (d *deployer) name() string { return d.Unit.Cluster + ": " + d.String() }

func deployersIn(u *unit.Unit, controllers []Controller) (found []*deployer) {
	for _, controller := range controllers {
		if !u.Mentions(controller.Kind.Group) {
			continue
		}
		for _, o := range u.Documents().Find(controller.Kind) {
			if o.Name() != "" && yamlnode.IsMapping(o.Get("spec")) && !o.IsLocal() {
				found = append(found, &deployer{Object: Object{Object: o, Unit: u}, controller: controller})
			}
		}
	}
	return found
}

// deployedByNote returns a function that adds the note "deployed by ..." to a location in the deployer's unit.
// A location within the deployer itself already has such a note, on the deployer's parent, which is removed.
func (d *deployer) deployedByNote() func(finding.Location) finding.Location {
	const deployedBy = "deployed by "
	own := sync.OnceValue(func() finding.Location { return d.Unit.Locate(unit.FieldAt(d.Object.Object, nil)) })
	isOfDeployer := func(note finding.Note) bool { return strings.HasPrefix(note.Text, deployedBy) }
	return func(location finding.Location) finding.Location {
		location.Way = slices.DeleteFunc(slices.Clone(location.Way), isOfDeployer)
		return location.WithNotes(finding.Note{Text: deployedBy + d.String(), Location: own})
	}
}

// descendsFrom reports whether any of the deployer's ancestors is in a set.
func (d *deployer) descendsFrom(ancestors map[*deployer]bool) bool {
	for above := d.parent; above != nil; above = above.parent {
		if ancestors[above] {
			return true
		}
	}
	return false
}

func (d *deployer) build() (*unit.Unit, error) {
	build := d.unitSpec.Build
	if d.input.ForEditor {
		build = unit.RecoverPanics(d.String(), func() finding.Location { return d.LocationOf(d.Get("spec")) }, build)
	}
	built, err := build()
	if why, isUnavailable := unit.Unavailable(err, d.input.DisplayPath); isUnavailable {
		built = unit.Failed(why)
		err = nil
	}
	// A parent that could not be built might have patched this deployer, so this build counts as failed too.
	// The exception is a root that deploys itself, since this very build has replaced it.
	if d.Unit.Missing == unit.TheBuild && !slices.Contains(built.Reads, d.Unit.Folder) {
		built = unit.Merge(built, unit.Failed())
	}
	if built.Missing == unit.TheBuild {
		built = unit.Merge(built, unit.ReviewSettings(d.input.Files, d.untriedSettings))
	}
	return &unit.Unit{Placement: d.placement, Built: built.Relocate(d.deployedByNote())}, err
}

// untriedSettings lists the patches, images and variables of a deployer whose build has failed.
// Any of them might have had an effect, so none may be reported as unused.
func (d *deployer) untriedSettings() (settings []unit.Setting) {
	yamlnode.Walk(d.Get("spec"), func(key string, n *yaml.Node) bool {
		if !slices.Contains([]string{"patches", "images", "substitute"}, key) {
			return key != "values"
		}
		for _, entry := range n.Content {
			location := func() finding.Location { return d.LocationOf(entry) }
			settings = append(settings, unit.Setting{List: key, Location: location})
		}
		return false
	})
	return settings
}
