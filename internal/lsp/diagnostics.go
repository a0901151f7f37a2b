package lsp

import (
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/visible"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// diagnostic is a finding in the protocol's form, with its file.
type diagnostic struct {
	file uri.URI
	protocol.Diagnostic
}

func diagnosticsOf(findings []finding.Settled, l *locator) []diagnostic {
	diagnostics := make([]diagnostic, len(findings))
	for i, f := range findings {
		start := yamlnode.Position{Line: f.Line, Column: f.Column}
		at := l.locate(finding.FileRange{File: f.File, Range: finding.Range{Start: start, End: f.Display.End}})
		diagnostics[i] = diagnostic{at.URI, protocol.Diagnostic{
			Range:              at.Range,
			Severity:           severityOf(f),
			Code:               protocol.String(f.Rule),
			Source:             protocol.NewOptional("slipway"),
			Message:            protocol.String(messageOf(f)),
			RelatedInformation: linksOf(f, l),
		}}
	}
	return diagnostics
}

// configDiagnostics converts the errors in the configuration. It marks whole lines, since it has no text
// with which to convert columns.
func configDiagnostics(err error, folder string) (diagnostics []diagnostic) {
	for _, fault := range fn.ConfigErrors(err) {
		path := fault.File
		line := uint32(max(fault.Start.Line, 1))
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		diagnostics = append(diagnostics, diagnostic{uri.File(path), protocol.Diagnostic{
			Range:    protocol.Range{Start: protocol.Position{Line: line - 1}, End: protocol.Position{Line: line}},
			Severity: protocol.DiagnosticSeverityError,
			Source:   protocol.NewOptional("slipway"),
			Message:  protocol.String(printable(fault.Message)),
		}})
	}
	return diagnostics
}

// severityOf makes an unchecked finding a hint, unless the user has made it an error.
func severityOf(f finding.Settled) protocol.DiagnosticSeverity {
	switch {
	case f.Severity == finding.Error:
		return protocol.DiagnosticSeverityError
	case finding.IsUnchecked(f.Rule):
		return protocol.DiagnosticSeverityHint
	}
	return protocol.DiagnosticSeverityWarning
}

// messageOf names the object only if it was built. Any other object is right there in the file.
func messageOf(f finding.Settled) string {
	notes := []string{f.Help, f.FoundWith}
	if f.Resource != nil && len(f.Display.Way) > 0 {
		notes = append(notes, "in "+f.Resource.String())
	}
	lines := []string{visible.Text(f.Message)}
	for _, note := range notes {
		if note != "" {
			lines = append(lines, visible.Text(note))
		}
	}
	return strings.Join(lines, "\n")
}

func linksOf(f finding.Settled, l *locator) (links []protocol.DiagnosticRelatedInformation) {
	if first := f.Display.First; first != nil {
		links = append(links, protocol.DiagnosticRelatedInformation{
			Location: l.locate(*first),
			Message:  "the first is here",
		})
	}
	for _, note := range f.Display.Way {
		links = append(links, protocol.DiagnosticRelatedInformation{
			Location: l.locate(note.FileRange),
			Message:  visible.Text(note.Note),
		})
	}
	return links
}
