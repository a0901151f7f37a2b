package plain

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/shell"
	"github.com/slipway-krm/slipway/internal/build/helmfile"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Unchecked returns a finding for each release of a helmfile,
// and for each file that may be either a template or a broken manifest.
func Unchecked(input *load.Input, units []*unit.Unit) (findings []finding.Finding) {
	for _, source := range readSkipped(input, input.Unsupported, units) {
		for _, release := range helmfile.Releases(source) {
			location := finding.LocationOf(release)
			f := finding.New(finding.Unchecked, "what this entry of a helmfile deploys was not checked")
			f = f.WithHelp("to check it: " + helmfileCommand(source) + " | slipway lint")
			findings = append(findings, f.WithMissingInput(location.String(), finding.RunHelmfile).In(location))
		}
		if at, found := unclearAction(source); found {
			const message = "the objects of this file were not checked: it is a template, or a value lacks its quotes"
			const help = "put the value in quotes; or pipe what the template gives into slipway lint, and --exclude it"
			f := finding.New(finding.Unchecked, message).WithHelp(help).In(finding.LocationOf(at))
			findings = append(findings, f.WithMissingInput(source.Name, finding.RunTemplates))
		}
	}
	return findings
}

// unclearAction finds a {{ }} that may be either a template's action or a value that lacks its quotes.
func unclearAction(source *yamltext.Source) (at yamltext.Span, found bool) {
	if isHelmfile(source) {
		return at, false
	}
	for _, document := range source.Documents() {
		if tree := document.Parse(); templated.SignOf(tree) == templated.Unclear {
			return tree.Flaws[0].Span, true
		}
	}
	return at, false
}

func isHelmfile(source *yamltext.Source) bool { return len(helmfile.Releases(source)) > 0 }

func helmfileCommand(source *yamltext.Source) string {
	return "helmfile --file " + shell.Quote(source.Name) + " template"
}

// releasesLeftOut returns the error for a helmfile among the files whose objects are to be printed.
func releasesLeftOut(source *yamltext.Source) finding.Finding {
	f := finding.New(finding.LeftOut, "the output would lack the releases of this helmfile")
	f = f.WithHelp("to render them: " + helmfileCommand(source) + " | slipway render; or leave it out with --exclude")
	return f.In(finding.LocationOf(helmfile.Releases(source)[0]))
}

// Unedited returns a finding for each template or helmfile that an edit of files leaves unchanged.
// If only images are edited, a template that names none does not count.
func Unedited(input *load.Input, onlyImages bool) (findings []finding.Finding) {
	for _, source := range readSkipped(input, slices.Concat(input.Unrecognized, input.Unsupported), nil) {
		if releases := helmfile.Releases(source); len(releases) > 0 {
			f := finding.New(finding.UnmatchedSetting, "the releases of this helmfile stay as they are")
			f = f.WithHelp("change their values, or leave it out with --exclude")
			findings = append(findings, f.In(finding.LocationOf(releases[0])))
		} else if !onlyImages || imageKey().Match(source.Text) {
			const consequence = "the objects of this file stay as they are"
			findings = append(findings, reportIfHasObjects(source, finding.UnmatchedSetting, consequence)...)
		}
	}
	return findings
}
