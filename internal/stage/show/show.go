// Package show writes units as one YAML stream, for reading and for other checkers.
//
// Each object is written anew from its tree, as Kubernetes reads it. So the stream has no anchor, no List,
// and none of the files' comments, which may hold old passwords.
package show

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/base/visible"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// Stream is the YAML text of some units, with what was learnt while writing it.
type Stream struct {
	Text []byte
	// Counts counts the deployed objects, including Secrets, and the placeholders and encrypted values in Text.
	Counts stage.Counts
	// Outcomes report the faults in the documents' text.
	Outcomes []stage.Outcome
}

func (s *Stream) add(parts ...Stream) {
	for _, part := range parts {
		s.Text = append(s.Text, part.Text...)
		s.Counts.Add(part.Counts)
		s.Outcomes = append(s.Outcomes, part.Outcomes...)
	}
}

// comment appends a text that starts with #, escaped so that it stays on one line.
func (s *Stream) comment(text string) {
	s.Text = append(s.Text, nonCharacters.Replace(visible.Text(text))+"\n"...)
}

// nonCharacters escapes two code points that YAML refuses, although they are not control characters.
var nonCharacters = strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`)

// displayName returns the name by which a unit is shown and chosen.
// It is masked, since the address of the unit's cluster may hold a password.
func displayName(u *unit.Unit) string { return visible.Text(secret.Masker{}.Mask(u.Name)) }

// Input is the input of Write.
type Input struct {
	// Units must be finished. Unchosen are the run's other units, which only help to tell which values are secret.
	Units, Unchosen []*unit.Unit
	Catalog         *openapi.Catalog
}

// Write returns the units as one stream. It fails only if the context ends.
func Write(ctx context.Context, in Input) (all Stream, _ error) {
	secrets := unit.NewSecrets(slices.Concat(in.Units, in.Unchosen))
	writeUnit := func(u *unit.Unit) Stream { return newWriter(u, secrets, in.Catalog).write(ctx) }
	all.add(parallel.Map(in.Units, writeUnit)...)
	return all, ctx.Err()
}

func (w writer) write(ctx context.Context) (s Stream) {
	s.comment(placeholder.UnitHeading + displayName(w.unit))
	switch w.unit.Missing {
	case unit.TheBuild:
		s.comment("# It was not built.")
		return s // its objects are only what the build would have started from
	case unit.SomeObjects:
		s.comment("# It was not built in full.")
	}
	if w.unit.HasPlaceholders {
		s.comment("# Some of its variables or values are not at hand or are secret, and have placeholders.")
	}
	documents := w.unit.Documents()
	parts := make([]Stream, len(documents.Documents))
	parallel.Each(len(parts), func(i int) {
		if ctx.Err() == nil {
			parts[i] = w.document(documents.Parse(i))
		}
	})
	s.add(parts...)
	return s
}

func (w writer) document(document *manifest.Parsed) (s Stream) {
	if len(document.Findings) > 0 {
		unreadable := len(document.Unreadable()) > 0
		findings := w.unit.Downgrade(document.Findings)
		s.Outcomes = []stage.Outcome{{Unit: w.unit, Findings: findings, CutShort: unreadable}}
		if unreadable {
			s.comment("# What could not be read as an object is not shown.")
		}
	}
	for _, o := range document.Objects {
		if !w.unit.Sends(o) {
			continue
		}
		s.Counts.Objects++
		switch {
		case secret.Is(o.Node) || o.Is("", "Secret"): // an item of a SecretList need not say its kind
			s.comment("# " + w.nameOf(o) + " is not shown.")
		case secret.MayHaveSwallowedSecret(document.Tree):
			s.comment("# " + w.nameOf(o) + " is not shown, since its duplicate keys may be those of a Secret.")
		default:
			s.Text = append(s.Text, "---\n"...)
			if template := templateOf(document.Document); template != "" {
				s.comment("# Source: " + template)
			}
			s.Counts.UnjudgedValues += w.countPlaceholders(o)
			s.Text = append(s.Text, yamltext.Format(w.shown(o))...)
		}
	}
	return s
}

// countPlaceholders counts the values that a controller would fill in or decrypt.
func (w writer) countPlaceholders(o *manifest.Object) int {
	forms := placeholder.Encrypted
	if w.unit.HasPlaceholders {
		forms |= placeholder.Variable
	}
	return yamlnode.CountPlaceholders(o.Node, forms)
}

// templateOf returns the name of the chart's template that wrote a document, or "".
func templateOf(document *yamltext.Document) string {
	if filepath.Base(document.Source.Name) != charts.MetadataName {
		return ""
	}
	return host.OriginOf(document.Body(), nil).File
}
