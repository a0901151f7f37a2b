// Package report writes a lint.Report for people and for CI systems.
// Each format escapes users' text, so that it cannot act as markup or as a command.
package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/base/visible"
	"github.com/slipway-krm/slipway/lint"
)

// Options say how to write a report.
type Options struct {
	// Format is "text", which is the default, "json", "sarif", "junit", "github", "markdown" or "short".
	Format string
	// Color styles text for a terminal.
	Color bool
	// OnlyChanges leaves the unchanged objects out of a plan. Its summary still counts them.
	OnlyChanges bool
	// NoSummary leaves the last line out of text, for a command that has judged no object.
	NoSummary bool
	// RunFile is the file on which SARIF puts the findings about the whole run, since each result needs a location.
	// The default is .slipway.yaml.
	RunFile string
}

// Validate refuses an unknown format.
func (o Options) Validate() error {
	return suggest.OneOf("output", o.Format, "text", "json", "sarif", "junit", "github", "markdown", "short")
}

// Write writes the report.
func Write(w io.Writer, report *lint.Report, options Options) error {
	if err := options.Validate(); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	p := printer{out, options.Color}
	switch options.Format {
	case "json":
		return writeJSON(w, report)
	case "sarif":
		return writeJSON(w, toSARIF(report, cmp.Or(options.RunFile, ".slipway.yaml")))
	case "junit":
		return writeJUnit(w, report)
	case "github":
		p.github(report)
	case "markdown":
		p.markdown("**"+summaryOf(report.Summary, codeSpan)+"**", findingItems(report.Findings, ""))
	case "short":
		p.shortReport(report.Findings, report.Summary)
	default:
		p.findings(report.Findings)
		if !options.NoSummary {
			p.summary(report.Summary)
		}
	}
	return out.Flush()
}

func writeJSON[T any](w io.Writer, value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, visible.JSON(text.String()))
	return err
}

// describe returns a finding as one paragraph, for formats that have no fields for its parts.
func describe(f *lint.Finding) string {
	return strings.Join(append([]string{f.Message}, notesOf(f)...), "\n")
}
