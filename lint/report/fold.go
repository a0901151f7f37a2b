package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

const (
	// fewestFolded is how many findings of one cure are folded. What a pull would cure is folded from two.
	fewestFolded = 4
	// A folded entry gives this many names and places.
	foldedNames, foldedPlaces = 12, 3
)

// foldUnchecked makes one last entry of all that one cure would get checked, so that it does not bury the faults.
func foldUnchecked(findings []lint.Finding) []lint.Finding {
	var cures []*finding.Cure
	curable := map[*finding.Cure][]lint.Finding{}
	for _, f := range findings {
		if cure := f.Display.Lack.Cure; cure != nil {
			if curable[cure] == nil {
				cures = append(cures, cure)
			}
			curable[cure] = append(curable[cure], f)
		}
	}
	isFolded := func(cure *finding.Cure) bool {
		return len(curable[cure]) >= fewestFolded || cure == finding.Pull && len(curable[cure]) > 1
	}
	kept := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool { return isFolded(f.Display.Lack.Cure) })
	for _, cure := range cures {
		if isFolded(cure) {
			kept = append(kept, folded(cure, curable[cure]))
		}
	}
	return kept
}

func folded(cure *finding.Cure, findings []lint.Finding) lint.Finding {
	entry := lint.Finding{Rule: findings[0].Rule, Severity: findings[0].Severity, Message: findings[0].Message, Help: findings[0].Help}
	var names, places []string
	isSaid := map[string]bool{"": true}
	for _, f := range findings {
		names = append(names, f.Display.Lack.Name)
		if place := placeOf(&f); !isSaid[place] {
			isSaid[place], places = true, append(places, place)
		}
		if f.Severity == lint.Error {
			entry.Severity = lint.Error
		}
	}
	// Several units may lack the same thing.
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > 1 {
		entry.Message, entry.Help = fmt.Sprintf("%d %s", len(names), cure.Summary), cure.Help
	}
	switch {
	case cure != finding.Pull && len(names) > 1:
		entry.Way = "they are " + firstOf(names, foldedNames, "other") + "\n--output short gives the place of each"
	case len(places) > 0:
		entry.Way = "named at " + firstOf(places, foldedPlaces, "other place")
	}
	return entry
}

// firstOf lists the first items, and counts the rest.
func firstOf(items []string, most int, noun string) string {
	if len(items) > most {
		return strings.Join(items[:most], ", ") + " and " + count(len(items)-most, noun)
	}
	return strings.Join(items, ", ")
}
