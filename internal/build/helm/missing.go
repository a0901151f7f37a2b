package helm

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file distinguishes a template that lacks a value, which its deployer may still give, from one that is wrong.

// callStack is a node of a template followed by the actions that included it, the innermost first.
type callStack []*templates.Node

// missingValue names the value that a node reads, given that the node found nothing there. The name is empty if the
// node reads no value, or one whose key is a typo. For a typo, help suggests the key that was meant.
func (r *rendering) missingValue(m *member, nodes callStack) (name, help string) {
	isHandedValues := slices.ContainsFunc(nodes[1:], func(caller *templates.Node) bool {
		return slices.ContainsFunc(caller.Paths(), func(path []string) bool { return slices.Contains(path, "Values") })
	})
	for _, path := range nodes[0].Paths() {
		switch at := slices.Index(path, "Values"); {
		case at >= 0:
			if meant := r.meantKey(slices.Concat(m.keys, path[at+1:])); meant != "" {
				return "", suggest.Question(meant)
			}
			name = cmp.Or(name, "."+strings.Join(path[at:], "."))
		case isHandedValues && (len(path) == 0 || !unicode.IsUpper(rune(path[0][0]))): // not .Release or the like
			name = cmp.Or(name, "."+strings.Join(path, "."))
		}
	}
	return name, ""
}

// meantKey takes a path that the values lack. It returns the similar key with which they would have it, or "".
func (r *rendering) meantKey(path []string) string {
	known := 0
	if s := r.settingAt(path); s != nil {
		known = len(s.path)
	}
	if known == len(path) || path[known] == templates.AnyKey {
		return ""
	}
	meant := slices.Clone(path)
	meant[known] = suggest.Nearest(path[known], r.defaultKeys(path[:known]))
	if s := r.settingAt(meant); s == nil || len(s.path) < len(meant) {
		return ""
	}
	return meant[known]
}

// missingValueOf names the missing value that makes a template fail. See missingValue.
func (r *rendering) missingValueOf(failure *templates.Failure) (name, help string) {
	if len(failure.Callers) == 0 {
		return "", ""
	}
	owner := r.ownerOf(failure)
	if failure.OnNil || failure.InFunction && r.readsBlank(owner, failure.Callers[0]) {
		return r.missingValue(owner, failure.Callers)
	}
	return "", ""
}

// ownerOf returns the chart whose template led to a failure. The failure must have callers.
func (r *rendering) ownerOf(failure *templates.Failure) *member {
	owner, _ := r.fileOf(failure.Callers[len(failure.Callers)-1].File)
	return owner
}

// readsBlank reports whether a node reads a value that is empty or absent.
func (r *rendering) readsBlank(m *member, n *templates.Node) bool {
	return slices.ContainsFunc(n.Paths(), func(path []string) bool {
		at := slices.Index(path, "Values")
		if at < 0 || at == len(path)-1 || slices.Contains(path, templates.AnyKey) {
			return false
		}
		path = slices.Concat(m.keys, path[at+1:])
		s := r.settingAt(path)
		return s == nil || len(s.path) < len(path) || isBlank(s.node())
	})
}

// mappingToComplete returns the user's mapping that lacks the value which a subchart requires, or nil.
// Many charts may share the subchart, and each needs a change of its own. The outer chart's values.yaml is preferred
// to the given values, since one change there serves every release.
func (r *rendering) mappingToComplete(failure *templates.Failure) *setting {
	if len(failure.Callers) == 0 {
		return nil
	}
	m := r.ownerOf(failure)
	for _, path := range failure.Callers[0].Paths() {
		if len(m.keys) == 0 || len(path) == 0 || path[0] != "Values" || slices.Contains(path, "global") {
			continue
		}
		wanted := slices.Concat(m.keys, path[1:])
		holders := slices.DeleteFunc(slices.Clone(r.settings()), func(s *setting) bool {
			return !s.isEditable() || s.tree.defaultsOf == m || !startsWith(wanted, s.path)
		})
		if len(holders) > 0 {
			outermost := holders[len(holders)-1].tree
			holders = slices.DeleteFunc(holders, func(s *setting) bool { return s.tree != outermost })
			return holders[len(holders)-1]
		}
	}
	return nil
}

// passesOnBlank reports whether a document is a deployer into which an empty value was written.
func (r *rendering) passesOnBlank(d *document) bool {
	if !load.MayDeploy([]byte(d.text)) {
		return false
	}
	blanks := blanksIn(d.output, d.from, d.from+len(d.text), nil)
	return r.firstMissing(d.member, slices.DeleteFunc(blanks, callStack.isControl)) != ""
}

// firstMissing names the first value that one of some blank nodes lacks, or returns "".
func (r *rendering) firstMissing(m *member, blanks []callStack) string {
	for _, nodes := range blanks {
		if name, _ := r.missingValue(m, nodes); name != "" {
			return name
		}
	}
	return ""
}

// blankIn names an empty or absent value that was written into a field, or returns "".
// s is the setting that the field comes from, or nil.
func (r *rendering) blankIn(f field, s *setting) string {
	node := f.node()
	if node != nil && node.Kind != yaml.ScalarNode && !isBlank(node) {
		return ""
	}
	if s != nil && node != nil && isBlank(s.node()) && isBlank(node) {
		return ".Values." + strings.Join(s.path, ".")
	}
	from, to := f.extent()
	blanks := blanksIn(f.output, from, to, nil)
	// An if, a with or a range can only be the cause of an empty field that no action has written.
	if isWritten := slices.ContainsFunc(blanks, callStack.prints); isWritten || node == nil || !isBlank(node) {
		blanks = slices.DeleteFunc(blanks, callStack.isControl)
	}
	return r.firstMissing(f.member, blanks)
}

// blankBelow is blankIn for a fault of a mapping, whose message names one of the mapping's keys.
// It names the missing value that has left that key empty or out.
func (r *rendering) blankBelow(f field, message string) string {
	mapping := f.node()
	if !yamlnode.IsMapping(mapping) || len(f.Steps) == 0 {
		return ""
	}
	from, _ := f.extent()
	to := endOfBlock(f.output.Text, from)
	for _, key := range keysNamedIn(message) {
		if i := slices.Index(mapping.Content, yamlnode.Get(mapping, key)); i >= 0 {
			inner := f
			inner.Steps = append(slices.Clip(f.Steps), yamlnode.Step{Parent: mapping, Index: i})
			if name := r.blankIn(inner, nil); name != "" && isBlank(inner.node()) {
				return name
			}
			continue
		}
		for _, nodes := range blanksIn(f.output, from, to, nil) {
			if nodes[0].Guards(key+":") && r.readsBlank(f.member, nodes[0]) {
				name, _ := r.missingValue(f.member, nodes)
				return name
			}
		}
	}
	return ""
}

// namedKey matches the field that the API server says is required, and the fields that it puts in back quotes.
var namedKey = lazy.Regexp("(\\w+): Required value|`(\\w+)`")

func keysNamedIn(message string) (keys []string) {
	for _, match := range namedKey().FindAllStringSubmatch(message, -1) {
		keys = append(keys, match[1]+match[2])
	}
	return keys
}

func (c callStack) prints() bool { return c[0].Prints() }

func (c callStack) isControl() bool { return !c.prints() }

// endOfBlock returns the offset of the first later line that is indented no further than the key at an offset.
func endOfBlock(text string, key int) int {
	start, end := lineAround(text, key)
	for line := range strings.Lines(text[end:]) {
		if rest := strings.TrimLeft(line, " "); strings.TrimSpace(rest) != "" && len(line)-len(rest) <= key-start {
			break
		}
		end += len(line)
	}
	return end
}

// blanksIn lists the nodes that wrote nothing between two offsets of an output, including those in its includes.
func blanksIn(output *templates.Output, from, to int, outer callStack) (blanks []callStack) {
	for _, blank := range output.Blanks {
		if from <= blank.At && blank.At <= to {
			blanks = append(blanks, slices.Concat(callStack{blank.Node}, outer))
		}
	}
	for _, piece := range output.PiecesIn(from, to) {
		text := output.Text[piece.From:piece.To]
		callers := slices.Concat(callStack{piece.Node}, outer)
		if !strings.Contains(strings.TrimSpace(text), "\n") {
			for _, call := range piece.Calls {
				blanks = append(blanks, blanksIn(call, 0, len(call.Text), callers)...)
			}
		} else if call, at := findLine(text, max(0, from-piece.From), piece.Calls); call != nil {
			start, end := lineAround(call.Text, min(at, len(call.Text)))
			blanks = append(blanks, blanksIn(call, start, end, callers)...)
		}
	}
	return blanks
}
