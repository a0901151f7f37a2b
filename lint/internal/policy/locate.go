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

// A probe runs a policy again on a part of an object. These limit the probes for one violation and for one object.
const (
	maxProbes         = 48
	maxProbesOfObject = 256
)

// LocateAll returns the path of the field that causes each violation. ask runs the violations' policy on a part of the
// object. The searches for different violations start with the same probes, so the answers are cached.
func LocateAll(object Object, violations []Violation, ask func(Object) []Violation) (fields []string) {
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

// decidingCode returns the code in which to look for field names. It removes the word "image" if the policy reads the
// image only to exempt some containers, as the policies of Gatekeeper's library do.
func (v Violation) decidingCode() string {
	isAboutImage := strings.Contains(strings.ToLower(v.Message+v.Computed), "image")
	if isAboutImage || !strings.Contains(strings.ToLower(v.Code), "exempt") {
		return v.Code
	}
	return strings.ReplaceAll(v.Code, "image", "")
}

// Locate returns the path of the field that causes a violation, which neither CEL nor Rego reports. It cuts out each
// field that the policy's code names, and asks whether the violation recurs without that field.
func Locate(object Object, code string, recurs func(Object) bool) string {
	l := locator{code: []byte(code)}
	content := maps.Clone(object)
	probe := func() bool {
		l.probes++
		return l.probes > maxProbes || recurs(content)
	}
	return l.inMapping(content, candidate{}, probe).path
}

// locator is the state of one search. It cuts fields out of shallow copies, and never changes the original object.
type locator struct {
	code   []byte
	probes int
}

// candidate is a field that may be the cause of the violation.
type candidate struct {
	path string
	// steps is the length of the path.
	steps int
	// decisive counts the steps whose removal makes the violation go away.
	decisive int
}

func (c candidate) below(path string, isDecisive bool) candidate {
	c.path = path
	c.steps++
	if isDecisive {
		c.decisive++
	}
	return c
}

func (c candidate) isBetterThan(other candidate) bool {
	return c.decisive > other.decisive || c.decisive == other.decisive && c.steps > other.steps
}

// namedKeys returns a mapping's keys that the code mentions, in order. It leaves out the keys that only identify an
// object or an item, which a policy reads for its message.
func (l *locator) namedKeys(mapping Object) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(mapping)), func(key string) bool {
		return key == "apiVersion" || key == "kind" || key == "name" || !yamltext.HasWord(l.code, key)
	})
}

// inMapping searches a mapping, and may change it. The mapping is part of the object that recurs judges.
func (l *locator) inMapping(mapping Object, at candidate, recurs func() bool) candidate {
	best := at
	var decisive []string
	for _, key := range l.namedKeys(mapping) {
		value := mapping[key]
		delete(mapping, key)
		if !recurs() {
			mapping[key] = value
			decisive = append(decisive, key)
			continue
		}
		// The field stays out, so that a second fault in it does not hide the fault that is left.
		field := at.below(yamlnode.JoinPath(at.path, key), false)
		if named := l.deepestNamed(value, field); named.isBetterThan(best) {
			best = named
		}
	}
	for _, key := range decisive {
		value := mapping[key]
		put := func(part any) { mapping[key] = part }
		field := at.below(yamlnode.JoinPath(at.path, key), true)
		if found := l.inValue(value, field, put, recurs); found.isBetterThan(best) {
			best = found
		}
		put(value)
	}
	return best
}

// inValue searches a value whose removal makes the violation go away. put replaces that value in the object.
func (l *locator) inValue(value any, at candidate, put func(any), recurs func() bool) candidate {
	switch value := value.(type) {
	case Object:
		own := maps.Clone(value)
		put(own)
		return l.inMapping(own, at, recurs)
	case []any:
		put([]any{})
		if recurs() {
			return at // The policy wants an item that is not there.
		}
		for i, item := range value {
			putAlone := func(part any) { put([]any{part}) }
			putAlone(item)
			if l.probes < maxProbes && recurs() {
				return l.inValue(item, at.below(fmt.Sprintf("%s[%d]", at.path, i), true), putAlone, recurs)
			}
		}
	}
	return at
}

// deepestNamed returns the deepest field whose keys the code mentions, without probing. Probes cannot find a required
// field with a wrong value, since the violation recurs without the field too.
func (l *locator) deepestNamed(value any, at candidate) candidate {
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
