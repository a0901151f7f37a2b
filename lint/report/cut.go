package report

import (
	"strings"

	"github.com/slipway-krm/slipway/lint"
)

// commentLimit is in bytes. GitHub takes 65,536 characters in a comment, and the rest is left for a job's own words.
const commentLimit = 60_000

// noticeRoom is kept for the summary, and for saying what was left out.
const noticeRoom = 1_000

// item is a finding or a change, as Markdown.
type item struct {
	// heading is that of its section, if it has one.
	heading string
	sort    itemSort
	forms   [formCount]string
}

// form is how much of an item is shown.
type form int

const (
	// brief is its first line.
	brief form = iota
	// essential adds a change's images and its warning. A finding has no such form.
	essential
	inFull
	formCount
)

// itemSort says what an item is. The earlier sorts matter more.
type itemSort int

const (
	anError itemSort = iota
	aDeletion
	anImageChange
	aWorkloadChange
	aChange
	aCRDChange
	aWarning
	anUnchanged
)

var sortNames = []string{"error", "deletion", "image change", "workload change", "change", "CRD change", "warning", "unchanged object"}

// importance is the order in which a comment's room is given out.
var importance = []struct {
	sort itemSort
	form form
}{
	{anError, brief},
	{aDeletion, brief},
	{aDeletion, essential},
	{anImageChange, brief},
	{anImageChange, essential},
	{aWorkloadChange, brief},
	{aDeletion, inFull},
	{anImageChange, inFull},
	{aWorkloadChange, inFull},
	{aChange, brief},
	{aCRDChange, brief},
	{aChange, inFull},
	{aWarning, brief},
	{anError, inFull},
	{aWarning, inFull},
	{aCRDChange, inFull},
	{anUnchanged, brief},
	{anUnchanged, inFull},
}

func sortOf(f *lint.Finding) itemSort {
	if f.Severity == lint.Error {
		return anError
	}
	return aWarning
}

// fit gives the text of each item within the limit, which is empty for one that is left out, and a sentence on what is missing.
func fit(items []item) (texts []string, notice string) {
	texts = make([]string, len(items))
	room, headed := commentLimit-noticeRoom, map[string]bool{}
	for _, element := range importance {
		for i, it := range items {
			text := it.forms[element.form]
			size := len(text) - len(texts[i])
			if !headed[it.heading] {
				size += len(it.heading)
			}
			if it.sort == element.sort && text != "" && size <= room {
				texts[i], headed[it.heading], room = text, true, room-size
			}
		}
	}
	leftOut, shortened := make([]int, len(sortNames)), 0
	for i, it := range items {
		if texts[i] == "" {
			leftOut[it.sort]++
		} else if texts[i] != it.forms[inFull] {
			shortened++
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
	return lead + " " + strings.Join(parts, ", ") + ". The JSON report is whole."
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
