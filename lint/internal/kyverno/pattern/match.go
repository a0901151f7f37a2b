package pattern

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// outcome is the verdict on a part of an object. Of two outcomes, the greater one prevails.
type outcome int

const (
	// unmet is a condition that does not hold. The mapping that has the condition is skipped.
	unmet outcome = iota
	// skipped is a mapping or a list that the pattern does not apply to.
	skipped
	passed
	failed
)

// matcher is the state of one match.
type matcher struct {
	// at is the path of the current value, and fault is the path of the last value that failed.
	at, fault path
	caveat    string
	steps     int64
	// inCondition is true inside a condition. There a match counts against the object, since the rest of the pattern
	// then applies.
	inCondition bool
	// dependsOnPlaceholder is true if a placeholder has counted against the object.
	dependsOnPlaceholder bool
	// anchorKeyFound records, for the key of each conditional and existence anchor so far, whether the object had it.
	anchorKeyFound map[string]bool
	// isNegated is true if the object has a key that a negation anchor forbids.
	isNegated bool
}

// canCompare counts the steps that a comparison may take, and reports whether the total is within MaxSteps.
func (m *matcher) canCompare(wanted, text string) bool {
	m.steps += int64(len(wanted)+1) * int64(len(text)+stepsPerValue)
	return m.steps <= MaxSteps
}

// require returns passed, or records the current path as the fault and returns failed.
func (m *matcher) require(holds bool) outcome {
	if holds {
		return passed
	}
	m.fault = append(m.fault[:0], m.at...)
	return failed
}

func (m *matcher) match(p *Pattern, value any) outcome {
	text, _ := value.(string)
	if !m.canCompare(p.text, text) {
		return failed
	}
	object, isMapping := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case p.shape == mapping && isMapping:
		return m.matchMapping(p, object)
	case p.shape == list && isList && len(p.items) > 0:
		return m.matchList(p, items)
	case p.shape == scalar && isList:
		return m.matchItems(items, func(int) *Pattern { return p })
	}
	holds := p.shape == scalar && p.accepts(value)
	takesAnyText := p.text == "*" || p.text == "?*"
	if holds == m.inCondition && !takesAnyText && placeholder.In(text, placeholder.Variable|placeholder.Encrypted) {
		m.dependsOnPlaceholder = true
	}
	return m.require(holds)
}

func (m *matcher) matchList(p *Pattern, items []any) outcome {
	switch {
	case p.items[0].shape != list:
		// Kyverno matches every item against the first pattern, and ignores the other patterns.
		return m.matchItems(items, func(int) *Pattern { return p.items[0] })
	case len(items) < len(p.items):
		return m.require(false)
	}
	return m.matchItems(items[:len(p.items)], func(i int) *Pattern { return p.items[i] })
}

// matchItems skips a list only if it skips every item.
func (m *matcher) matchItems(items []any, patternAt func(int) *Pattern) outcome {
	if len(items) == 0 {
		return passed
	}
	worst := skipped
	for i := 0; i < len(items) && worst != failed; i++ {
		m.at = append(m.at, index(i))
		worst = max(worst, m.match(patternAt(i), items[i]))
		m.at = m.at[:len(m.at)-1]
	}
	return worst
}

func (m *matcher) matchMapping(p *Pattern, object map[string]any) outcome {
	for _, guard := range p.guards {
		if _, isPresent := object[guard.key]; guard.anchor == conditional || guard.anchor == existence {
			m.anchorKeyFound[guard.key] = m.anchorKeyFound[guard.key] || isPresent
		}
	}
	worst := skipped
	for _, guard := range p.guards {
		switch result := m.matchKeys(p, guard, object); result {
		case unmet:
			return skipped
		case failed:
			return failed
		default:
			worst = max(worst, result)
		}
	}
	if len(p.guards) > 0 && worst == skipped {
		return skipped
	}
	for _, field := range p.fields {
		if result := m.matchKeys(p, field, object); result != passed {
			return result
		}
	}
	return passed
}

// matchKeys is matchEntry for a key that may have wildcards. Kyverno picks any one of the keys that match.
func (m *matcher) matchKeys(p *Pattern, e entry, object map[string]any) outcome {
	var results []outcome
	if p.isLabels && strings.ContainsAny(e.key, "*?") {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if m.canCompare(e.key, name) && Wildcard(e.key, name) {
				results = append(results, m.matchEntry(entry{e.anchor, name, e.value}, object))
			}
		}
	}
	if len(results) == 0 {
		return m.matchEntry(e, object)
	}
	if slices.Min(results) != slices.Max(results) {
		m.caveat = "several keys fit " + e.key + ", and Kyverno takes one of them by chance"
	}
	return slices.Max(results)
}

func (m *matcher) matchEntry(e entry, object map[string]any) outcome {
	m.at = append(m.at, key(e.key))
	defer func() { m.at = m.at[:len(m.at)-1] }()
	m.steps += stepsPerValue

	value, isPresent := object[e.key]
	switch {
	case e.anchor == plain && e.value.text == "*":
		return m.require(value != nil)
	case e.anchor == plain:
		return m.match(e.value, value)
	case !isPresent && e.anchor == conditional:
		return unmet
	case !isPresent:
		return passed
	case e.anchor == negation:
		m.isNegated = true
		return m.require(false)
	case e.anchor == existence:
		return m.require(m.hasEach(e.value, value))
	case e.anchor == equality:
		return m.match(e.value, value)
	}
	defer func(was bool) { m.inCondition = was }(m.inCondition)
	m.inCondition = true
	if m.match(e.value, value) != passed {
		return unmet
	}
	return passed
}

// hasEach implements the existence anchor. It reports whether each pattern in the list p passes for some item of value.
func (m *matcher) hasEach(p *Pattern, value any) bool {
	items, isList := value.([]any)
	if !isList || p.shape != list {
		return false
	}
	for _, wanted := range p.items {
		passes := func(item any) bool { return m.match(wanted, item) == passed }
		if wanted.shape != mapping || !slices.ContainsFunc(items, passes) {
			return false
		}
	}
	return true
}
