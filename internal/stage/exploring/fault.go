package exploring

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
)

// fault is a finding of a trial, with where it comes from.
type fault struct {
	finding.Finding
	helm.Blame
	trial *trial
	// changes are those of the trial that the chart does not demand anyway. The method explained sets them.
	changes []change
}

// unexplained stands for the failure of a template, until that is known to be reported.
var unexplained = finding.New(finding.HelmRender, "the chart does not render")

// explained adds the changes, a failure's message and the help, which most tries do not need.
// It takes the values that the chart demands.
func (f fault) explained(demanded explore.Variant) fault {
	for _, s := range f.trial.Changes.Settings {
		if !slices.ContainsFunc(demanded.Settings, func(d explore.Setting) bool { return reflect.DeepEqual(d, s) }) {
			f.changes = append(f.changes, change{Setting: s, replaced: f.trial.Replaced(s.Path)})
		}
	}
	if f.trial.Outcome.Failure != nil {
		f.Finding = f.trial.FindingOfFailure()
	}
	if f.isOfExample() && f.Help() == "" {
		f.Finding = f.WithHelp("the value is from the chart's own examples; correct it there, or this line")
	}
	return f
}

// names are those by which the search knows the fault, and it keeps one variant for each.
// A broken reference has a second, so that a variant which only turns its target off cannot hide one that misnames it.
func (f fault) names() []string {
	if f.isOfReference() && !f.explained(explore.Variant{}).isUsersToMend() {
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

// key is the last of the faulty field's path.
func (f fault) key() string { return f.Field()[strings.LastIndexAny(f.Field(), ".]")+1:] }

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

// inOrderOfText is a total order, since the server's checks walk maps and report in no fixed one.
func inOrderOfText(a, b finding.Finding) int {
	return cmp.Or(
		cmp.Compare(a.Location().Span.Line, b.Location().Span.Line),
		cmp.Compare(a.Location().Span.Column, b.Location().Span.Column),
		cmp.Compare(a.Field(), b.Field()),
		cmp.Compare(a.Rule().Name, b.Rule().Name),
		cmp.Compare(a.Message(), b.Message()),
	)
}
