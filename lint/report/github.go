package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/lint"
)

var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// github writes the workflow commands that GitHub Actions shows as annotations.
func (p printer) github(report *lint.Report) {
	for i := range report.Findings {
		f := &report.Findings[i]
		var properties string
		message := describe(f)
		if f.File == files.Stdin {
			message += fmt.Sprintf("\nat line %d of the piped text", f.Line)
		} else if f.File != "" {
			// GitHub annotates only a step's first ten errors and warnings, and its log has no properties.
			message += "\nat " + printable(locationOf(f))
			properties = "file=" + githubProperty.Replace(filepath.ToSlash(filepath.Clean(f.File))) + ","
			if f.Line > 0 {
				properties += fmt.Sprintf("line=%d,col=%d,", f.Line, f.Column)
			}
		}
		properties = printable(properties) + "title=" + f.Rule
		p.rawLine("::", string(f.Severity), " ", properties, "::", printable(githubMessage.Replace(message)))
	}
	p.line(summaryOf(report.Summary, printable))
}
