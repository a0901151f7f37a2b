package settle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/stage"
)

// settled is the entry as a report shows it.
func (e *entry) settled(policy stage.Policy, secrets *unit.Secrets) finding.Settled {
	span, nearby := e.place.Span, e.secretsNearby(secrets)
	f := finding.Settled{
		Rule: e.Rule().Name, Severity: e.severity, Field: e.masked(e.Field()),
		Message: nearby.Mask(e.masked(e.Message())), Help: nearby.Mask(e.masked(e.help())),
		File: e.place.File, Line: span.Line, Column: span.Column, Origin: cmp.Or(e.place.Origin, e.madeFrom), Way: strings.Join(e.place.Way, "\n"),
		Unit: e.unitName(),
	}
	if r := e.Subject().Resource; r != nil {
		f.Resource = secret.MaskResource(r, e.secretWords)
	}
	display := finding.Display{Line: span.Line, Index: e.hostIndex, Fails: e.fails(policy)}
	display.Lack = finding.Lack{Name: e.masked(e.Lack().Name), Cure: e.Lack().Cure}
	if e.public && !e.hasSecretOnLine(secrets, nearby) {
		display.Excerpt = span.Excerpt()
	}
	// The line in the file that piped text was made from is unknown. The excerpt keeps the line in the piped text.
	if e.madeFrom != "" && f.File == files.Stdin {
		f.File, f.Line, f.Column, f.Origin, display.Piped = e.madeFrom, 0, 0, "", true
	}
	return finding.Displayed(f, display)
}

// secretsNearby has the secret values that the entry's object may hold, although it is no Secret.
func (e *entry) secretsNearby(secrets *unit.Secrets) (sets secret.Sets) {
	if r := e.Subject().Resource; r != nil {
		sets = append(sets, secrets.GivenBy(unit.ObjectName{Kind: r.Kind, Name: r.Name}))
	}
	if e.unit != nil {
		sets = append(sets, secrets.PasswordsOf(e.unit))
	}
	return sets
}

// hasSecretOnLine also looks for the values of the object that the line was typed in, such as a HelmRelease.
func (e *entry) hasSecretOnLine(secrets *unit.Secrets, nearby secret.Sets) bool {
	sets := slices.Concat(nearby, secret.Sets{secrets.GivenBy(e.typedIn)})
	if e.unit != nil && e.place.Secrecy == finding.AsTextShows {
		sets = append(sets, secrets.GivenTo(e.unit))
	}
	line := e.place.Span.Excerpt().Text
	return sets.Mask(line) != line
}

// help points out a non-breaking space, which no one can see, where there is no better advice.
func (e *entry) help() string {
	// The line of the first key is one of the built text, which its author does not see.
	if e.Rule() == finding.DuplicateKey && e.place.Span.Line != e.Site().Span.Line {
		return "the built object sets it earlier in the same mapping"
	}
	if e.Help() != "" || e.Rule() == finding.Syntax || e.Rule().Severity != finding.Error || e.place.Span.Document == nil {
		return e.Help()
	}
	if strings.Contains(e.place.Span.Excerpt().Text, "\u00a0") {
		return "this line holds a non-breaking space (U+00A0), which YAML takes for text; retype its spaces"
	}
	return ""
}

func (e *entry) masked(text string) string { return secret.MaskIn(text, e.secretWords) }
