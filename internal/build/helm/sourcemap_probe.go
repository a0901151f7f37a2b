package helm

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Names cannot show which iteration of a range wrote a field, nor where dict, set or merge have put a value.
// A probe can. It gives each setting that equals the field a mark of its own, renders again,
// and reads the mark that appears in the field.

// Marks are numbers of four digits, which most templates take for a port or a count.
const (
	firstMark = 7001
	maxMarks  = 2000
)

// confirmed returns the setting that a field is a copy of.
// That is the guess, which may be nil, unless a probe finds exactly one setting.
func (r *rendering) confirmed(f field, guess *setting) *setting {
	value := f.node()
	if value == nil || len(f.Steps) == 0 {
		return guess
	}
	toLeaf, leaf := firstLeaf(value)
	if yamlnode.Text(leaf) == "" || !f.mayBeCopied(leaf) {
		return guess
	}
	copies := r.copiesOf(f)
	isSure := guess != nil && isAlike(value, guess.node()) && !f.isAmbiguous(guess, copies)
	if isSure || len(copies) == 0 || len(copies) > maxMarks {
		return guess
	}
	before, after := r.probeOf(copies, toLeaf).cellsOf(f, leaf)
	var marked []*setting
	for i, s := range copies {
		if mark := strconv.Itoa(firstMark + i); strings.Count(after, mark) > strings.Count(before, mark) {
			marked = append(marked, s)
		}
	}
	if len(marked) != 1 {
		return guess
	}
	return marked[0]
}

// isAmbiguous reports whether the names fit another copy as well as the guess: the same key in another
// iteration of a range, or another key that the action also names.
func (f field) isAmbiguous(guess *setting, copies []*setting) bool {
	names := templates.Names{}
	f.originOf(f.node()).addNames(names)
	return slices.ContainsFunc(copies, func(s *setting) bool {
		if s.key() == guess.key() {
			return len(s.path) == len(guess.path) && !slices.Equal(s.path, guess.path)
		}
		return names[s.key()]
	})
}

// mayBeCopied reports whether an action may have written a scalar. The header of a block may be the template's own.
func (f field) mayBeCopied(scalar *yaml.Node) bool {
	return scalar.Line > 0 && (f.originOf(scalar).isAction() || scalar.Style&yaml.LiteralStyle != 0)
}

// firstLeaf returns the first node without children below n, and the path to it in the form of setting.path.
func firstLeaf(n *yaml.Node) (path []string, leaf *yaml.Node) {
	for len(n.Content) > 0 {
		if yamlnode.IsList(n) {
			path = append(path, "0")
			n = n.Content[0]
		} else {
			path = append(path, n.Content[0].Value)
			n = n.Content[1]
		}
	}
	return path, n
}

// isAlike is like isCopy, but ignores the line breaks that nindent leaves around a text.
func isAlike(written, value *yaml.Node) bool {
	isText := strings.Contains(written.Value, "\n")
	return isCopy(written, value) || isText && strings.TrimSpace(written.Value) == strings.TrimSpace(value.Value)
}

// copiesOf lists the user's settings that win in the values, and that a field may be a copy of.
func (r *rendering) copiesOf(f field) (copies []*setting) {
	value := f.node()
	key := f.Steps[len(f.Steps)-1].Key()
	for _, s := range r.settings() {
		hasOtherKey := f.IsAboutKey() && s.step.Key() != key
		if !s.isEditable() || hasOtherKey || lostQuotes(value, s.node()) || !isAlike(value, s.node()) {
			continue
		}
		if whole := s.unmerged(); r.settingAt(whole.path) == whole {
			copies = append(copies, s)
		}
	}
	return copies
}

// unmerged returns the outermost list that contains a setting, since Helm replaces a list as a whole.
// Outside lists, it returns the setting itself.
func (s *setting) unmerged() *setting {
	for len(s.path) > len(s.keys) {
		s = s.parent
	}
	return s
}

// probe has the cells that marks have changed, by the template's name and the cell's index. A cell ends at a line break
// or a comma, so it has one scalar also in JSON. A template is left out if the marks change its number of cells.
type probe map[string]map[int]changedCell

type changedCell struct{ before, after string }

func cellsIn(text string) []string { return strings.Split(strings.ReplaceAll(text, ",", "\n"), "\n") }

// cellsOf returns the changed cells of a field's scalar, without and with the marks.
func (p probe) cellsOf(f field, leaf *yaml.Node) (before, after string) {
	text := f.output.Text
	span := f.Object.Tree.SpanOf(leaf)
	from := f.inOutput(span.From)
	to := f.inOutput(max(span.From, span.To-1))
	if f.isInQuotes { // only its line is known
		rest, _, _ := strings.Cut(text[to:], "\n")
		to += len(rest)
	}
	cellAt := func(offset int) int { return strings.Count(text[:offset], "\n") + strings.Count(text[:offset], ",") }
	for i, last := cellAt(from), cellAt(to); i <= last; i++ {
		if cell, isChanged := p[f.name][i]; isChanged {
			before += cell.before + "\n"
			after += cell.after + "\n"
		}
	}
	return before, after
}

// probeOf renders once for all the fields that have the same copies.
// The probe is empty if the marks make the templates fail.
func (r *rendering) probeOf(copies []*setting, toLeaf []string) probe {
	paths := []string{reads.PathKey(toLeaf)}
	for _, s := range copies {
		paths = append(paths, reads.PathKey(s.path))
	}
	return r.probes.Get(strings.Join(paths, "\n"), func(string) probe {
		marked := r.renderMarked(copies, toLeaf)
		changes := probe{}
		for _, d := range r.documents {
			if _, isDone := changes[d.name]; !isDone && marked[d.name] != nil {
				changes[d.name] = changedCells(d.output.Text, marked[d.name].Text)
			}
		}
		return changes
	})
}

// renderMarked renders with a mark in each copy. It bypasses the memo, which would keep the output of every probe.
func (r *rendering) renderMarked(copies []*setting, toLeaf []string) map[string]*templates.Output {
	marks := map[string]any{}
	for i, s := range copies {
		whole := s.unmerged()
		putMark(ensureSetting(marks, whole), slices.Concat(s.path[len(whole.path)-1:], toLeaf), firstMark+i)
	}
	again := *r
	again.SkipSchema = true
	again.trace = nil
	again.merged = loader.MergeMaps(r.merged, marks)
	capabilities, _ := r.capabilities() // the first rendering has had them
	done, err := again.runTemplates(capabilities, templates.FirstStubs)
	if err != nil {
		return nil
	}
	return done.result.Outputs
}

func changedCells(text, markedText string) map[int]changedCell {
	before, after := cellsIn(text), cellsIn(markedText)
	if len(before) != len(after) {
		return nil
	}
	changed := map[int]changedCell{}
	for i := range before {
		if before[i] != after[i] {
			// The cells are cloned so that the probe does not keep the whole texts in memory.
			changed[i] = changedCell{strings.Clone(before[i]), strings.Clone(after[i])}
		}
	}
	return changed
}

// ensureSetting copies a setting into some values, unless they have it. It returns the mapping that contains it.
func ensureSetting(values map[string]any, s *setting) map[string]any {
	for _, key := range s.keys[:len(s.keys)-1] {
		inner, isMapping := values[key].(map[string]any)
		if !isMapping {
			inner = map[string]any{}
			values[key] = inner
		}
		values = inner
	}
	if values[s.key()] == nil {
		var value any
		_ = json.Unmarshal(yamlnode.AppendJSON(nil, s.node()), &value) // a value that JSON cannot hold gets no mark
		values[s.key()] = value
	}
	return values
}

// putMark changes the scalar at a path of some values. A text stays a text, and anything else becomes a number.
func putMark(value any, path []string, mark int) any {
	switch value := value.(type) {
	case map[string]any:
		if len(path) > 0 {
			value[path[0]] = putMark(value[path[0]], path[1:], mark)
		}
		return value
	case []any:
		for i := range value {
			if len(path) > 0 && path[0] == strconv.Itoa(i) {
				value[i] = putMark(value[i], path[1:], mark)
			}
		}
		return value
	case string:
		return "x" + strconv.Itoa(mark) + value
	}
	return float64(mark)
}
