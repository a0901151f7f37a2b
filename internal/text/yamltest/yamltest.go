// Package yamltest supports property tests. It writes one tree in the many styles that people use.
package yamltest

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

// Check is rapid.Check with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	if err := flag.Set("rapid.nofailfile", "true"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

// Read returns a document's value as kubectl reads it.
func Read(t rapid.TB, text string) (value any) {
	t.Helper()
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return value
}

// Print writes a mapping, as Read returns it, in random styles. With aliases, equal parts may share an anchor.
func Print(t *rapid.T, mapping any, aliases bool) string {
	p := &printer{t: t, aliases: aliases, step: rapid.SampledFrom([]string{"  ", "    ", " "}).Draw(t, "step")}
	var text string
	switch rapid.IntRange(0, 9).Draw(t, "form") {
	case 7:
		text = p.flow(mapping, "")
	case 8:
		text = compact(mapping)
	case 9:
		var spread bytes.Buffer
		_ = json.Indent(&spread, []byte(compact(mapping)), "", p.step) // its input is valid
		text = spread.String()
	default:
		text = p.entries(mapping, "")
	}
	if strings.HasSuffix(text, "\n") || !p.sometimes() {
		text += "\n"
	}
	if p.sometimes() {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if got := Read(t, text); !reflect.DeepEqual(got, mapping) {
		t.Fatalf("wrote %s as\n%s", compact(mapping), text)
	}
	return text
}

func compact(value any) string {
	text, _ := json.Marshal(value) // it came from JSON
	return string(text)
}

// printer writes YAML, and draws each choice of style from t.
type printer struct {
	t       *rapid.T
	step    string
	aliases bool
	// anchors contains the values of &a0, &a1 and so on.
	anchors  []any
	comments int
	// inBlockScalar is set if the last line belongs to a block scalar, which could swallow the lines that follow.
	inBlockScalar bool
}

func (p *printer) sometimes() bool { return rapid.IntRange(0, 3).Draw(p.t, "odd") == 2 }

func (p *printer) comment() string {
	if !p.sometimes() {
		return ""
	}
	p.comments++
	return fmt.Sprintf("  # nöte %d: [«", p.comments)
}

// lineBreak starts a line, perhaps after blank lines and comments.
func (p *printer) lineBreak(indent string) string {
	text := "\n"
	if !p.inBlockScalar && p.sometimes() {
		gaps := []string{"\n", "# margin\n", indent + "     # deep\n", "\n" + indent + "   # apart\n"}
		text += rapid.SampledFrom(gaps).Draw(p.t, "gap")
	}
	if comment := p.comment(); comment != "" {
		text += indent + comment[2:] + "\n"
	}
	p.inBlockScalar = false
	return text + indent
}

// shared writes a value as an alias, or else calls spell to write it, perhaps with a new anchor.
func (p *printer) shared(value any, spell func(anchor string) string) string {
	isEqual := func(anchored any) bool { return reflect.DeepEqual(anchored, value) }
	if i := slices.IndexFunc(p.anchors, isEqual); i >= 0 && !p.sometimes() {
		return fmt.Sprintf(" *a%d ", i)
	}
	if !p.aliases || !rapid.Bool().Draw(p.t, "anchor") {
		return spell("")
	}
	i := len(p.anchors)
	p.anchors = append(p.anchors, p) // no value may refer to this anchor until its text has ended
	defer func() { p.anchors[i] = value }()
	return spell(fmt.Sprintf(" &a%d", i))
}

// keys orders a mapping's keys, and may leave some to a << entry.
func (p *printer) keys(mapping map[string]any) (merge string, keys []string) {
	keys = rapid.Permutation(slices.Sorted(maps.Keys(mapping))).Draw(p.t, "keys")
	isAbsent := func(key string) bool { return !slices.Contains(keys, key) }
	for i, anchor := range p.anchors {
		base, _ := anchor.(map[string]any)
		lacking := slices.ContainsFunc(slices.Collect(maps.Keys(base)), isAbsent)
		if len(base) > 0 && !lacking && !p.sometimes() {
			return fmt.Sprintf("<<: *a%d ", i), slices.DeleteFunc(keys, func(key string) bool {
				inherited, ok := base[key]
				return ok && reflect.DeepEqual(inherited, mapping[key])
			})
		}
	}
	return "", keys
}

func (p *printer) entries(collection any, indent string) (text string) {
	add := func(entry func() string) {
		if text != "" {
			text += p.lineBreak(indent)
		}
		text += entry()
	}
	if mapping, ok := collection.(map[string]any); ok {
		merge, keys := p.keys(mapping)
		text = merge
		for _, key := range keys {
			add(func() string { return p.scalar(key) + ":" + p.block(mapping[key], indent, false) })
		}
		return text
	}
	for _, item := range collection.([]any) {
		add(func() string { return "-" + p.block(item, indent, true) })
	}
	return text
}

func (p *printer) block(value any, indent string, afterDash bool) string {
	return p.shared(value, func(anchor string) string {
		text, _ := value.(string)
		kind := reflect.ValueOf(value).Kind()
		switch isCollection := kind == reflect.Map || kind == reflect.Slice; {
		case value == nil && p.sometimes():
			return anchor + p.comment()
		case text != "" && text[0] > ' ' && (strings.Contains(text, "\n") || p.sometimes()):
			return anchor + p.blockScalar(text, indent+p.step)
		case !isCollection || reflect.ValueOf(value).Len() == 0 || p.sometimes():
			return anchor + " " + p.flow(value, indent+p.step) + p.comment()
		case afterDash && anchor == "" && !p.sometimes():
			return p.step + p.entries(value, indent+" "+p.step)
		case afterDash || kind == reflect.Map || p.sometimes():
			indent += p.step
		}
		return anchor + p.comment() + p.lineBreak(indent) + p.entries(value, indent)
	})
}

func (p *printer) blockScalar(text, indent string) string {
	body, ends := strings.CutSuffix(text, "\n")
	header := " |"
	if !strings.Contains(body, "\n") && p.sometimes() {
		header = " >"
	}
	if strings.HasSuffix(body, "\n") || ends && p.sometimes() {
		header += "+"
	} else if !ends {
		header += "-"
	}
	header += p.comment()
	for line := range strings.SplitSeq(body, "\n") {
		header += "\n" + strings.Repeat(indent, min(1, len(line))) + line
	}
	p.inBlockScalar = true
	return header
}

func (p *printer) flow(value any, indent string) string {
	var entries []string
	inner := func(value any) string {
		return p.shared(value, func(anchor string) string { return anchor + " " + p.flow(value, indent+p.step) })
	}
	open, end := "[", "]"
	switch value := value.(type) {
	case map[string]any:
		merge, keys := p.keys(value)
		open, end = "{", "}"
		if merge != "" {
			entries = append(entries, merge)
		}
		for _, key := range keys {
			entries = append(entries, p.scalar(key)+":"+inner(value[key]))
		}
	case []any:
		for _, item := range value {
			entries = append(entries, inner(item)[1:])
		}
	default:
		return p.scalar(value)
	}
	if !p.sometimes() {
		return open + strings.Join(entries, ", ") + end
	}
	for i, entry := range entries {
		open += p.lineBreak(indent+p.step) + entry
		if i < len(entries)-1 || p.sometimes() {
			open += ","
		}
		open += p.comment()
	}
	return open + "\n" + indent + end
}

var plain = regexp.MustCompile(`^\pL[\pL\d./@-]{3,}(?::[\w.]+| \pL+)?$`)

func (p *printer) scalar(value any) string {
	text, isString := value.(string)
	switch {
	case !isString || strings.Contains(text, "\n") || p.sometimes():
		return compact(value)
	case !plain.MatchString(text) || slices.Contains([]string{"true", "false", "null"}, text) || p.sometimes():
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}
