package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/slipway-krm/slipway/internal/base/visible"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint"
)

// The terminal's styles.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "1;33"
	blue   = "34"
)

type printer struct {
	io.StringWriter
	color bool
}

// line writes a line that no CI system takes for a command.
func (p printer) line(parts ...string) { p.rawLine(visible.Line(strings.Join(parts, ""))) }

// rawLine ignores errors, which a bufio.Writer keeps for Flush.
func (p printer) rawLine(parts ...string) { _, _ = p.WriteString(strings.Join(parts, "") + "\n") }

func (p printer) styled(style, text string) string {
	if !p.color || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p printer) findings(findings []lint.Finding) {
	findings = fold(findings)
	for i := range findings {
		p.finding(&findings[i])
	}
}

func (p printer) summary(summary lint.Summary) { p.line(p.styled(bold, summaryOf(summary, printable))) }

// shortReport writes one line for each finding.
func (p printer) shortReport(findings []lint.Finding, summary lint.Summary) {
	for i := range findings {
		f := findings[i]
		if f.FoundWith != "" { // nothing else says why the chart has the fault
			f.Message += "; " + f.FoundWith
		}
		p.headline(&f)
	}
	p.summary(summary)
}

func styleOf(severity lint.Severity) string {
	if severity == lint.Error {
		return red
	}
	return yellow
}

func (p printer) headline(f *lint.Finding) {
	var location string
	if f.File != "" {
		location = printable(locationOf(f))
		if visible.IsCommand(location) {
			location = "./" + location // an editor can still open that
		}
		location = p.styled(bold, location+":") + " "
	}
	severity := p.styled(styleOf(f.Severity), string(f.Severity)+":")
	p.line(location, severity, " ", printable(f.Message), " ", p.styled(faint, "["+f.Rule+"]"))
}

func (p printer) finding(f *lint.Finding) {
	p.headline(f)
	shown := f.Display
	number := strconv.Itoa(shown.Line)
	margin := strings.Repeat(" ", len(number)+1)
	if shown.Excerpt.Text != "" {
		indent, carets := underline(shown)
		p.line(margin, p.styled(blue, "|"))
		p.line(p.styled(blue, number+" |"), " ", printable(shown.Excerpt.Text))
		p.line(margin, p.styled(blue, "|"), " ", indent, p.styled(styleOf(f.Severity), carets))
	}
	for _, note := range notesOf(f) {
		p.line(margin, p.styled(blue, "="), " ", printable(note))
	}
	p.line()
}

// underline returns the spaces and the carets that mark the fault below a snippet.
func underline(shown finding.Display) (indent, carets string) {
	characters := []rune(shown.Excerpt.Text)
	start := min(shown.Excerpt.Caret, len(characters))
	end := min(start+shown.Excerpt.Width, len(characters))
	return strings.Repeat(" ", cells(characters[:start])), strings.Repeat("^", max(1, cells(characters[start:end])))
}

// notesOf returns the lines that follow a finding's location and message.
func notesOf(f *lint.Finding) []string {
	notes := append([]string{subjectOf(f), f.Help}, strings.Split(f.Way, "\n")...)
	notes = append(notes, f.FoundWith)
	shown := f.Display
	switch {
	case slices.Contains(manifest.KustomizationNames, filepath.Base(f.Origin)):
		notes = append(notes, "as built by "+f.Origin)
	case f.Origin != "":
		notes = append(notes, "made from "+f.Origin)
	case shown.Piped:
		notes = append(notes, fmt.Sprintf("at line %d of the piped text", shown.Line))
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// cells returns the width of text on a terminal.
func cells(text []rune) (n int) {
	for _, r := range printable(string(text)) {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}

func locationOf(f *lint.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
}

// subjectOf names the object and the field. An unknown field is in the message already.
func subjectOf(f *lint.Finding) string {
	path := f.Field
	if f.Rule == "schema/unknown-field" {
		cut := strings.LastIndexByte(path, '.')
		if strings.HasSuffix(path, "]") {
			cut = strings.LastIndexByte(path, '[')
		}
		path = path[:max(0, cut)]
	}
	switch {
	case f.Resource == nil:
		return path
	case path == "":
		return f.Resource.String()
	}
	return f.Resource.String() + ", " + path
}
