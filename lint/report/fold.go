package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

const (
	// minFolded is how many findings must share a remedy or a wording to be folded into one entry.
	// For the findings that slipway pull would resolve, two are enough.
	minFolded = 4
	// foldedNames is how many names a folded entry lists.
	foldedNames = 12
	// foldedLocations is how many locations a folded entry lists.
	foldedLocations = 3
	// maxPerRule is how many warnings of one rule are shown.
	maxPerRule = 10
)

// fold shortens the findings for a report that people read.
func fold(findings []lint.Finding) []lint.Finding {
	return foldRepeats(foldUnchecked(foldSurplus(findings)))
}

// wording is everything that a warning says, apart from its location.
type wording struct{ rule, message, help, values string }

func wordingOf(f lint.Finding) wording { return wording{f.Rule, f.Message, f.Help, f.FoundWith} }

// foldSurplus replaces the warnings that a rule has too many of with one last entry,
// so that they do not bury the warnings of other rules.
func foldSurplus(findings []lint.Finding) []lint.Finding {
	mayFold := func(f lint.Finding) bool {
		return f.Severity == lint.Warning && !f.Display.Fails && f.File != "" && f.Rule != finding.Unchecked.Name
	}
	warnings := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool { return !mayFold(f) })
	isFolded := map[wording]bool{}
	var entries []lint.Finding
	for _, ofRule := range group.By(warnings, func(f lint.Finding) string { return f.Rule }) {
		alike := group.By(ofRule, wordingOf)
		if len(alike) < maxPerRule+minFolded {
			continue
		}
		// A warning with help is more likely to be a mistake, and easier to fix.
		rank := func(same []lint.Finding) int { return -min(len(same[0].Help), 1) }
		slices.SortStableFunc(alike, func(a, b []lint.Finding) int { return rank(a) - rank(b) })
		var files []string
		for _, f := range slices.Concat(alike[maxPerRule:]...) {
			isFolded[wordingOf(f)] = true
			files = append(files, f.File)
		}
		entries = append(entries, surplus(ofRule[0].Rule, files))
	}
	kept := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool {
		return mayFold(f) && isFolded[wordingOf(f)]
	})
	return append(kept, entries...)
}

// surplus returns the entry that replaces a rule's folded warnings. files has the file of each warning.
func surplus(rule string, files []string) lint.Finding {
	distinct := slices.Compact(slices.Sorted(slices.Values(files)))
	return lint.Finding{
		Rule:     rule,
		Severity: lint.Warning,
		Message:  fmt.Sprintf("%d more warnings of this rule", len(files)),
		Help:     "--output short lists them",
		Way:      "they are in " + truncatedList(distinct, foldedLocations, "other file"),
	}
}

// foldRepeats keeps only the first of many warnings with the same wording, and adds the others' locations to it.
// Such warnings usually come from copies of one file.
func foldRepeats(findings []lint.Finding) (kept []lint.Finding) {
	locations := map[wording][]string{}
	for _, f := range findings {
		if f.Severity == lint.Warning && f.File != "" {
			locations[wordingOf(f)] = append(locations[wordingOf(f)], locationOf(&f))
		}
	}
	isShown := map[wording]bool{}
	for _, f := range findings {
		key := wordingOf(f)
		if f.Severity == lint.Warning && len(locations[key]) >= minFolded {
			if isShown[key] {
				continue
			}
			isShown[key] = true
			f.Way += "\nalso at " + truncatedList(locations[key][1:], foldedLocations, "other place")
			if len(locations[key])-1 > foldedLocations {
				f.Way += ", which --output short lists"
			}
			f.Way = strings.TrimPrefix(f.Way, "\n")
		}
		kept = append(kept, f)
	}
	return kept
}

// foldUnchecked replaces all findings that one remedy would get checked with one last entry,
// so that they do not bury the faults.
func foldUnchecked(findings []lint.Finding) []lint.Finding {
	isFolded := map[*finding.Remedy]bool{}
	var entries []lint.Finding
	remedyOf := func(f lint.Finding) *finding.Remedy { return f.Display.MissingInput.Remedy }
	for _, alike := range group.By(findings, remedyOf) {
		remedy := alike[0].Display.MissingInput.Remedy
		if remedy != nil && len(alike) >= minFolded || remedy == finding.Pull && len(alike) > 1 {
			isFolded[remedy] = true
			entries = append(entries, folded(remedy, alike))
		}
	}
	kept := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool {
		return isFolded[f.Display.MissingInput.Remedy]
	})
	return append(kept, entries...)
}

// folded returns the entry that replaces the findings of one remedy.
func folded(remedy *finding.Remedy, findings []lint.Finding) lint.Finding {
	first := findings[0]
	entry := lint.Finding{Rule: first.Rule, Severity: first.Severity, Message: first.Message, Help: first.Help}
	var names, locations []string
	isListed := map[string]bool{"": true}
	for _, f := range findings {
		names = append(names, f.Display.MissingInput.Name)
		if location := locationOf(&f); !isListed[location] {
			isListed[location] = true
			locations = append(locations, location)
		}
		if f.Severity == lint.Error {
			entry.Severity = lint.Error
		}
	}
	// Several units may lack the same thing.
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > 1 {
		entry.Message = fmt.Sprintf("%d %s", len(names), remedy.Summary)
		entry.Help = remedy.Help
	}
	switch {
	case remedy != finding.Pull && len(names) > 1:
		entry.Way = "they are " + truncatedList(names, foldedNames, "other")
		entry.Way += "\n--output short gives the place of each"
	case len(locations) > 0:
		entry.Way = "named at " + truncatedList(locations, foldedLocations, "other place")
	}
	return entry
}
