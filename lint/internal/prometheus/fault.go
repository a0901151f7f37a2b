package prometheus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/prometheus/prometheus/promql/parser"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// fault is one of the loader's errors, with its location in the rule.
type fault struct {
	node          *yaml.Node
	substring     finding.Substring
	message, help string
	// isSyntaxError means that the expression does not parse.
	isSyntaxError bool
}

// Only the wording of the loader's errors shows which field is at fault.
var (
	templateError   = lazy.Regexp(`(?s)^(label|annotation) (".*?"): template: .*?:(\d+): (.*)`)
	nameError       = lazy.Regexp(`(?s)^invalid (label|annotation) name: (.*)`)
	fieldError      = lazy.Regexp(`field '(\w+)'|^only one of '(\w+)'|(record)ing rule name`)
	unknownFunction = lazy.Regexp(`^unknown function with name "(\w+)"`)
)

func faultOf(rule *yaml.Node, err error) fault {
	if errs, isSyntaxError := errors.AsType[parser.ParseErrors](err); isSyntaxError {
		return expressionFault(yamlnode.Get(rule, "expr"), errs[0])
	}
	if match := templateError().FindStringSubmatch(err.Error()); match != nil {
		name, _ := strconv.Unquote(match[2])
		line, _ := strconv.Atoi(match[3])
		node := cmp.Or(yamlnode.Get(rule, match[1]+"s", name), rule)
		message := fmt.Sprintf("Prometheus cannot parse the template of the %s %q: %s", match[1], name, match[4])
		return fault{node: node, substring: actionOnLine(node.Value, line), message: message}
	}
	var node *yaml.Node
	if match := nameError().FindStringSubmatch(err.Error()); match != nil {
		node = yamlnode.Get(rule, match[1]+"s", match[2])
	} else if match := fieldError().FindStringSubmatch(err.Error()); match != nil {
		node = yamlnode.Get(rule, cmp.Or(match[1:]...))
	}
	return fault{node: cmp.Or(node, rule), message: "Prometheus refuses the rule: " + err.Error()}
}

func expressionFault(expression *yaml.Node, err parser.ParseErr) fault {
	f := fault{
		node:          expression,
		substring:     wordAt(expression.Value, int(err.PositionRange.Start)),
		message:       "Prometheus cannot parse the expression: " + err.Err.Error(),
		isSyntaxError: true,
	}
	if match := unknownFunction().FindStringSubmatch(err.Err.Error()); match != nil {
		f.help = suggest.DidYouMean(match[1], slices.Sorted(maps.Keys(parser.Functions)))
	}
	return f
}

// wordAt returns the text from an offset to the next space. At the end of the text, it returns the last word.
// It stops before a quote or a backslash, which the YAML source may spell differently.
func wordAt(text string, offset int) finding.Substring {
	offset = min(max(offset, 0), len(text))
	rest := strings.TrimLeft(text[offset:], " \t\r\n\"'\\")
	from := len(text) - len(rest)
	if rest == "" {
		from = strings.LastIndexFunc(strings.TrimRightFunc(text, endsWord), endsWord) + 1
	}
	length := strings.IndexFunc(text[from:]+" ", endsWord)
	return finding.Substring{Value: text, From: from, To: from + length}
}

func endsWord(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsSpace(r) || strings.ContainsRune(`"'\`, r))
}

// actionOnLine returns the start of the first action on a line of a template, or zero if the text has only one line.
func actionOnLine(text string, line int) finding.Substring {
	lines := slices.Collect(strings.Lines(text))
	if len(lines) < 2 {
		return finding.Substring{}
	}
	line = min(max(line, 1), len(lines))
	start := len(strings.Join(lines[:line-1], ""))
	return wordAt(text, start+max(0, strings.Index(lines[line-1], "{{")))
}
