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

// settled returns the entry as a report shows it, with its secrets masked.
func (e *entry) settled(secrets *unit.Secrets) finding.Settled {
	span := e.location.Span
	own := e.ownSecrets(secrets)
	nearby := e.secretsNearby(secrets)
	all := slices.Concat(own, nearby)
	addresses := secret.Masker{} // an empty Masker still hides the passwords in URLs
	f := finding.Settled{
		Rule:     e.Rule().Name,
		Severity: e.severity,
		Field:    own.Mask(e.Field()),
		Message:  shortened(all.Mask(e.Message())),
		Help:     all.Mask(e.help()),
		File:     e.location.File,
		Line:     span.Line,
		Column:   span.Column,
		Origin:   cmp.Or(e.location.Origin, e.madeFrom),
		Way:      addresses.Mask(e.location.Way.String()),
		Unit:     addresses.Mask(e.unitName()),
	}
	if r := e.Subject().Resource; r != nil {
		f.Resource = own.MaskResource(r)
	}
	if e.isExplored() {
		f.Variant = *e.variant
	}
	f.Display = finding.Display{Line: span.Line, Index: e.hostIndex, Fails: e.fails()}
	f.Display.MissingInput = e.MissingInput()
	f.Display.MissingInput.Name = own.Mask(e.MissingInput().Name)
	if e.public && !e.hasSecretOnLine(secrets, nearby) {
		f.Display.Excerpt = span.Excerpt()
	}
	// For piped text, the line in the original file is unknown. The excerpt keeps the line in the piped text.
	if e.madeFrom != "" && f.File == files.Stdin {
		f.File = e.madeFrom
		f.Line, f.Column = 0, 0
		f.Origin = ""
		f.Display.Piped = true
	}
	return f
}

// longValue matches a quoted value in a message of the API server's style, if it may be longer than maxValueLength.
var longValue = lazy.Regexp(`(value|Not found): "(?:[^"\\]|\\.){80,}"`)

const maxValueLength = 80

// shortened cuts long values short. It must come after masking, which would not recognise the start of a secret.
func shortened(message string) string {
	if len(message) < maxValueLength {
		return message
	}
	return longValue().ReplaceAllStringFunc(message, func(match string) string {
		label, quoted, _ := strings.Cut(match, ": ")
		value, _ := strconv.Unquote(quoted) // text that is not in Go's quotes stays whole
		if characters := []rune(value); len(characters) > maxValueLength {
			return fmt.Sprintf("%s: %q...", label, string(characters[:maxValueLength]))
		}
		return match
	})
}

// ownSecrets masks the values that may appear in any part of the entry's object, even in its name or its keys.
func (e *entry) ownSecrets(secrets *unit.Secrets) secret.Masker {
	own := secret.Masker{secret.NewSet(e.secretWords)}
	if e.isBuilt {
		own = append(own, secrets.CopiesIn(e.unit)...)
	}
	return own
}

// secretsNearby masks the secret values that the entry's object may hold, although it is not a Secret.
func (e *entry) secretsNearby(secrets *unit.Secrets) secret.Masker {
	passwords := &secret.Set{}
	passwords.AddWords(e.passwords...)
	sets := secret.Masker{passwords}
	if r := e.Subject().Resource; r != nil {
		sets = append(sets, secrets.ProvidedBy(unit.ObjectName{Kind: r.Kind, Name: r.Name}))
	}
	if e.unit != nil {
		sets = append(sets, secrets.PasswordsOf(e.unit), secrets.InheritedBy(e.unit))
	}
	return sets
}

// hasSecretOnLine reports whether the entry's line holds a secret value. That includes the values of the object
// that the line was written in, such as a HelmRelease.
func (e *entry) hasSecretOnLine(secrets *unit.Secrets, nearby secret.Masker) bool {
	sets := slices.Concat(nearby, secret.Masker{secrets.ProvidedBy(e.writtenIn)})
	if e.unit != nil && e.location.Secrecy == finding.DecidedByText {
		sets = append(sets, secrets.ProvidedTo(e.unit))
	}
	return sets.HidesPartOf(e.location.Span)
}

// help returns the finding's advice. An error without any gets a hint if its line has an invisible non-breaking space.
func (e *entry) help() string {
	// The usual help names the line of the first key in the built text, which the author does not see.
	if e.Rule().Name == finding.DuplicateKey.Name && e.location.Span.Line != e.Location().Span.Line {
		return "the built object sets it earlier in the same mapping"
	}
	mayBeFromSpace := e.Rule() != finding.Syntax && e.Rule().Severity == finding.Error
	if e.Help() != "" || !mayBeFromSpace || e.location.Span.Document == nil {
		return e.Help()
	}
	if strings.Contains(e.location.Span.Excerpt().Text, "\u00a0") {
		return "this line holds a non-breaking space (U+00A0), which YAML takes for text; retype its spaces"
	}
	return ""
}
