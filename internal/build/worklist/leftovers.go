package worklist

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// separateUnlisted moves the files that their kustomization does not list out of the plain files,
// and into a unit that warns of each.
func separateUnlisted(input *load.Input, units []*unit.Unit) []*unit.Unit {
	unlisted, moved := kustomize.Unlisted(input, units)
	isMoved := func(source *yamltext.Source) bool { return moved[source] }
	units = slices.DeleteFunc(units, func(u *unit.Unit) bool {
		if !slices.ContainsFunc(u.Sources, isMoved) {
			return false
		}
		u.Drop(isMoved)
		return len(u.Sources)+len(u.Findings) == 0
	})
	if len(unlisted.Sources)+len(unlisted.Findings) == 0 {
		return units
	}
	placement := unit.Placement{Name: "unlisted files", Undeployed: true}
	return append(units, &unit.Unit{Built: unlisted, Placement: placement})
}

// MarkLostFiles finds the plain files of a previous state that are now skipped, although they may still have objects.
// It marks their units as incomplete, so that a plan claims no deletion, and returns the current units.
func MarkLostFiles(input *load.Input, units []*unit.Unit, earlier *load.Input, previous []*unit.Unit) []*unit.Unit {
	for before, gap := range plain.LostFiles(input, units, earlier, previous) {
		i := slices.IndexFunc(units, func(u *unit.Unit) bool { return u.Name == before.Name })
		if i < 0 {
			i = len(units)
			units = append(units, &unit.Unit{Placement: unit.Placement{Name: before.Name, Cluster: before.Cluster}})
		}
		units[i].Built = unit.Merge(units[i].Built, gap)
	}
	return units
}
