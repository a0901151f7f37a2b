// Package fix turns the fixes that rules offer into edits of the user's files. It keeps
// only those after which linting again shows their finding gone and no new one,
// and the objects of the whole checkout differ in the corrected fields alone.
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

// Workspace is the user's files, and the earlier stages over them.
type Workspace interface {
	// Identify gives one name for a file, however a finding spells it.
	Identify(file string) string
	// Editable gives the bytes of a file, unless it is not the user's to edit.
	Editable(file string) (data []byte, ok bool)
	// Build gives the units as though some files had been changed.
	Build(changed []rewrite.File) ([]*unit.Unit, error)
	// Lint runs the earlier stages as though some files had been changed.
	Lint(changed []rewrite.File) (Run, error)
	// BuildCheckout builds the checkouts that the edited files lie in, as though some had been changed. Unless whole
	// is set, it may leave a unit empty that reads none of them. It gives no units where Lint builds all there are.
	BuildCheckout(edited []string, whole bool, changed []rewrite.File) ([]*unit.Unit, error)
}

// Result is the fixes that hold.
type Result struct {
	// Fixes are by the index of their finding in the first run.
	Fixes map[int]*finding.SettledFix
	Files []rewrite.File
	// Remaining is the run with all of them made.
	Remaining Run
	// Untried says why there are no fixes, if the checkout could not be built to try them.
	Untried error
}

// Try finds the fixes that hold for a run's findings. It writes nothing.
func Try(first Run, workspace Workspace) Result {
	result := Result{Remaining: first}
	if !first.OffersFixes() {
		return result
	}
	occurrences := first.Occurrences()
	offers := offersIn(occurrences, workspace)
	held, remaining, err := newTrial(workspace, first.Units, occurrences, offers).run(offers)
	if err != nil {
		const message = "nothing was fixed, since the rest of the checkout may read the same files and cannot be built: %w"
		result.Untried = fmt.Errorf(message, err)
	}
	if len(held) == 0 {
		return result
	}
	result = Result{Fixes: map[int]*finding.SettledFix{}, Remaining: remaining}
	secrets := unit.SecretsOf(first.Units)
	for _, file := range byFile(held) {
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

// name is the workspace's.
func (f fileOffers) name() string { return f.offers[0].file }

// splicesOf has those of the nested offers too, in the order of the text.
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

// masking passes on what the units and their source maps know of the file's secrets, which its own text may not show.
func (f fileOffers) masking(secrets *unit.Secrets) rewrite.Masking {
	masking := rewrite.Masking{Values: secrets.All}
	for _, o := range f.offers {
		for _, each := range o.withNested() {
			masking.Public = append(masking.Public, each.publicLines...)
			for _, occurrence := range each.occurrences {
				if isBuilt(occurrence) && !occurrence.Public {
					masking.Secret = append(masking.Secret, each.splices[0].From)
				}
				// Any other line of a chart's values may end in a Secret.
				masking.NoContext = masking.NoContext || len(occurrence.Location.Templates) > 0
			}
		}
	}
	return masking
}

// listPublicLines has the excerpts around the edit that a source map knows to hold no secret.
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
