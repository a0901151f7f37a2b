package report

import (
	"fmt"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

// summaryOf returns the last line of a report. It passes users' text through escape.
func summaryOf(s lint.Summary, escape func(string) string) string {
	text := count(s.Objects, "object") + " checked against Kubernetes " + s.KubernetesVersion
	if s.Objects+s.Skipped+s.Unchecked == 0 {
		text = "no Kubernetes objects found"
	}
	text += fmt.Sprintf(": %s, %s, %d unchecked", count(s.Errors, "error"), count(s.Warnings, "warning"), s.Unchecked)
	mention := func(n int, format string) {
		if n > 0 {
			text += fmt.Sprintf(format, n)
		}
	}
	mention(s.StructureOnly, ", %d checked for structure only")
	mention(s.Skipped, ", %d skipped")
	mention(s.Fixable, "; %d fixable with --fix")
	mention(s.MayBeFixable, "; %d may be fixable with --fix")
	mention(s.Fixed, "; %d fixed")
	mention(s.Old, "; %d "+plural(s.Old, "old finding")+" left out")
	mention(s.UnjudgedValues, "; %d placeholder or encrypted "+plural(s.UnjudgedValues, "value")+" not judged")
	mention(s.PassedOver, "; %d "+plural(s.PassedOver, "other file")+" passed over")
	if s.Explored != nil {
		text += "; " + summaryOfExploring(*s.Explored, escape)
	}
	return text
}

// namesInSummary is how many charts or kinds a summary lists. JSON has all of them.
const namesInSummary = 3

func summaryOfExploring(e finding.Exploration, escape func(string) string) string {
	var parts []string
	switch {
	case e.Charts > 0:
		parts = append(parts, effortOf(e))
	case len(e.Unexplored) == 0:
		return "nothing to explore, since the input has no chart of its own"
	}
	mention := func(names []string, words, noun string) {
		var escaped []string
		for _, name := range names {
			escaped = append(escaped, escape(name))
		}
		if len(names) > 0 {
			parts = append(parts, words+" "+truncatedList(escaped, namesInSummary, noun))
		}
	}
	mention(e.Unfinished, "the steps ran out for", "other chart")
	mention(e.Unexplored, "could not explore", "other chart")
	mention(e.UncheckedKinds, "no schema for the explored", "other kind")
	return strings.Join(parts, "; ")
}

func effortOf(e finding.Exploration) string {
	text := fmt.Sprintf("%s explored with %s of values", count(e.Charts, "chart"), count(e.Tried, "set"))
	if e.Branches > 0 {
		text += fmt.Sprintf(", which took %d%% of %d branches", 100*e.BranchesTaken/e.Branches, e.Branches)
	}
	return text
}
