package report

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
)

// planItems returns a plan's items with what matters most to a reviewer first, both among the sections and in each.
func planItems(plan plan) []item {
	var sections [][]item
	for _, section := range plan.sections() {
		var items []item
		for _, e := range section.entries {
			items = append(items, itemOf(e, section.heading(codeSpan), plan.severalUnits))
		}
		slices.SortStableFunc(items, byCategory)
		sections = append(sections, items)
	}
	if plan.severalUnits { // otherwise the first section has no heading
		slices.SortStableFunc(sections, func(a, b []item) int { return byCategory(a[0], b[0]) })
	}
	return append(slices.Concat(sections...), findingItems(plan.Findings, "Findings")...)
}

func byCategory(a, b item) int { return cmp.Compare(a.kind, b.kind) }

func itemOf(e entry, heading string, showUnits bool) item {
	write := func(e entry) string { return markdownOf(func(m markdown) { m.entry(e, showUnits) }) }
	it := newItem(heading, categoryOfEntry(e), write(e))
	e.Fields = imagesAmong(e.Fields)
	it.forms[essential] = write(e)
	return it
}

// imageField matches the paths of images and of their parts, such as a release's values.image.tag.
var imageField = lazy.Regexp(`[iI]mages?($|[.\[])`)

func imagesAmong(fields []finding.FieldChange) (images []finding.FieldChange) {
	for _, field := range fields {
		if imageField().MatchString(field.Field) || bytes.Contains(field.New, []byte(`"image":`)) {
			images = append(images, field)
		}
	}
	return images
}

var workloadKinds = []string{
	"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "Rollout", "HelmRelease",
}

func categoryOfEntry(e entry) category {
	objects := e.sharers
	if objects == nil {
		objects = []lint.Change{e.Change}
	}
	isWorkload := func(c lint.Change) bool { return slices.Contains(workloadKinds, c.Resource.Kind) }
	isInContainer := func(f finding.FieldChange) bool { return strings.Contains(f.Field, "ontainers[") }
	switch {
	case e.Action == finding.Delete || e.Warning != "":
		return deletionItem
	case e.Action == finding.Unchanged && e.Reason == "":
		return unchangedItem
	case e.Action == finding.Unchanged || e.Action == finding.Keep:
		return changeItem
	case !slices.ContainsFunc(objects, func(c lint.Change) bool { return c.Outline == nil }):
		return crdChangeItem
	case imagesAmong(e.Fields) != nil:
		return imageChangeItem
	case slices.ContainsFunc(objects, isWorkload) || slices.ContainsFunc(e.Fields, isInContainer):
		return workloadChangeItem
	}
	return changeItem
}

func (m markdown) entry(e entry, showUnits bool) {
	var marks string
	if e.Recreated {
		marks += " (recreated)"
	}
	if e.Refused {
		marks += " **(refused)**"
	}
	if e.Reason != "" {
		marks += " because " + prose(e.Reason)
	}
	if e.sharers != nil && showUnits {
		marks += ", " + e.units(codeSpan)
	}
	m.out.line("- **", e.Action, "** ", e.subject(codeSpan), marks)
	var lines []string
	for _, field := range e.Fields {
		lines = appendField(lines, showField(field))
	}
	if lines != nil {
		m.block("diff", lines)
	}
	if e.Warning != "" {
		m.out.line("  - **warning**: this ", prose(e.Warning))
	}
}

// appendField appends the lines for a field. Each starts with its sign, by which viewers colour it.
func appendField(lines []string, field shownField) []string {
	label := " " + field.name + ":"
	if field.summary != "" {
		return append(lines, field.sign+label+" "+field.summary)
	}
	if field.lines != nil {
		lines = append(lines, field.sign+label)
		for _, line := range field.lines {
			lines = append(lines, line.sign+"   "+line.text)
		}
	}
	if field.old != "" {
		lines = append(lines, signRemoved+label+" "+field.old)
	}
	if field.new != "" {
		lines = append(lines, signAdded+label+" "+field.new)
	}
	return lines
}
