package fix

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// decision is what one run shows about an offer.
type decision int

const (
	undecided decision = iota
	dropped
	// A postponed offer is tried again once the others have been decided.
	postponed
)

type decisions map[*offer]decision

// scope is a part of the input. What a fix causes is most likely found in the narrowest scope around it.
type scope struct {
	width width
	// name is the name of a unit or a file.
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

// regression is damage that some offer has caused: a finding that the first run did not have, or a side effect.
type regression struct {
	key findingKey
	// around lists the scopes that contain it, narrowest first.
	around []scope
}

func (e sideEffect) regression() regression {
	key := findingKey{unit: e.unit, file: e.file, detail: e.object.String() + " " + e.field}
	return regression{key, scopesOf(e.unit, e.file, &e.object, withParents(e.field))}
}

// scopesAround lists the scopes that contain some fields of a finding's object, narrowest first.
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
	return append(scopes,
		scope{width: oneFile, name: file},
		scope{width: oneUnit, name: unit},
		scope{width: everything},
	)
}

// withParents lists a field's path, and the path of each field above it.
func withParents(field string) []string {
	paths := []string{field}
	for field != "" {
		field = field[:max(0, strings.LastIndexAny(field, ".["))]
		paths = append(paths, field)
	}
	return paths
}

// suspicions record what the runs so far have shown about which offer causes which regression.
type suspicions struct {
	// blamed maps each regression of the latest run to the offer that was dropped as its likely cause.
	blamed map[findingKey]*offer
	// cleared maps a regression to the offers that did not cause it, since it stayed when they were dropped.
	cleared map[findingKey][]*offer
}

// wronglyBlamed returns the offers that were dropped for a regression which is still there, and clears them of it.
func (s *suspicions) wronglyBlamed(regressions []regression) (offers []*offer) {
	isListed := map[*offer]bool{}
	for _, r := range regressions {
		o := s.blamed[r.key]
		if o == nil {
			continue
		}
		s.cleared[r.key] = append(s.cleared[r.key], o)
		if !isListed[o] {
			offers = append(offers, o)
			isListed[o] = true
		}
	}
	return offers
}

// blame suspects the offers that are nearest to each regression. A single suspect is dropped.
// Of several suspects, half are postponed if bisect is set, and all are dropped if not.
func (s *suspicions) blame(d decisions, regressions []regression, trying []*offer, bisect bool) {
	s.blamed = map[findingKey]*offer{}
	if len(regressions) == 0 {
		return
	}
	within := offersByScope(trying)
	var suspected []suspects
	seen := map[scope]bool{}
	for _, r := range regressions {
		nearest := s.nearest(r, within)
		// An offer that causes a regression when tried alone stays dropped, even if another causes the same.
		if len(nearest.offers) == 1 && len(trying) > 1 {
			s.blamed[r.key] = nearest.offers[0]
		}
		if !seen[nearest.scope] {
			suspected = append(suspected, nearest)
			seen[nearest.scope] = true
		}
	}
	slices.SortStableFunc(suspected, func(a, b suspects) int { return int(a.width - b.width) })
	for _, each := range suspected {
		d.suspect(each.offers, bisect)
	}
}

// suspects are some of the offers within a scope.
type suspects struct {
	scope
	offers []*offer
}

// nearest returns the offers in the narrowest scope around a regression that has any.
// It skips the offers that were cleared of that regression, unless all were.
func (s *suspicions) nearest(r regression, within map[scope][]*offer) suspects {
	cleared := s.cleared[r.key]
	for _, around := range r.around {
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

// suspect drops or postpones some of the offers that may have caused one regression.
func (d decisions) suspect(offers []*offer, bisect bool) {
	// An offer that is already taken out may be the cause, and the next run will show that.
	if bisect && slices.ContainsFunc(offers, func(o *offer) bool { return d[o] != undecided }) {
		return
	}
	outcome := dropped
	if bisect && len(offers) > 1 {
		offers = offers[len(offers)/2:]
		outcome = postponed
	}
	for _, o := range offers {
		d[o] = outcome
	}
}
