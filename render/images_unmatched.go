package render

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// maxSuggestions limits how many findings suggest a similar name, since each suggestion searches all names.
const maxSuggestions = 20

// unmatched reports the rules that have matched no image.
func (e *imageEditor) unmatched() (findings []finding.Finding) {
	for _, rule := range e.rules.all {
		if rule.matched.Load() {
			continue
		}
		var help string
		if len(findings) < maxSuggestions {
			help = e.suggestionFor(rule)
		}
		message := "the image rule for " + rule.subject() + " matches nothing"
		findings = append(findings, unmatched(finding.UnmatchedSetting, "images", rule.index, message).WithHelp(help))
	}
	return findings
}

func (e *imageEditor) suggestionFor(rule *imageRule) string {
	var seen []string
	for name, full := range e.fullNames.Range {
		if rule.Name == "" || full == rule.from {
			return "" // the name is not what fails to match
		}
		if name != "" {
			seen = append(seen, name.(string))
		}
	}
	slices.Sort(seen)
	sameBase := func(name string) bool { return path.Base(name) == path.Base(rule.Name) }
	if i := slices.IndexFunc(seen, sameBase); i >= 0 {
		return suggest.Question(seen[i])
	}
	return suggest.DidYouMean(rule.Name, seen)
}

func (r *imageRule) subject() string {
	var parts []string
	if r.Name != "" {
		parts = append(parts, fmt.Sprintf("%q", r.Name))
	}
	if r.Container != "" {
		parts = append(parts, fmt.Sprintf("container %q", r.Container))
	}
	if r.target != nil {
		parts = append(parts, r.target.String())
	}
	return strings.Join(parts, " in ")
}
