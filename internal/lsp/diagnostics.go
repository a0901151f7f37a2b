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

// diagnostic is a finding as the protocol has it.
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

// configDiagnostics marks whole lines, which takes no text to convert.
func configDiagnostics(err error, folder string) (diagnostics []diagnostic) {
	for _, fault := range fn.ConfigErrors(err) {
		path, line := fault.File, uint32(max(fault.Start.Line, 1))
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

// severityOf leaves what is unchecked an error if the user has made it one.
func severityOf(f finding.Settled) protocol.DiagnosticSeverity {
	switch {
	case f.Severity == finding.Error:
		return protocol.DiagnosticSeverityError
	case finding.IsUnchecked(f.Rule):
		return protocol.DiagnosticSeverityHint
	}
	return protocol.DiagnosticSeverityWarning
}

// messageOf names the object only if it is built, since the reader has any other in view.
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
		links = append(links, protocol.DiagnosticRelatedInformation{Location: l.locate(*first), Message: "the first is here"})
	}
	for _, step := range f.Display.Way {
		links = append(links, protocol.DiagnosticRelatedInformation{
			Location: l.locate(step.FileRange),
			Message:  visible.Text(step.Note),
		})
	}
	return links
}
