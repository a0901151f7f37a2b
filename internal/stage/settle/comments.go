package settle

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/ignore"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// comments caches the ignore comments of each file.
type comments map[*yamltext.Source]ignore.Index

// exempt reports whether an ignore comment covers the entry's line, or a template line that helps to write its field.
func (c comments) exempt(e *entry) bool {
	covers := func(pattern string) bool { return finding.MatchesRule(pattern, e.Rule().Name) }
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
	ruleErrors := map[string]error{} // by pattern
	for _, source := range in.Commented {
		spans := source.Spans()
		for _, comment := range ignore.Find(source.Text) {
			if comment.InText {
				continue
			}
			report := func(message, help string) {
				location := finding.LocationOf(spans(comment.From, comment.To))
				f := finding.New(finding.UnknownRule, "%s", message).WithHelp(help).In(location)
				// Only a builder can tell whether a line of a template or of values may be shown.
				findings = append(findings, f.OnSecret())
			}
			if len(comment.Patterns) == 0 {
				report("the comment names no rule", "write # "+ignore.Marker+" RULE[,RULE...]")
			}
			for _, pattern := range comment.Patterns {
				if _, known := ruleErrors[pattern]; !known {
					ruleErrors[pattern] = in.Policy.CheckRule(pattern)
				}
				if err := ruleErrors[pattern]; err != nil {
					message, help, _ := strings.Cut(err.Error(), "; ")
					report(message, help)
				}
			}
		}
	}
	return findings
}
