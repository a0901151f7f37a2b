// Package templates executes a chart's templates as Helm's engine does.
//
// Helm's engine supplies only the root context and some rare functions. It cannot do the rest, since it parses
// a chart again for each set of values, has no bound on what a template writes, and does not say where a line
// came from. So each file is parsed once, and a mark is put before each of its nodes. The writer takes the marks
// out again, and so counts the steps and knows which node wrote which bytes.
//
// The head of an if, a with or a range is its opening action. An operand is a function's name or one of its
// arguments, as in the grammar of package template.
package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"text/template/parse"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
)

// File is the text of a template. It is parsed on first use, and may be shared by any number of runs.
type File struct {
	// Path is empty for the text that tpl is given.
	Path, Text string

	id      uint32
	parsing sync.Once
	failure *Failure
	body    *parse.Tree
	defined map[string]*parse.Tree
	nodes   []*Node
	// nodesOf has the nodes of each named template, by its name.
	nodesOf map[string][]*Node
	// functions has the names of the functions that the file calls.
	functions map[string]bool
	// known lists the functions that the file may call. It is nil for a chart's file, which may call Helm's.
	known []string
	// left and right are the delimiters of actions. They are empty for {{ and }}.
	left, right string
}

// Node is some literal text, an action, or the head of an if, a with or a range.
type Node struct {
	File *File

	syntax parse.Node
	// within is the with or range that gives the node its dot.
	within *Node
	// condition is the innermost if, with or range that decides whether it is executed.
	condition *Node
	// steps is the cost of executing the node, without the work of its functions.
	steps int
	// index is the node's index in File.nodes.
	index int
	// body and otherwise are the first nodes of a head's two branches. Each is nil if its branch is empty.
	body, otherwise *Node
}

// lastID numbers the files, so that a mark can name its file. An id never shows in a result.
var lastID atomic.Uint32

// NewFile returns a File for a text, without parsing it yet.
func NewFile(path, text string) *File { return &File{Path: path, Text: text, id: lastID.Add(1)} }

// Offset is where the node starts in its file's text.
func (n *Node) Offset() int { return int(n.syntax.Position()) }

// IsLiteral reports whether the node is text that is written as it stands.
func (n *Node) IsLiteral() bool { return n.syntax.Type() == parse.NodeText }

func (f *File) parsingSteps() int { return parseSteps * strings.Count(f.Text, cmp.Or(f.left, "{{")) }

// Parse parses the text on the first call. It returns nil if the text is a valid template.
func (f *File) Parse() *Failure {
	f.parsing.Do(func() {
		if f.parsingSteps() > MaxSteps {
			f.fail(&Failure{Kind: OverLimit, Message: errTooLong.Message})
			return
		}
		f.defined = map[string]*parse.Tree{}
		f.nodesOf = map[string][]*Node{}
		f.functions = map[string]bool{}
		f.body = parse.New("file" + markPrefix) // no definition has this name
		f.body.Mode = parse.SkipFuncCheck
		if _, err := f.body.Parse(f.Text, f.left, f.right, f.defined); err != nil {
			f.failure = f.syntaxFailure(err)
			return
		}
		for name, tree := range f.defined {
			// An empty definition must stay empty, or it would replace another of its name.
			if !parse.IsEmptyTree(tree.Root) {
				first := len(f.nodes)
				f.mark(tree.Root, nil, nil, 0)
				f.nodesOf[name] = f.nodes[first:]
			}
		}
		delete(f.defined, f.body.Name)
	})
	return f.failure
}

// syntaxError matches an error of the parser: its line, its message, and the line of an action that is left open.
var syntaxError = lazy.Regexp(`(?s)^template: [^:]*:(\d+): (.*?)(?: started at [^:]*:(\d+))?$`)

func (f *File) syntaxFailure(err error) *Failure {
	parts := syntaxError().FindStringSubmatch(err.Error())
	if parts == nil {
		return &Failure{Kind: Syntax, File: f, Message: "it is no Go template"}
	}
	line, _ := strconv.Atoi(parts[1])
	if started, err := strconv.Atoi(parts[3]); err == nil {
		line = started
	}
	failure := &Failure{Kind: Syntax, File: f, Message: strings.TrimPrefix(parts[2], "template: ")}
	for text := range strings.Lines(f.Text) {
		if line <= 1 || failure.Offset+len(text) == len(f.Text) {
			break
		}
		line--
		failure.Offset += len(text)
	}
	if failure.Message == "unexpected EOF" {
		left, right := cmp.Or(f.left, "{{"), cmp.Or(f.right, "}}")
		failure.Help = fmt.Sprintf("an if, with, range or define lacks its %s end %s", left, right)
	}
	return failure
}

// fileSteps is the cost of a method of .Files, such as Glob.
const fileSteps = 50

// noteOperand adds an operand's cost to the node. If it names a function, that must exist.
func (n *Node) noteOperand(operand parse.Node) {
	if slices.Contains(keysOf(operand), "Files") {
		n.steps += fileSteps
	}
	call, ok := operand.(*parse.IdentifierNode)
	switch {
	case !ok:
	case n.File.known == nil && isFunction(call.Ident), slices.Contains(n.File.known, call.Ident):
		n.File.functions[call.Ident] = true
		n.steps++
	default:
		n.File.fail(&Failure{
			Kind:    Syntax,
			Offset:  int(call.Pos),
			Message: fmt.Sprintf("there is no function %q", call.Ident),
			Help:    suggest.DidYouMean(call.Ident, n.File.knownFunctions()),
		})
	}
}

func (f *File) knownFunctions() []string {
	if f.known == nil {
		return functionNames()
	}
	return f.known
}

// fail keeps the failure that comes first in the text, since definitions are visited in no fixed order.
func (f *File) fail(failure *Failure) {
	if f.failure == nil || failure.Offset < f.failure.Offset {
		failure.File = f
		f.failure = failure
	}
}
