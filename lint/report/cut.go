package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/lint"
)

// commentLimit is in bytes. GitHub takes 65,536 characters in a comment, and the rest is left for a job's own words.
const commentLimit = 60_000

// noticeRoom is kept for the summary, and for saying what was left out.
const noticeRoom = 1_000

// item is a finding or a change, as Markdown.
type item struct {
	// heading is that of its section, if it has one. brief is its first line, and whole all of it.
	heading, brief, whole string
	sort                  itemSort
}

// itemSort says what an item is. The earlier sorts are the last to be left out.
type itemSort int

const (
	anError itemSort = iota
	aDeletion
	aChange
	aWarning
	anUnchanged
)

var sortNames = []string{"error", "deletion", "change", "warning", "unchanged object"}

func sortOf(f *lint.Finding) itemSort {
	if f.Severity == lint.Error {
		return anError
	}
	return aWarning
}

// fit gives the text of each item within the limit, which is empty for one that is left out, and a sentence on what is missing.
// Every first line comes before any details.
func fit(items []item) (texts []string, notice string) {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(items[a].sort, items[b].sort) })
	texts = make([]string, len(items))
	room, headed, leftOut := commentLimit-noticeRoom, map[string]bool{}, make([]int, len(sortNames))
	for _, i := range order {
		size := len(items[i].brief)
		if !headed[items[i].heading] {
			size += len(items[i].heading)
		}
		if size > room {
			leftOut[items[i].sort]++
			continue
		}
		texts[i], headed[items[i].heading], room = items[i].brief, true, room-size
	}
	shortened := 0
	for _, i := range order {
		switch details := len(items[i].whole) - len(items[i].brief); {
		case texts[i] == "":
		case details > room:
			shortened++
		default:
			texts[i], room = items[i].whole, room-details
		}
	}
	return texts, noticeOf("**Left out to fit a comment:**", leftOut, shortened)
}

// noticeOf takes the counts of what is left out by their sort.
func noticeOf(lead string, leftOut []int, shortened int) string {
	var parts []string
	for sort, n := range leftOut {
		if n > 0 {
			parts = append(parts, count(n, sortNames[sort]))
		}
	}
	if shortened > 0 {
		parts = append(parts, "the details of "+count(shortened, "item")+" above")
	}
	if parts == nil {
		return ""
	}
	return lead + " " + strings.Join(parts, ", ") + ". The text and JSON reports are whole."
}

// maxSARIFResults stays under the 25,000 at which code scanning refuses a whole upload.
const maxSARIFResults = 24_999

// fitSARIF keeps errors before warnings, in their order, and gives a sentence on what is missing.
func fitSARIF(findings []lint.Finding) (kept []lint.Finding, notice string) {
	room := map[itemSort]int{anError: maxSARIFResults, aWarning: maxSARIFResults}
	for i := range findings {
		if sortOf(&findings[i]) == anError {
			room[aWarning]--
		}
	}
	leftOut := make([]int, len(sortNames))
	for _, f := range findings {
		if sort := sortOf(&f); room[sort] > 0 {
			room[sort]--
			kept = append(kept, f)
		} else {
			leftOut[sort]++
		}
	}
	return kept, noticeOf("Left out to fit code scanning's limit:", leftOut, 0)
}
