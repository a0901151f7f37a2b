package fix

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// verdict is what one run says of an offer.
type verdict int

const (
	undecided verdict = iota
	dropped
	// postponed is tried again once the others have been decided.
	postponed
)

type verdicts map[*offer]verdict

// scope is a part of the input. What a fix causes is most likely found in the narrowest scope around it.
type scope struct {
	width width
	// name is that of a unit or a file.
	name   string
	object finding.Resource
	field  string
}

type width int

const (
	oneField width = iota
	oneObject
	oneFile
	oneUnit
	everything
)

// harm is a finding that the first run did not have, or a side effect.
type harm struct {
	at position
	// around has the scopes that hold it, from the narrowest.
	around []scope
}

func (e sideEffect) harm() harm {
	at := position{unit: e.unit, file: e.file, detail: e.object.String() + " " + e.field}
	return harm{at, scopesOf(e.unit, e.file, &e.object, withParents(e.field))}
}

// scopesAround lists the scopes that hold some fields of a finding's object, from the narrowest.
func scopesAround(o settle.Occurrence, fields ...string) []scope {
	return scopesOf(unitOf(o), o.Place.File, o.Subject().Resource, fields)
}

func scopesOf(unit, file string, resource *finding.Resource, fields []string) (scopes []scope) {
	if resource != nil {
		object := *resource
		object.APIVersion = "" // a move changes it
		for _, field := range fields {
			scopes = append(scopes, scope{oneField, unit, object, field})
		}
		scopes = append(scopes, scope{width: oneObject, name: unit, object: object})
	}
	return append(scopes, scope{width: oneFile, name: file}, scope{width: oneUnit, name: unit}, scope{width: everything})
}

// withParents lists a field's path, and that of each field above it.
func withParents(field string) []string {
	paths := []string{field}
	for field != "" {
		field = field[:max(0, strings.LastIndexAny(field, ".["))]
		paths = append(paths, field)
	}
	return paths
}

// blame suspects the nearest offers of each harm. A lone suspect is dropped. Of several, half are postponed.
// It gives the lone suspect of each harm that has one.
func (v verdicts) blame(harms []harm, trying []*offer, patient bool) map[position]*offer {
	if len(harms) == 0 {
		return nil
	}
	within := map[scope][]*offer{}
	for _, o := range trying {
		for _, each := range o.occurrences {
			for _, s := range scopesAround(each, fieldAfter(each)) {
				if others := within[s]; len(others) == 0 || others[len(others)-1] != o {
					within[s] = append(others, o)
				}
			}
		}
	}
	var suspected []scope
	seen, lone := map[scope]bool{}, map[position]*offer{}
	for _, h := range harms {
		nearest := h.around[slices.IndexFunc(h.around, func(s scope) bool { return len(within[s]) > 0 })]
		if len(within[nearest]) == 1 {
			lone[h.at] = within[nearest][0]
		}
		if !seen[nearest] {
			suspected, seen[nearest] = append(suspected, nearest), true
		}
	}
	slices.SortStableFunc(suspected, func(a, b scope) int { return int(a.width - b.width) })
	for _, s := range suspected {
		v.suspect(within[s], patient)
	}
	return lone
}

func (v verdicts) suspect(offers []*offer, patient bool) {
	// One that is already taken out may be the cause, and the next run will show that.
	if patient && slices.ContainsFunc(offers, func(o *offer) bool { return v[o] != undecided }) {
		return
	}
	outcome := dropped
	if patient && len(offers) > 1 {
		offers, outcome = offers[len(offers)/2:], postponed
	}
	for _, o := range offers {
		v[o] = outcome
	}
}
