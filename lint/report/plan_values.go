package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// The sizes, in bytes, above which a value is shown in a shorter form.
const (
	// maxInline limits a list or a mapping as JSON. A longer one is compared as lines of YAML.
	maxInline = 400
	// maxLine limits one line. Of a longer one, only the size is shown.
	maxLine = 1 << 10
	// maxDiff limits a line diff. In place of a longer one, each side is shown inline or by its size.
	maxDiff = 8 << 10
)

// shownField is a changed field as text and Markdown show it. Its texts have no control characters.
// It has either lines, or a summary, or one or both of old and new.
type shownField struct {
	sign, name string
	lines      []diffLine
	summary    string
	old, new   string
}

func showField(field finding.FieldChange) shownField {
	shown := shownField{sign: signOf(field), name: printable(field.Field), summary: field.Summary}
	show := inline
	if strings.HasPrefix(field.Field, "binaryData") {
		show = binarySize
	} else if lines := lineDiffOf(field.Old, field.New); lines != nil && sizeOf(lines) <= maxDiff {
		shown.lines = lines
		return shown
	}
	shown.old, shown.new = show(field.Old), show(field.New)
	if shown.old == shown.new && !bytes.Equal(field.Old, field.New) {
		shown.summary = "changed, at the same size " + shown.old
		shown.old, shown.new = "", ""
	}
	return shown
}

// signOf says whether a field is added, removed or changed.
func signOf(field finding.FieldChange) string {
	switch {
	case field.Old == nil && field.New != nil:
		return signAdded
	case field.New == nil && field.Old != nil:
		return signRemoved
	}
	return signChanged
}

func sizeOf(lines []diffLine) (size int) {
	for _, line := range lines {
		size += len(line.text) + 1
	}
	return size
}

// inline returns a value on one line or, if it is too long, its size. It returns "" for an absent value.
func inline(value json.RawMessage) string {
	if len(value) <= maxLine {
		return printable(string(value))
	}
	text, isText := textOf(value)
	if !isText {
		text = string(value)
	}
	return "(" + count(len(text), "byte") + ")"
}

// binarySize describes the size of the data that a value holds in base64.
func binarySize(value json.RawMessage) string {
	var data []byte
	if json.Unmarshal(value, &data) != nil {
		return inline(value) // it is absent, masked or a whole mapping
	}
	return "(" + count(len(data), "byte") + " of binary data)"
}

func textOf(value json.RawMessage) (text string, isText bool) {
	isText = bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil
	return text, isText
}

// linesOf returns the lines of both sides, with their line breaks, and whether they are best compared as lines.
// That is so for strings of several lines, and for lists and mappings that are too long for one line.
func linesOf(old, new json.RawMessage) (before, after []string, hasLines bool) {
	convert := textOf
	if isCollection(old) && len(old) > maxInline || isCollection(new) && len(new) > maxInline {
		convert = yamlOf
	}
	was, wasConverted := convert(old)
	now, isConverted := convert(new)
	before = slices.Collect(strings.Lines(was))
	after = slices.Collect(strings.Lines(now))
	bothConvert := (wasConverted || old == nil) && (isConverted || new == nil)
	return before, after, bothConvert && max(len(before), len(after)) > 1
}

func isCollection(value json.RawMessage) bool {
	return len(value) > 0 && (value[0] == '[' || value[0] == '{')
}

func yamlOf(value json.RawMessage) (text string, isConverted bool) {
	var tree yaml.Node
	if value == nil || yaml.Unmarshal(value, &tree) != nil {
		return "", false
	}
	yamlnode.Unstyle(&tree)
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&tree), encoder.Close())
	return out.String(), err == nil
}
