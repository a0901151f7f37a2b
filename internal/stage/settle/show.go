package settle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
)

// settled is the entry as a report shows it.
func (e *entry) settled(secrets *unit.Secrets) finding.Settled {
	span, own, nearby := e.location.Span, e.ownSecrets(secrets), e.secretsNearby(secrets)
	all, addresses := slices.Concat(own, nearby), secret.Masker{}
	f := finding.Settled{
		Rule: e.Rule().Name, Severity: e.severity, Field: own.Mask(e.Field()),
		Message: shortened(all.Mask(e.Message())), Help: all.Mask(e.help()),
		File: e.location.File, Line: span.Line, Column: span.Column, Origin: cmp.Or(e.location.Origin, e.madeFrom),
		Way: addresses.Mask(e.location.Way.String()), Unit: addresses.Mask(e.unitName()),
	}
	if r := e.Subject().Resource; r != nil {
		f.Resource = own.MaskResource(r)
	}
	if e.isExplored() {
		f.Variant = *e.variant
	}
	f.Display = finding.Display{Line: span.Line, Index: e.hostIndex, Fails: e.fails()}
	f.Display.Lack = finding.Lack{Name: own.Mask(e.Lack().Name), Remedy: e.Lack().Remedy}
	if e.public && !e.hasSecretOnLine(secrets, nearby) {
		f.Display.Excerpt = span.Excerpt()
	}
	// The line in the file that piped text was made from is unknown. The excerpt keeps the line in the piped text.
	if e.madeFrom != "" && f.File == files.Stdin {
		f.File, f.Line, f.Column, f.Origin, f.Display.Piped = e.madeFrom, 0, 0, "", true
	}
	return f
}

// longValue finds what a message in the server's style quotes, if it may be over longestValue.
var longValue = lazy.Regexp(`(value|Not found): "(?:[^"\\]|\\.){80,}"`)

const longestValue = 80

// shortened cuts a long value short. That must follow masking, which would not know the start of a secret alone.
func shortened(message string) string {
	if len(message) < longestValue {
		return message
	}
	return longValue().ReplaceAllStringFunc(message, func(match string) string {
		label, quoted, _ := strings.Cut(match, ": ")
		value, _ := strconv.Unquote(quoted) // text that is not in Go's quotes stays whole
		if characters := []rune(value); len(characters) > longestValue {
			return fmt.Sprintf("%s: %q...", label, string(characters[:longestValue]))
		}
		return match
	})
}

// ownSecrets has the values that may stand in any part of the entry's object, even in its name or its keys.
func (e *entry) ownSecrets(secrets *unit.Secrets) secret.Masker {
	own := secret.Masker{secret.NewSet(e.secretWords)}
	if e.isBuilt {
		own = append(own, secrets.CopiesIn(e.unit)...)
	}
	return own
}

// secretsNearby has the secret values that the entry's object may hold, although it is no Secret.
func (e *entry) secretsNearby(secrets *unit.Secrets) secret.Masker {
	passwords := &secret.Set{}
	passwords.AddWords(e.passwords...)
	sets := secret.Masker{passwords}
	if r := e.Subject().Resource; r != nil {
		sets = append(sets, secrets.GivenBy(unit.ObjectName{Kind: r.Kind, Name: r.Name}))
	}
	if e.unit != nil {
		sets = append(sets, secrets.PasswordsOf(e.unit), secrets.InheritedBy(e.unit))
	}
	return sets
}

// hasSecretOnLine also looks for the values of the object that the line was typed in, such as a HelmRelease.
func (e *entry) hasSecretOnLine(secrets *unit.Secrets, nearby secret.Masker) bool {
	sets := slices.Concat(nearby, secret.Masker{secrets.GivenBy(e.typedIn)})
	if e.unit != nil && e.location.Secrecy == finding.AsTextShows {
		sets = append(sets, secrets.GivenTo(e.unit))
	}
	return sets.HidesPartOf(e.location.Span)
}

// help points out a non-breaking space, which no one can see, where there is no better advice.
func (e *entry) help() string {
	// The line of the first key is one of the built text, which its author does not see.
	if e.Rule().Name == finding.DuplicateKey.Name && e.location.Span.Line != e.Location().Span.Line {
		return "the built object sets it earlier in the same mapping"
	}
	if e.Help() != "" || e.Rule() == finding.Syntax || e.Rule().Severity != finding.Error || e.location.Span.Document == nil {
		return e.Help()
	}
	if strings.Contains(e.location.Span.Excerpt().Text, "\u00a0") {
		return "this line holds a non-breaking space (U+00A0), which YAML takes for text; retype its spaces"
	}
	return ""
}
