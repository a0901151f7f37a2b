package report

import (
	"strings"

	"github.com/slipway-krm/slipway/lint"
)

// commentLimit is in bytes. GitHub allows 65,536 characters in a comment, and the rest is left for a job's own text.
const commentLimit = 60_000

// noticeRoom is reserved for the summary, and for saying what was left out.
const noticeRoom = 1_000

// item is a finding or a change, as Markdown.
type item struct {
	// heading is the heading of the item's section, if that has one.
	heading string
	kind    category
	forms   [formCount]string
}

// form is how much of an item is shown.
type form int

const (
	// brief is the item's first line.
	brief form = iota
	// essential adds a change's images and its warning. A finding has no such form.
	essential
	inFull
	formCount
)

// category says what an item is. The earlier categories matter more.
type category int

const (
	errorItem category = iota
	deletionItem
	imageChangeItem
	workloadChangeItem
	changeItem
	crdChangeItem
	warningItem
	unchangedItem
)

var categoryNames = []string{
	errorItem:          "error",
	deletionItem:       "deletion",
	imageChangeItem:    "image change",
	workloadChangeItem: "workload change",
	changeItem:         "change",
	crdChangeItem:      "CRD change",
	warningItem:        "warning",
	unchangedItem:      "unchanged object",
}

// importance is the order in which the space in a comment is allocated.
var importance = []struct {
	kind category
	form form
}{
	{errorItem, brief},
	{deletionItem, brief},
	{deletionItem, essential},
	{imageChangeItem, brief},
	{imageChangeItem, essential},
	{workloadChangeItem, brief},
	{deletionItem, inFull},
	{imageChangeItem, inFull},
	{workloadChangeItem, inFull},
	{changeItem, brief},
	{crdChangeItem, brief},
	{changeItem, inFull},
	{warningItem, brief},
	{errorItem, inFull},
	{warningItem, inFull},
	{crdChangeItem, inFull},
	{unchangedItem, brief},
	{unchangedItem, inFull},
}

func categoryOf(f *lint.Finding) category {
	if f.Severity == lint.Error {
		return errorItem
	}
	return warningItem
}

// fit chooses the text of each item so that all fit into a comment. The text is empty for an item that is left out.
// The notice says what is missing.
func fit(items []item) (texts []string, notice string) {
	texts = make([]string, len(items))
	room := commentLimit - noticeRoom
	isHeadingShown := map[string]bool{}
	for _, step := range importance {
		for i, it := range items {
			text := it.forms[step.form]
			size := len(text) - len(texts[i])
			if !isHeadingShown[it.heading] {
				size += len(it.heading)
			}
			if it.kind == step.kind && text != "" && size <= room {
				texts[i] = text
				isHeadingShown[it.heading] = true
				room -= size
			}
		}
	}
	leftOut := make([]int, len(categoryNames))
	shortened := 0
	for i, it := range items {
		if texts[i] == "" {
			leftOut[it.kind]++
		} else if texts[i] != it.forms[inFull] {
			shortened++
		}
	}
	return texts, noticeOf("**Left out to fit a comment:**", leftOut, shortened)
}

// noticeOf returns a sentence on what is missing from a report. leftOut counts the omitted items by category.
func noticeOf(lead string, leftOut []int, shortened int) string {
	var parts []string
	for kind, n := range leftOut {
		if n > 0 {
			parts = append(parts, count(n, categoryNames[kind]))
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

// fitSARIF drops the findings beyond the limit, warnings before errors, and returns a sentence on what is missing.
func fitSARIF(findings []lint.Finding) (kept []lint.Finding, notice string) {
	room := map[category]int{errorItem: maxSARIFResults, warningItem: maxSARIFResults}
	for i := range findings {
		if categoryOf(&findings[i]) == errorItem {
			room[warningItem]--
		}
	}
	leftOut := make([]int, len(categoryNames))
	for _, f := range findings {
		if kind := categoryOf(&f); room[kind] > 0 {
			room[kind]--
			kept = append(kept, f)
		} else {
			leftOut[kind]++
		}
	}
	return kept, noticeOf("Left out to fit code scanning's limit:", leftOut, 0)
}
