// Package fix turns the fixes that rules offer into edits of the user's files. It keeps only the
// safe ones. A fix is safe if linting again shows its finding gone and no new finding, and if the
// objects of the whole checkout change in the corrected fields alone.
package fix

import (
	"fmt"
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Run is the outcome of linting once.
type Run struct {
	settle.Result
	Units []*unit.Unit
}

// Workspace gives access to the user's files, and runs the earlier stages on them.
type Workspace interface {
	// Identify returns the canonical name of a file, however a finding spells it.
	Identify(file string) string
	// Editable returns the bytes of a file, unless it is not the user's to edit.
	Editable(file string) (data []byte, ok bool)
	// Build returns the units as though some files had been changed.
	Build(changed []rewrite.File) ([]*unit.Unit, error)
	// Lint runs the earlier stages as though some files had been changed.
	Lint(changed []rewrite.File) (Run, error)
	// BuildCheckout builds the checkouts that contain the edited files, as though some files had been changed.
	// Unless whole is set, it may leave a unit empty if the unit reads none of the edited files.
	// It returns no units if Lint already builds all there are.
	BuildCheckout(edited []string, whole bool, changed []rewrite.File) ([]*unit.Unit, error)
}

// Result holds the safe fixes.
type Result struct {
	// Fixes are keyed by the index of their finding in the first run.
	Fixes map[int]*finding.SettledFix
	Files []rewrite.File
	// Remaining is the run with all the fixes applied.
	Remaining Run
	// Untried says why there are no fixes, if the checkout could not be built to try them.
	Untried error
}

const untriedMessage = "nothing was fixed, " +
	"since the rest of the checkout may read the same files and cannot be built: %w"

// Try finds the safe fixes for a run's findings. It writes nothing.
func Try(first Run, workspace Workspace) Result {
	result := Result{Remaining: first}
	if !first.OffersFixes() {
		return result
	}
	occurrences := first.Occurrences()
	offers := offersIn(occurrences, workspace)
	safe, remaining, err := newTrial(workspace, first.Units, occurrences, offers).run(offers)
	if err != nil {
		result.Untried = fmt.Errorf(untriedMessage, err)
	}
	if len(safe) == 0 {
		return result
	}
	result = Result{Fixes: map[int]*finding.SettledFix{}, Remaining: remaining}
	secrets := unit.NewSecrets(first.Units)
	for _, file := range byFile(safe) {
		result.Files = append(result.Files, file.changed().Masking(file.masking(secrets)))
		spans := file.source.Spans()
		for _, o := range file.offers {
			for _, occurrence := range o.occurrences {
				if occurrence.Reported >= 0 {
					result.Fixes[occurrence.Reported] = o.settled(spans)
				}
			}
		}
	}
	return result
}

// fileOffers is the offers for one file, in the order of its text.
type fileOffers struct {
	source *yamltext.Source
	offers []*offer
}

func byFile(offers []*offer) (files []fileOffers) {
	within := map[string][]*offer{}
	for _, o := range offers {
		within[o.file] = append(within[o.file], o)
	}
	for _, name := range slices.Sorted(maps.Keys(within)) {
		slices.SortFunc(within[name], func(a, b *offer) int { return a.splices[0].From - b.splices[0].From })
		files = append(files, fileOffers{within[name][0].source, within[name]})
	}
	return files
}

// name returns the file's canonical name, as Workspace.Identify gives it.
func (f fileOffers) name() string { return f.offers[0].file }

// splicesOf returns the splices of the offers and their nested offers, in the order of the text.
func splicesOf(offers ...*offer) (splices []yamltext.Splice) {
	for _, o := range offers {
		for _, each := range o.withNested() {
			splices = append(splices, each.splices...)
		}
	}
	slices.SortFunc(splices, func(a, b yamltext.Splice) int { return a.From - b.From })
	return splices
}

func (f fileOffers) changed() rewrite.File {
	return rewrite.Changed([]*yamltext.Source{f.source}, f.source.Spliced(splicesOf(f.offers...)))[0]
}

// masking returns what the units and their source maps know about the file's secrets, which its text may not show.
func (f fileOffers) masking(secrets *unit.Secrets) rewrite.Masking {
	masking := rewrite.Masking{Values: secrets.All}
	for _, o := range f.offers {
		for _, each := range o.withNested() {
			masking.Public = append(masking.Public, each.publicLines...)
			for _, occurrence := range each.occurrences {
				if isBuilt(occurrence) && !occurrence.Public {
					masking.Secret = append(masking.Secret, each.splices[0].From)
				}
				// Any other line of a chart's values may end up in a Secret.
				masking.NoContext = masking.NoContext || len(occurrence.Location.Templates) > 0
			}
		}
	}
	return masking
}

// listPublicLines returns the byte ranges of the excerpts around the edit that a source map knows to hold no secret.
func (o *offer) listPublicLines() (lines [][2]int) {
	for _, occurrence := range o.occurrences {
		span := occurrence.Location.Span
		start := span.Document.Offset()
		from, to := span.ExcerptRange()
		if isBuilt(occurrence) && occurrence.Public && o.splices[0].From < start+to {
			lines = append(lines, [2]int{start + from, start + to})
		}
	}
	return lines
}

func isBuilt(o settle.Occurrence) bool {
	document := o.Finding.Location().Span.Document
	return o.Unit != nil && document != nil && o.Unit.IsBuilt(document.Source)
}
