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

// LostFiles finds the plain files of a previous state that are now skipped, although they may still have objects.
// For each, it yields the previous unit that had the file, and a build that reports the gap.
func LostFiles(
	input *load.Input, units []*unit.Unit, earlier *load.Input, previous []*unit.Unit,
) iter.Seq2[*unit.Unit, unit.Built] {
	return func(yield func(*unit.Unit, unit.Built) bool) {
		if len(input.Unrecognized)+len(input.Unsupported) == 0 {
			return
		}
		owners := plainUnitsByFile(earlier, previous)
		wasNotPlain := func(f load.File) bool { return owners[input.NameOf(f.Path)] == nil }
		lost := slices.DeleteFunc(slices.Concat(input.Unrecognized, input.Unsupported), wasNotPlain)
		for i := range lost {
			lost[i].Unwanted = false // it may have been taken for a fixture
		}
		for f, source := range readSkipped(input, lost, units) {
			broken, withObjects := inspect(source)
			if broken == nil && withObjects == nil {
				continue
			}
			// One finding for the file is enough.
			input.Unsupported = slices.DeleteFunc(input.Unsupported, func(other load.File) bool { return other == f })
			why := skipFinding(finding.Unchecked, "the objects of this file were not compared", broken, withObjects)
			gap := unit.Built{Missing: unit.SomeObjects, Findings: []finding.Finding{why}}
			if !yield(owners[input.NameOf(f.Path)], gap) {
				return
			}
		}
	}
}

// UnlistedImages returns a finding for each skipped file that has objects which may name an image.
func UnlistedImages(input *load.Input, units []*unit.Unit) (findings []finding.Finding) {
	const consequence = "no images are listed for the objects of this file"
	for _, source := range readSkipped(input, input.Unrecognized, units) {
		if imageKey().Match(source.Text) {
			findings = append(findings, reportIfHasObjects(source, finding.Unchecked, consequence)...)
		}
	}
	return findings
}

var imageKey = lazy.Regexp(`(?i)image["']?\s*:`)

// plainUnitsByFile maps the name of each plain file to the unit that deploys it.
func plainUnitsByFile(input *load.Input, units []*unit.Unit) map[string]*unit.Unit {
	owners := map[string]*unit.Unit{}
	for source, u := range unit.Owners(units) {
		if u.IsPlain() && !u.Undeployed {
			owners[input.NameOf(source.Name)] = u
		}
	}
	return owners
}

// readSkipped reads the listed files, which no builder took. It leaves out the ones that a controller builds from.
func readSkipped(input *load.Input, listed []load.File, units []*unit.Unit) iter.Seq2[load.File, *yamltext.Source] {
	return func(yield func(load.File, *yamltext.Source) bool) {
		if len(listed) == 0 {
			return
		}
		isRead := unit.ReadsOf(units)
		for _, f := range listed {
			if isRead[f.Real] {
				continue
			}
			// Its builder has reported a file that cannot be read.
			if source, err := read(input, f); err == nil && !yield(f, source) {
				return
			}
		}
	}
}
