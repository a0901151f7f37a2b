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
	// minFolded is how many findings of one remedy, or with the same words, are folded. What a pull would bring is folded from two.
	minFolded = 4
	// A folded entry gives this many names and places.
	foldedNames, foldedLocations = 12, 3
	// mostOfRule is how many warnings of one rule are shown.
	mostOfRule = 10
)

// fold shortens the findings for a report that people read.
func fold(findings []lint.Finding) []lint.Finding {
	return foldRepeats(foldUnchecked(foldSurplus(findings)))
}

// wording is all that a warning says apart from its place.
type wording struct{ rule, message, help, values string }

func wordingOf(f lint.Finding) wording { return wording{f.Rule, f.Message, f.Help, f.FoundWith} }

// foldSurplus makes one last entry of the warnings that a rule has too many of, so that they do not bury those of other rules.
func foldSurplus(findings []lint.Finding) []lint.Finding {
	mayFold := func(f lint.Finding) bool {
		return f.Severity == lint.Warning && !f.Display.Fails && f.File != "" && f.Rule != finding.Unchecked.Name
	}
	warnings := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool { return !mayFold(f) })
	isFolded := map[wording]bool{}
	var entries []lint.Finding
	for _, ofRule := range group.By(warnings, func(f lint.Finding) string { return f.Rule }) {
		alike := group.By(ofRule, wordingOf)
		if len(alike) < mostOfRule+minFolded {
			continue
		}
		// A warning with advice is the more likely to be a mistake, and the easier to mend.
		rank := func(same []lint.Finding) int { return -min(len(same[0].Help), 1) }
		slices.SortStableFunc(alike, func(a, b []lint.Finding) int { return rank(a) - rank(b) })
		var files []string
		for _, f := range slices.Concat(alike[mostOfRule:]...) {
			isFolded[wordingOf(f)] = true
			files = append(files, f.File)
		}
		entries = append(entries, surplus(ofRule[0].Rule, files))
	}
	kept := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool { return mayFold(f) && isFolded[wordingOf(f)] })
	return append(kept, entries...)
}

// surplus takes the file of each warning.
func surplus(rule string, files []string) lint.Finding {
	entry := lint.Finding{Rule: rule, Severity: lint.Warning, Message: fmt.Sprintf("%d more warnings of this rule", len(files))}
	entry.Help = "--output short lists them"
	entry.Way = "they are in " + firstOf(slices.Compact(slices.Sorted(slices.Values(files))), foldedLocations, "other file")
	return entry
}

// foldRepeats lets the first of many warnings with the same words stand for the others. Copies of a file repeat its warnings.
func foldRepeats(findings []lint.Finding) (kept []lint.Finding) {
	locations := map[wording][]string{}
	for _, f := range findings {
		if f.Severity == lint.Warning && f.File != "" {
			locations[wordingOf(f)] = append(locations[wordingOf(f)], locationOf(&f))
		}
	}
	isShown := map[wording]bool{}
	for _, f := range findings {
		said := wordingOf(f)
		if f.Severity == lint.Warning && len(locations[said]) >= minFolded {
			if isShown[said] {
				continue
			}
			isShown[said] = true
			f.Way += "\nalso at " + firstOf(locations[said][1:], foldedLocations, "other place")
			if len(locations[said])-1 > foldedLocations {
				f.Way += ", which --output short lists"
			}
			f.Way = strings.TrimPrefix(f.Way, "\n")
		}
		kept = append(kept, f)
	}
	return kept
}

// foldUnchecked makes one last entry of all that one remedy would get checked, so that it does not bury the faults.
func foldUnchecked(findings []lint.Finding) []lint.Finding {
	isFolded := map[*finding.Remedy]bool{}
	var entries []lint.Finding
	for _, alike := range group.By(findings, func(f lint.Finding) *finding.Remedy { return f.Display.Lack.Remedy }) {
		remedy := alike[0].Display.Lack.Remedy
		if remedy != nil && len(alike) >= minFolded || remedy == finding.Pull && len(alike) > 1 {
			isFolded[remedy] = true
			entries = append(entries, folded(remedy, alike))
		}
	}
	kept := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool { return isFolded[f.Display.Lack.Remedy] })
	return append(kept, entries...)
}

func folded(remedy *finding.Remedy, findings []lint.Finding) lint.Finding {
	entry := lint.Finding{Rule: findings[0].Rule, Severity: findings[0].Severity, Message: findings[0].Message, Help: findings[0].Help}
	var names, locations []string
	isSaid := map[string]bool{"": true}
	for _, f := range findings {
		names = append(names, f.Display.Lack.Name)
		if location := locationOf(&f); !isSaid[location] {
			isSaid[location], locations = true, append(locations, location)
		}
		if f.Severity == lint.Error {
			entry.Severity = lint.Error
		}
	}
	// Several units may lack the same thing.
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > 1 {
		entry.Message, entry.Help = fmt.Sprintf("%d %s", len(names), remedy.Summary), remedy.Help
	}
	switch {
	case remedy != finding.Pull && len(names) > 1:
		entry.Way = "they are " + firstOf(names, foldedNames, "other") + "\n--output short gives the place of each"
	case len(locations) > 0:
		entry.Way = "named at " + firstOf(locations, foldedLocations, "other place")
	}
	return entry
}

// firstOf lists the first items, and counts the rest.
func firstOf(items []string, limit int, noun string) string {
	if len(items) > limit {
		return strings.Join(items[:limit], ", ") + " and " + count(len(items)-limit, noun)
	}
	return strings.Join(items, ", ")
}
