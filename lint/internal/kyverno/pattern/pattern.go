// Package pattern matches objects against the patterns of Kyverno's classic policies.
package pattern

import (
	"maps"
	"slices"
	"strings"
)

// Pattern is a compiled pattern, or a part of one. It is safe for concurrent use.
type Pattern struct {
	shape shape
	// guards are the anchored keys of a mapping, which are tried first and may cause it to be skipped. fields are its
	// other keys. Both are in the order in which Kyverno tries them.
	guards, fields []entry
	items          []*Pattern
	// accepts tests a value against a scalar. text is that scalar, if it is a string.
	accepts func(value any) bool
	text    string

	hasAnchors bool
	// isLabels is true for the pattern of metadata's labels or annotations, whose keys may have wildcards.
	isLabels bool
}

type shape int

const (
	scalar shape = iota
	mapping
	list
)

// entry is a key of a mapping, with the pattern for its value.
type entry struct {
	anchor anchor
	key    string
	value  *Pattern
}

// anchor is the prefix of a key in parentheses, such as "=(" in "=(hostPath)".
type anchor string

const (
	plain       anchor = ""
	conditional anchor = "("
	equality    anchor = "=("
	existence   anchor = "^("
	negation    anchor = "X("
	global      anchor = "<("
)

var anchors = []anchor{conditional, equality, existence, negation, global}

func parseKey(written string) (anchor, string) {
	if opened, isClosed := strings.CutSuffix(strings.TrimSpace(written), ")"); isClosed {
		for _, a := range anchors {
			if key, has := strings.CutPrefix(opened, string(a)); has && key != "" {
				return a, key
			}
		}
	}
	return plain, written
}

// Compile compiles a pattern in its JSON form. It fails if a reference, such as $(./../name), cannot be resolved.
func Compile(pattern any) (*Pattern, error) {
	c := compiler{root: pattern}
	compiled := c.compile(pattern, nil)
	return compiled, c.err
}

type compiler struct {
	root any
	err  error
}

// compile compiles the part of the pattern that lies at a path. The path's keys are without their anchors.
func (c *compiler) compile(part any, at path) *Pattern {
	switch part := part.(type) {
	case map[string]any:
		return c.compileMapping(part, at)
	case []any:
		p := &Pattern{shape: list}
		for i, item := range part {
			compiled := c.compile(item, append(at, index(i)))
			p.items = append(p.items, compiled)
			p.hasAnchors = p.hasAnchors || compiled.hasAnchors
		}
		return p
	case string:
		text := c.resolve(part, at)
		return &Pattern{accepts: parseExpression(text), text: text}
	}
	return &Pattern{accepts: func(value any) bool { return equals(value, part) }}
}

func (c *compiler) compileMapping(part map[string]any, at path) *Pattern {
	p := &Pattern{shape: mapping, isLabels: at.endsIn("metadata", "labels") || at.endsIn("metadata", "annotations")}
	var anchored []entry
	for _, written := range slices.Sorted(maps.Keys(part)) {
		if _, isText := part[written].(string); p.isLabels && !isText {
			continue // Kyverno drops this key while it expands the wildcards.
		}
		var e entry
		e.anchor, e.key = parseKey(written)
		e.value = c.compile(part[written], append(at, key(e.key)))
		switch {
		case e.anchor != plain && e.anchor != global:
			p.guards = append(p.guards, e)
		case e.anchor == global || e.value.hasAnchors:
			anchored = append(anchored, e)
		default:
			p.fields = append(p.fields, e)
		}
		p.hasAnchors = p.hasAnchors || e.anchor != plain || e.value.hasAnchors
	}
	slices.Reverse(anchored)
	p.fields = append(anchored, p.fields...)
	return p
}
