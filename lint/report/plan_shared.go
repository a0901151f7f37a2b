package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/lint"
)

const (
	// minSharers is how many objects must share a change for it to be shown only once.
	minSharers = 5
	// maxListed is how many of their kinds or units are named.
	maxListed = 5
)

// fieldKey is equal for the same change of the same field.
type fieldKey struct{ field, old, new, summary string }

func keyOf(field finding.FieldChange) fieldKey {
	return fieldKey{field.Field, string(field.Old), string(field.New), field.Summary}
}

// fieldsToRead returns the fields of a change that text and Markdown show.
func fieldsToRead(change lint.Change) []finding.FieldChange {
	if change.Outline != nil {
		return change.Outline
	}
	return change.Fields
}

// splitShared moves the fields that many objects share out of their changes, and drops an object that has nothing
// left to show. Fields that the same objects share go into one entry.
func splitShared(changes []lint.Change) (own, shared []entry) {
	sharers := sharersByField(changes)
	var sharedFields []finding.FieldChange
	for i, change := range changes {
		fields := fieldsToRead(change)
		change.Fields = nil
		for _, field := range fields {
			switch indices := sharers[keyOf(field)]; {
			case len(indices) < minSharers:
				change.Fields = append(change.Fields, field)
			case indices[0] == i:
				sharedFields = append(sharedFields, field)
			}
		}
		if len(fields) == 0 || change.Fields != nil || change.Refused || change.Recreated {
			own = append(own, entry{Change: change})
		}
	}
	objectsOf := func(field finding.FieldChange) string { return fmt.Sprint(sharers[keyOf(field)]) }
	for _, fields := range group.By(sharedFields, objectsOf) {
		e := entry{Change: lint.Change{Action: finding.Update, Fields: fields}}
		for _, i := range sharers[keyOf(fields[0])] {
			e.sharers = append(e.sharers, changes[i])
		}
		shared = append(shared, e)
	}
	return own, shared
}

// sharersByField maps each field change to the indices of the changes that have it.
func sharersByField(changes []lint.Change) map[fieldKey][]int {
	sharers := map[fieldKey][]int{}
	for i, change := range changes {
		for _, field := range fieldsToRead(change) {
			key := keyOf(field)
			// Masked values look alike, whatever they are.
			if !strings.Contains(key.field+key.old+key.new, secret.Masked) {
				sharers[key] = append(sharers[key], i)
			}
		}
	}
	return sharers
}

// subject names an entry's object, or counts its objects. show makes users' text safe for the format.
func (e entry) subject(show func(string) string) string {
	if e.sharers == nil {
		return show(e.Resource.String())
	}
	lead := "in " + count(len(e.sharers), "object") + ": "
	namesakes := group.By(e.sharers, func(c lint.Change) string { return c.Resource.String() })
	if len(namesakes) == 1 {
		return lead + "each " + show(e.sharers[0].Resource.String())
	}
	kinds := group.By(e.sharers, func(c lint.Change) string { return c.Resource.Kind })
	slices.SortStableFunc(kinds, func(a, b []lint.Change) int { return len(b) - len(a) })
	var counts []string
	for _, ofKind := range kinds {
		counts = append(counts, strconv.Itoa(len(ofKind))+" "+show(ofKind[0].Resource.Kind))
	}
	return lead + truncatedList(counts, maxListed, "more kind")
}

// units names the units of the objects that share a change.
func (e entry) units(show func(string) string) string {
	var names []string
	for _, ofUnit := range group.By(e.sharers, func(c lint.Change) string { return c.Unit }) {
		names = append(names, show(ofUnit[0].Unit))
	}
	return "of the " + plural(len(names), "unit") + " " + truncatedList(names, maxListed, "more unit")
}
