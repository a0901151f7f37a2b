package exploring

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// fault is a finding of a trial, with the template and the value that it comes from.
type fault struct {
	finding.Finding
	helm.Blame
	trial *trial
	// changes are the trial's settings, except those that the chart requires anyway. The method explained sets them.
	changes []change
}

// renderFailure is a stub for a template's failure. The real message is worked out only if the failure is reported.
var renderFailure = finding.New(finding.HelmRender, "the chart does not render")

// explained adds the changes, a failure's message and the help, which most trials do not need.
// required holds the values without which the chart does not render at all.
func (f fault) explained(required explore.Variant) fault {
	for _, s := range f.trial.Changes.Settings {
		if !slices.ContainsFunc(required.Settings, func(r explore.Setting) bool { return reflect.DeepEqual(r, s) }) {
			f.changes = append(f.changes, change{Setting: s, replaced: f.trial.Replaced(s.Path)})
		}
	}
	if f.trial.Outcome.Failure != nil {
		f.Finding = f.trial.FindingOfFailure()
	}
	if f.copiesExample() && f.Help() == "" {
		f.Finding = f.WithHelp("the value is from the chart's own examples; correct it there, or this line")
	}
	return f
}

// names returns the names by which the search knows the fault. The search keeps one variant for each name. A broken
// reference gets a second name, so that a variant which only turns its target off cannot hide one that misnames it.
func (f fault) names() []string {
	if f.isBrokenReference() && !f.explained(explore.Variant{}).isUserError() {
		return []string{f.name(), f.name() + " with its target on"}
	}
	return []string{f.name()}
}

// name is the same under every variant that shows the fault.
func (f fault) name() string {
	if f.IsCopied {
		return fmt.Sprint(f.Rule().Name, " ", f.Line, " ", f.key())
	}
	return fmt.Sprint(f.Rule().Name, " ", f.Line)
}

// key returns the last element of the faulty field's path.
func (f fault) key() string { return stage.FieldKey(f.Finding) }

func (f fault) toSettle() stage.Explored {
	return stage.Explored{Finding: f.Finding, Unit: f.trial.Unit, Variant: f.trial.Describe()}
}

// wording identifies a finding by what it says, which is much less work than finding its line.
type wording struct {
	rule           *finding.Rule
	object         finding.Resource
	field, message string
}

func wordingOf(f finding.Finding) wording {
	w := wording{rule: f.Rule(), field: f.Field(), message: f.Message()}
	if object := f.Subject().Resource; object != nil {
		w.object = *object
	} else if span := f.Location().Span; span.Document != nil {
		w.field = span.Excerpt().Text
	}
	return w
}

// inOrderOfText is a total order, since the server's checks walk maps and so report in no fixed order.
func inOrderOfText(a, b finding.Finding) int {
	return cmp.Or(
		cmp.Compare(a.Location().Span.Line, b.Location().Span.Line),
		cmp.Compare(a.Location().Span.Column, b.Location().Span.Column),
		cmp.Compare(a.Field(), b.Field()),
		cmp.Compare(a.Rule().Name, b.Rule().Name),
		cmp.Compare(a.Message(), b.Message()),
	)
}
