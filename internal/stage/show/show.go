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

// Stream is some units as they are shown.
type Stream struct {
	Text []byte
	// Counts has the objects that are deployed, with the Secrets, and the shown values that stand for others.
	Counts stage.Counts
	// Outcomes say what is wrong with the text of documents.
	Outcomes []stage.Outcome
}

func (s *Stream) add(parts ...Stream) {
	for _, part := range parts {
		s.Text = append(s.Text, part.Text...)
		s.Counts.Add(part.Counts)
		s.Outcomes = append(s.Outcomes, part.Outcomes...)
	}
}

// comment takes a text that starts with #, and keeps it to one line.
func (s *Stream) comment(text string) {
	s.Text = append(s.Text, nonCharacters.Replace(visible.Text(text))+"\n"...)
}

// nonCharacters are no controls, and YAML refuses them all the same.
var nonCharacters = strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`)

// Name is a unit's name as it is shown and chosen. The address of its cluster may hold a password.
func Name(u *unit.Unit) string { return visible.Text(secret.Masker{}.Mask(u.Name)) }

// Input is what there is to show.
type Input struct {
	// Units are finished. Unchosen are the run's others, which only tell what is secret.
	Units, Unchosen []*unit.Unit
	Catalog         *openapi.Catalog
}

// Write fails only if the context ends.
func Write(ctx context.Context, in Input) (all Stream, _ error) {
	secrets := unit.SecretsOf(slices.Concat(in.Units, in.Unchosen))
	all.add(parallel.Map(in.Units, func(u *unit.Unit) Stream { return newWriter(u, secrets, in.Catalog).write(ctx) })...)
	return all, ctx.Err()
}

func (w writer) write(ctx context.Context) (s Stream) {
	s.comment(placeholder.UnitHeading + Name(w.unit))
	switch w.unit.Missing {
	case unit.TheBuild:
		s.comment("# It was not built.")
		return s // its objects are only what the build would have started from
	case unit.SomeObjects:
		s.comment("# It was not built in full.")
	}
	if w.unit.Placeholders {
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
		s.Outcomes = []stage.Outcome{{Unit: w.unit, Findings: w.unit.Excused(document.Findings), CutShort: unreadable}}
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
	if w.unit.Placeholders {
		forms |= placeholder.Variable
	}
	return yamlnode.CountPlaceholders(o.Node, forms)
}

// templateOf is the chart's file that has written a document, or "".
func templateOf(document *yamltext.Document) string {
	if filepath.Base(document.Source.Name) != charts.MetadataName {
		return ""
	}
	return host.OriginOf(document.Body(), nil).File
}
