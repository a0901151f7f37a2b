package settle

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/ignore"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// comments has the ignore comments of the files that have been asked about.
type comments map[*yamltext.Source]ignore.Index

// exempt reports whether a comment covers the entry's line, or a template's line that its field passes through.
func (c comments) exempt(e *entry) bool {
	covers := func(pattern string) bool { return finding.Covers(pattern, e.Rule().Name) }
	isExempt := func(span yamltext.Span) bool {
		if span.Document == nil {
			return false
		}
		source := span.Document.Source
		if c[source] == nil {
			c[source] = ignore.NewIndex(ignore.Find(source.Text))
		}
		return c[source].Exempts(span.Line, covers)
	}
	return isExempt(e.location.Span) || slices.ContainsFunc(e.location.Templates, isExempt)
}

// commentFaults reports the ignore comments that name no rule, or one that does not exist.
func (in Input) commentFaults() (findings []finding.Finding) {
	if in.Policy.Unlinted {
		return nil
	}
	verdicts := map[string]error{}
	for _, source := range in.Commented {
		spans := source.Spans()
		for _, comment := range ignore.Find(source.Text) {
			if comment.InText {
				continue
			}
			report := func(message, help string) {
				f := finding.New(finding.UnknownRule, "%s", message).WithHelp(help).In(finding.LocationOf(spans(comment.From, comment.To)))
				findings = append(findings, f.OnSecret()) // only a builder can tell whether a line of a template or of values may be shown
			}
			if len(comment.Patterns) == 0 {
				report("the comment names no rule", "write # "+ignore.Marker+" RULE[,RULE...]")
			}
			for _, pattern := range comment.Patterns {
				if _, known := verdicts[pattern]; !known {
					verdicts[pattern] = in.Policy.CheckRule(pattern)
				}
				if err := verdicts[pattern]; err != nil {
					message, help, _ := strings.Cut(err.Error(), "; ")
					report(message, help)
				}
			}
		}
	}
	return findings
}
