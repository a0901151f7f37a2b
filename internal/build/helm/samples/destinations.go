package samples

import (
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// destination is the field of an object that a template writes a value into,
// as far as the text before the action shows.
type destination struct {
	// keys lead to the field, leaving out the items of lists and the key spec.
	// The first is the object's kind, if the template has it shortly above.
	keys []string
	// isWhole says that the value is all of the field, and not a part of some text.
	isWhole bool
	// isEncoded says that it is written as YAML or JSON.
	isEncoded bool
}

// takesAnyText reports whether the API server would take any word there.
func (d destination) takesAnyText() bool {
	isFree := func(key string) bool {
		return slices.Contains([]string{"data", "stringData", "args", "command", "value", "labels", "annotations"}, key)
	}
	return !d.isWhole || slices.ContainsFunc(d.keys, isFree)
}

var (
	// lineStart matches a line's indentation with the dashes of items, and then any key.
	lineStart   = lazy.Regexp(`^( *(?:- +)*)(?:([\w./-]+):(?: +|$))?`)
	indentation = lazy.Regexp(`indent +(\d+)`)
	// control matches the actions that write nothing.
	control = lazy.Regexp(`\{\{-? *(?:if|else|end|with|range|\$\w+ *:?=|/\*)[^}]*\}\}`)
)

// maxLookBack is how many bytes before an action are searched for its keys. maxLine is the longest line that is read.
const (
	maxLookBack = 16 << 10
	maxLine     = 500
)

// destinationAt reads the destination of the action around an offset in a template's text.
// isList matters because YAML lets a list be indented as far as its key, while a mapping must be indented further.
func destinationAt(text string, offset int, isList bool) destination {
	before := text[max(0, offset-maxLookBack):offset]
	before = before[:max(0, strings.LastIndex(before, "{{"))]
	above, line := cutLastLine(before)
	rest, _, _ := strings.Cut(text[offset:min(len(text), offset+maxLine)], "\n")
	action, after, _ := strings.Cut(rest, "}}")
	if len(line) > maxLine {
		return destination{}
	}

	start := lineStart().FindStringSubmatch(line)
	d := destination{isWhole: isBare(line[len(start[0]):]) && isBare(after)}
	indent := len(start[1])
	if start[2] != "" {
		d.keys = []string{start[2]}
	} else if match := indentation().FindStringSubmatch(action); match != nil {
		indent, _ = strconv.Atoi(match[1])
		if isList {
			indent++
		}
	}
	if strings.Contains(start[1], "-") {
		indent = strings.Index(start[1], "-") + 1
	}
	d.keys = append(keysAbove(above, indent), d.keys...)
	return d
}

// isBare reports whether some text beside an action adds nothing to its value.
func isBare(text string) bool {
	return strings.Trim(control().ReplaceAllString(text, ""), "\"' \r") == ""
}

// keysAbove lists the keys that would enclose a line with some indentation, if it came right after a text.
func keysAbove(text string, indent int) (keys []string) {
	for text != "" {
		var line string
		text, line = cutLastLine(text)
		if kind, isKind := strings.CutPrefix(line, "kind: "); isKind {
			keys = append(keys, kind)
			break
		}
		if strings.Contains(line, "define \"") {
			break
		}
		if indent == 0 || len(line)-len(strings.TrimLeft(line, " ")) >= indent || len(line) > maxLine {
			continue
		}
		start := lineStart().FindStringSubmatch(line)
		value := line[len(start[0]):]
		if start[2] != "" && len(start[1]) < indent && (value == "" || strings.ContainsAny(value[:1], "{|>")) {
			indent = len(start[1])
			if start[2] != "spec" {
				keys = append(keys, start[2])
			}
		}
		if dash := strings.Index(start[1], "-"); dash >= 0 {
			indent = min(indent, dash+1)
		}
	}
	slices.Reverse(keys)
	return keys
}

func cutLastLine(text string) (above, line string) {
	end := strings.LastIndexByte(text, '\n')
	return text[:max(0, end)], strings.TrimSuffix(text[end+1:], "\r")
}
