package plain

import (
	"iter"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// MarkLostFiles finds the plain files of a previous state that are now passed over, although they may still have
// objects. It marks their units as incomplete, so that those claim no deletion, and gives the current units.
func MarkLostFiles(input *load.Input, units []*unit.Unit, earlier *load.Input, previous []*unit.Unit) []*unit.Unit {
	if len(input.Unrecognized)+len(input.Doubtful) == 0 {
		return units
	}
	owners := plainUnitsByFile(earlier, previous)
	wasNotPlain := func(f load.File) bool { return owners[input.NameOf(f.Path)] == nil }
	lost := slices.DeleteFunc(slices.Concat(input.Unrecognized, input.Doubtful), wasNotPlain)
	for f, source := range unread(input, lost, units) {
		before := owners[input.NameOf(f.Path)]
		broken, withObjects := inspect(source)
		if broken == nil && withObjects == nil {
			continue
		}
		i := slices.IndexFunc(units, func(u *unit.Unit) bool { return u.Name == before.Name })
		if i < 0 {
			i, units = len(units), append(units, &unit.Unit{Name: before.Name, Cluster: before.Cluster})
		}
		why := whyUnread(finding.Unchecked, "the objects of this file were not compared", broken, withObjects)
		units[i].Findings, units[i].Missing = append(units[i].Findings, why), max(units[i].Missing, unit.SomeObjects)
		input.Doubtful = slices.DeleteFunc(input.Doubtful, func(other load.File) bool { return other == f }) // one finding is enough
	}
	return units
}

// UnlistedImages has a finding for each file that was passed over, although it has objects that may name an image.
func UnlistedImages(input *load.Input, units []*unit.Unit) (findings []finding.Finding) {
	const consequence = "no images are listed for the objects of this file"
	for _, source := range unread(input, input.Unrecognized, units) {
		if imageKey().Match(source.Text) {
			findings = append(findings, ifItHasObjects(source, finding.Unchecked, consequence)...)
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

// unread reads some files that no builder took, less those that a controller takes as they are.
func unread(input *load.Input, listed []load.File, units []*unit.Unit) iter.Seq2[load.File, *yamltext.Source] {
	return func(yield func(load.File, *yamltext.Source) bool) {
		if len(listed) == 0 {
			return
		}
		isRead := map[string]bool{}
		for _, u := range units {
			for _, path := range u.Reads {
				isRead[path] = true
			}
		}
		for _, f := range listed {
			if isRead[f.Real] {
				continue
			}
			// It was read a moment ago, so an error means that it has just been deleted.
			if source, err := read(input, f); err == nil && !yield(f, source) {
				return
			}
		}
	}
}
