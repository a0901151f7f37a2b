package yamltext

import (
	"bytes"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Flaw is something that is wrong with a document's text. Its message never quotes a value.
type Flaw struct {
	Kind          FlawKind
	Span          Span
	Message, Help string
	// First is where the earlier key is, for a DuplicateKey.
	First Span
}

// FlawKind says what is wrong.
type FlawKind int

// The kinds of flaw. After any but DuplicateKey, the tree has no Root.
const (
	BadSyntax FlawKind = iota
	DuplicateKey
	OverLimit
)

const (
	spaceHelp   = "it looks the same and comes with text pasted from a web page; retype the spaces on this line"
	commentHelp = "remove the comment; in YAML one starts with #"
	aliasHelp   = "put a value that starts with * in quotes; anchors do not reach across ---"
)

var (
	errorPrefix = lazy.Regexp(`^yaml: (line \d+: )?`)
	// templateAction matches {{ outside quotes and comments, where it breaks YAML.
	templateAction = lazy.Regexp(`(?m)^[^"'#\n]*?(\{\{)`)
	tabIndent      = lazy.Regexp(`(?m)^[ -]*(\t)[ \t]*[^\s#]`)
	// pastedSpace matches a non-breaking space in the indentation, or after the dash or the colon.
	pastedSpace  = lazy.Regexp(`(?m)^[ -]*(?:[\w./-]+:)?(\x{a0})`)
	codeFence    = lazy.Regexp("(?m)^ *(```)")
	slashComment = lazy.Regexp(`(?m)(?:^|[,{\[] )[ \t]*(//|/\*)`)
	conflictMark = lazy.Regexp(`(?m)^(<<<<<<<) `)
)

// failToParse records a parser's error. Where it recognizes the cause, it reports that instead.
func (t *Tree) failToParse(err error, decoder *yaml.Decoder) {
	text := t.Document.Body()
	problem := errorPrefix().ReplaceAllString(err.Error(), "")
	at := t.errorOffset(err, problem, reflect.ValueOf(decoder))
	// The parser may notice a fault late, so near looks for a cause on the previous line too.
	// If it finds one, it changes the error's offset to that of the cause.
	from := lineStart(text, max(0, lineStart(text, at)-1))
	near := func(cause *regexp.Regexp) bool {
		match := cause.FindSubmatchIndex(text[from:LineEnd(text, at)])
		if match != nil {
			at = from + match[2]
		}
		return match != nil
	}
	switch {
	case strings.HasPrefix(problem, "exceeded max depth"):
		t.fail(OverLimit, at, overDepth, "")
	case bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text):
		t.fail(BadSyntax, at, "the text is not UTF-8", "save the file as UTF-8")
	case bytes.Contains(text, []byte("<<<<<<<")) && conflictMark().Match(text):
		t.fail(BadSyntax, conflictMark().FindIndex(text)[0], "an unresolved merge conflict", "")
	case leadingDirective(text) >= 0:
		t.fail(BadSyntax, leadingDirective(text), `a directive has no "---" after it`, "remove this line")
	case t.Document.HasActionOutsideText() && near(templateAction()):
		t.failAsTemplate(at)
	case near(tabIndent()) && !isFlow(text):
		t.fail(BadSyntax, at, "a tab is used for indentation", "YAML indents with spaces only")
	case near(pastedSpace()):
		t.fail(BadSyntax, at, yamlnode.SpaceMessage, spaceHelp)
	case near(codeFence()):
		t.fail(BadSyntax, at, "a Markdown code fence is not YAML", "remove the line")
	case near(slashComment()), bytes.HasPrefix(text, []byte("//")):
		t.fail(BadSyntax, at, "neither YAML nor JSON has // or /* comments", commentHelp)
	case strings.HasPrefix(problem, "unknown anchor"):
		// The parser's wording repeats the text, which may be a password.
		t.fail(BadSyntax, at, "an alias names no anchor", aliasHelp)
	case bytes.Contains(text[:at], []byte(yamlnode.NonBreakingSpace)) && pastedSpace().Match(text[:at]):
		t.fail(BadSyntax, pastedSpace().FindSubmatchIndex(text)[2], yamlnode.SpaceMessage, spaceHelp)
	default:
		t.fail(BadSyntax, at, problem, syntaxHelp[problem])
	}
}

// syntaxHelp contains advice by the parser's message.
var syntaxHelp = map[string]string{
	"did not find expected key":                   "check this line's indentation and quotes",
	"did not find expected '-' indicator":         "check this line's indentation",
	"did not find expected <document start>":      "check this line's indentation, or put --- between two objects",
	"could not find expected ':'":                 "a key needs a colon and a space after it",
	"found unexpected end of stream":              "this quote is never closed",
	"found character that cannot start any token": "put a value that starts with @, % or ` in quotes",
	"found unknown escape character":              "use single quotes around text with backslashes",

	"mapping values are not allowed in this context": "check this line's indentation, " +
		`and put a value that holds ": " in quotes`,
	"block sequence entries are not allowed in this context": "start the list on a new line, " +
		"or put the value in quotes",
}

func (t *Tree) failAsTemplate(at int) {
	t.Templated = true
	const help = "put the value in quotes, or render the file first, as in: helm template . | slipway lint"
	t.fail(BadSyntax, at, "an unrendered {{ }} template is not YAML", help)
}

// errorOffset returns where a syntax error is. It reads the parser's private state, since the message has only the
// line on which the enclosing block begins. If a later version of the parser lacks that state, it uses that line.
func (t *Tree) errorOffset(err error, problem string, state reflect.Value) int {
	if offset, _ := privateInt(state, "parser", "parser", "problem_offset"); offset > 0 {
		return min(offset, len(t.Document.Body()))
	}
	mark := []string{"parser", "parser", "problem_mark"}
	switch {
	case strings.HasPrefix(problem, "unknown anchor"):
		mark = []string{"parser", "event", "start_mark"}
	case problem == "could not find expected ':'", problem == "found unexpected end of stream",
		strings.HasPrefix(problem, "did not find expected ',' or") && !isFlow(t.Document.Body()):
		mark = []string{"parser", "parser", "context_mark"} // what was opened and never closed
	}
	line, hasLine := privateInt(state, append(mark, "line")...)
	column, _ := privateInt(state, append(mark, "column")...)
	if !hasLine {
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // without a line, it is the first
		line = max(0, line-1)
	}
	return t.index().offset(&yaml.Node{Line: line + 1, Column: column + 1})
}

// privateInt follows field names through structs and pointers, and returns the integer that they lead to.
func privateInt(value reflect.Value, names ...string) (int, bool) {
	for _, name := range names {
		value = reflect.Indirect(value)
		if value.Kind() != reflect.Struct {
			return 0, false
		}
		value = value.FieldByName(name)
	}
	if !value.CanInt() {
		return 0, false
	}
	return int(value.Int()), true
}

func isFlow(text []byte) bool {
	start := skipSpace(text, 0)
	return start < len(text) && (text[start] == '{' || text[start] == '[')
}

func (t *Tree) failAt(kind FlawKind, at *yaml.Node, message, help string) {
	text := t.Document.Body()
	offset := t.index().offset(at)
	// "{{ x }}" is YAML for a mapping whose key is a mapping.
	if kind == BadSyntax && offset > 0 && bytes.HasPrefix(text[offset-1:], []byte("{{")) {
		t.failAsTemplate(offset - 1)
		return
	}
	t.fail(kind, offset, message, help)
}

func (t *Tree) fail(kind FlawKind, offset int, message, help string) {
	t.Flaws = append(t.Flaws, Flaw{Kind: kind, Span: t.spanAt(offset, offset+1), Message: message, Help: help})
}
