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
	return scopesOf(unitOf(o), o.Location.File, o.Subject().Resource, fields)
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

// suspicions are what the runs so far have shown of which offer causes which harm.
type suspicions struct {
	// blamed has the offer that was dropped on suspicion for each harm of the latest run.
	blamed map[position]*offer
	// cleared has the offers without which each harm stayed.
	cleared map[position][]*offer
}

// clear lists the offers that were dropped for a harm which is still there.
func (s *suspicions) clear(harms []harm) (offers []*offer) {
	isListed := map[*offer]bool{}
	for _, h := range harms {
		o := s.blamed[h.at]
		if o == nil {
			continue
		}
		s.cleared[h.at] = append(s.cleared[h.at], o)
		if !isListed[o] {
			offers, isListed[o] = append(offers, o), true
		}
	}
	return offers
}

// blame suspects the nearest offers of each harm. A lone suspect is dropped. Of several, half are postponed.
func (s *suspicions) blame(v verdicts, harms []harm, trying []*offer, patient bool) {
	s.blamed = map[position]*offer{}
	if len(harms) == 0 {
		return
	}
	within := offersByScope(trying)
	var suspected []suspects
	seen := map[scope]bool{}
	for _, h := range harms {
		nearest := s.nearest(h, within)
		// An offer that does harm by itself stays dropped, even if another does the same.
		if len(nearest.offers) == 1 && len(trying) > 1 {
			s.blamed[h.at] = nearest.offers[0]
		}
		if !seen[nearest.scope] {
			suspected, seen[nearest.scope] = append(suspected, nearest), true
		}
	}
	slices.SortStableFunc(suspected, func(a, b suspects) int { return int(a.width - b.width) })
	for _, each := range suspected {
		v.suspect(each.offers, patient)
	}
}

// suspects are some of the offers within a scope.
type suspects struct {
	scope
	offers []*offer
}

// nearest passes over the offers that were cleared of the harm, unless all were.
func (s *suspicions) nearest(h harm, within map[scope][]*offer) suspects {
	cleared := s.cleared[h.at]
	for _, around := range h.around {
		offers := within[around]
		if cleared != nil {
			offers = slices.DeleteFunc(slices.Clone(offers), func(o *offer) bool { return slices.Contains(cleared, o) })
		}
		if len(offers) > 0 {
			return suspects{around, offers}
		}
	}
	all := scope{width: everything}
	return suspects{all, within[all]}
}

func offersByScope(offers []*offer) map[scope][]*offer {
	within := map[scope][]*offer{}
	for _, o := range offers {
		for _, each := range o.occurrences {
			for _, s := range scopesAround(each, fieldAfter(each)) {
				if others := within[s]; len(others) == 0 || others[len(others)-1] != o {
					within[s] = append(others, o)
				}
			}
		}
	}
	return within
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
