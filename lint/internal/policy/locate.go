package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// These say how often a policy is asked again for one violation, and for all that it has with one object.
const (
	maxProbes         = 48
	maxProbesOfObject = 256
)

// Fields gives the field of each violation. ask runs their policy on a part of the object.
// The searches start alike, so they share their answers.
func Fields(object Object, violations []Violation, ask func(Object) []Violation) (fields []string) {
	answers := map[string][]Violation{}
	for _, v := range violations {
		recurs := func(part Object) bool {
			if len(answers) >= maxProbesOfObject {
				return true
			}
			text, _ := json.Marshal(part) // it was JSON before
			found, isKnown := answers[string(text)]
			if !isKnown {
				found = ask(part)
				answers[string(text)] = found
			}
			return slices.ContainsFunc(found, v.IsSame)
		}
		if v.Field == "" {
			v.Field = Locate(object, v.decidingCode(), recurs)
		}
		fields = append(fields, v.Field)
	}
	return fields
}

// decidingCode leaves out the image if a policy reads it only to exempt some, as those of Gatekeeper's library do.
func (v Violation) decidingCode() string {
	isAboutImage := strings.Contains(strings.ToLower(v.Message+v.Computed), "image")
	if isAboutImage || !strings.Contains(strings.ToLower(v.Code), "exempt") {
		return v.Code
	}
	return strings.ReplaceAll(v.Code, "image", "")
}

// Locate gives the path of the field that a violation rests on. CEL and Rego do not tell it. So Locate cuts out each
// field that the policy's code names, and asks whether the violation recurs without it.
func Locate(object Object, code string, recurs func(Object) bool) string {
	l := locator{code: []byte(code)}
	content := maps.Clone(object)
	return l.inMapping(content, place{}, func() bool {
		l.probes++
		return l.probes > maxProbes || recurs(content)
	}).path
}

// locator cuts parts out of copies of an object's collections, and puts back what it was given.
type locator struct {
	code   []byte
	probes int
}

// place is a field. Of the steps to it, the decisive ones are those without which the violation is gone.
type place struct {
	path            string
	decisive, steps int
}

func (p place) below(path string, isDecisive bool) place {
	p.path, p.steps = path, p.steps+1
	if isDecisive {
		p.decisive++
	}
	return p
}

func (p place) isBetterThan(other place) bool {
	return p.decisive > other.decisive || p.decisive == other.decisive && p.steps > other.steps
}

// namedKeys leaves out what only tells which object or item is meant, as a message does.
func (l *locator) namedKeys(mapping Object) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(mapping)), func(key string) bool {
		return key == "apiVersion" || key == "kind" || key == "name" || !yamltext.HasWord(l.code, key)
	})
}

// inMapping may change the mapping, which is part of the object that recurs judges.
func (l *locator) inMapping(mapping Object, at place, recurs func() bool) place {
	best := at
	var decisive []string
	for _, key := range l.namedKeys(mapping) {
		value := mapping[key]
		delete(mapping, key)
		if !recurs() {
			mapping[key], decisive = value, append(decisive, key)
			continue
		}
		// It stays out, so that a second fault in it does not hide the one that is left.
		if named := l.deepestNamed(value, at.below(yamlnode.JoinPath(at.path, key), false)); named.isBetterThan(best) {
			best = named
		}
	}
	for _, key := range decisive {
		value := mapping[key]
		put := func(part any) { mapping[key] = part }
		if found := l.in(value, at.below(yamlnode.JoinPath(at.path, key), true), put, recurs); found.isBetterThan(best) {
			best = found
		}
		put(value)
	}
	return best
}

// in searches a decisive value. put gives the object another value in its place.
func (l *locator) in(value any, at place, put func(any), recurs func() bool) place {
	switch value := value.(type) {
	case Object:
		own := maps.Clone(value)
		put(own)
		return l.inMapping(own, at, recurs)
	case []any:
		if put([]any{}); recurs() {
			return at // the policy wants an item that is not there
		}
		for i, item := range value {
			putAlone := func(part any) { put([]any{part}) }
			if putAlone(item); l.probes < maxProbes && recurs() {
				return l.in(item, at.below(fmt.Sprintf("%s[%d]", at.path, i), true), putAlone, recurs)
			}
		}
	}
	return at
}

// deepestNamed follows the code's words alone, as for a field that must be there and is wrong.
func (l *locator) deepestNamed(value any, at place) place {
	best := at
	mapping, _ := value.(Object)
	for _, key := range l.namedKeys(mapping) {
		field := at.below(yamlnode.JoinPath(at.path, key), false)
		if found := l.deepestNamed(mapping[key], field); found.isBetterThan(best) {
			best = found
		}
	}
	return best
}
