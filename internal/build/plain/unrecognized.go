package plain

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// MarkLostFiles finds the plain files of a previous state that are now passed over, although they may still have
// objects. It marks their units as incomplete, so that those claim no deletion, and gives the current units.
func MarkLostFiles(input *load.Input, units []*unit.Unit, earlier *load.Input, previous []*unit.Unit) []*unit.Unit {
	owners := plainUnitsByFile(earlier, previous)
	for _, f := range unreadFiles(input, units) {
		before := owners[input.NameOf(f.Path)]
		if before == nil {
			continue
		}
		source, err := read(input, f)
		if err != nil {
			continue // it was read a moment ago, so it has just been deleted
		}
		broken, withObjects := inspect(source)
		if broken == nil && withObjects == nil {
			continue
		}
		i := slices.IndexFunc(units, func(u *unit.Unit) bool { return u.Name == before.Name })
		if i < 0 {
			i, units = len(units), append(units, &unit.Unit{Name: before.Name, Cluster: before.Cluster})
		}
		lost := whyUnread(finding.Unchecked, "the objects of this file were not compared", broken, withObjects)
		units[i].Findings, units[i].Missing = append(units[i].Findings, lost), max(units[i].Missing, unit.SomeObjects)
	}
	return units
}

// UnlistedImages has a finding for each file that was passed over, although it has objects that may name an image.
func UnlistedImages(input *load.Input, units []*unit.Unit) (findings []finding.Finding) {
	for _, f := range unreadFiles(input, units) {
		source, err := read(input, f)
		if err != nil || !imageKey().Match(source.Text) {
			continue
		}
		if broken, withObjects := inspect(source); withObjects != nil {
			findings = append(findings, whyUnread(finding.Unchecked, "no images are listed for the objects of this file", broken, withObjects))
		}
	}
	return findings
}

var imageKey = lazy.Regexp(`(?i)image["']?\s*:`)

// plainUnitsByFile leads from the name of each plain file to the unit that deploys it.
func plainUnitsByFile(input *load.Input, units []*unit.Unit) map[string]*unit.Unit {
	owners := map[string]*unit.Unit{}
	for source, u := range unit.Owners(units) {
		if u.Folder == "" && u.Deployer == nil && !u.Undeployed {
			owners[input.NameOf(source.Name)] = u
		}
	}
	return owners
}

// unreadFiles lists the unrecognized files, less those that a controller takes as they are.
func unreadFiles(input *load.Input, units []*unit.Unit) []load.File {
	isRead := map[string]bool{}
	for _, u := range units {
		for _, path := range u.Reads {
			isRead[path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(input.Unrecognized), func(f load.File) bool { return isRead[f.Real] })
}
