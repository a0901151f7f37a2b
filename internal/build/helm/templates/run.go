package templates

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/slipway-krm/slipway/internal/base/suggest"
)

// Entry is a template file as one release uses it.
type Entry struct {
	File *File
	// Name is Helm's, such as shop/charts/mail/templates/settings.yaml. BasePath is its start, up to "templates".
	Name, BasePath string
	// Scope is the root context of the file's chart.
	Scope map[string]any
}

// Result is what a release's templates wrote.
type Result struct {
	// Outputs is keyed by the entries' names. A partial, whose name starts with _, has no output.
	Outputs map[string]*Output
	// StubbedCalls lists the calls that would have depended on randomness or the clock.
	StubbedCalls []StubbedCall
	// Skipped has the failure of each entry that a lenient run has left out.
	Skipped []*Failure
}

// Options say how entries are executed.
type Options struct {
	// Stubs selects the results that replace randomness and the clock.
	Stubs Stubs
	// Lenient goes on with the other entries after a failure that other values could avoid.
	Lenient bool
	// Required is what the function required returns for an empty value. If it is "", the function fails as in Helm.
	Required string
	// Trace is filled in if it is set, also by a run that fails.
	Trace *Trace
}

// run is the state of one execution of a release's templates, or of a Filler.
type run struct {
	budget
	stubState
	set   *template.Template
	files map[uint32]*File
	// functions has those added to set so far. Each is made only when a file calls it, since a chart needs few.
	functions template.FuncMap
	// texts caches the texts that tpl has parsed.
	texts map[string]*File
	// stack has a writer for the file, and one for each include and tpl in progress.
	stack []*writer
	// depth counts the {{ template }} actions in progress.
	depth   int
	failure *Failure
	trace   *Trace
}

func newRun(ctx context.Context, stubs Stubs, options ...string) *run {
	r := &run{files: map[uint32]*File{}, texts: map[string]*File{}, stubState: stubState{stubs: stubs}}
	r.ctx = ctx
	r.functions = template.FuncMap{
		"include": r.include, "tpl": r.tpl, "dict": r.dict, "eq": r.equalsAny, "ne": r.differs,
		printGuard: r.printable, rangeGuard: r.rangeable,
	}
	r.set = template.New("gotpl").Option(options...).Funcs(r.functions)
	return r
}

// Run executes the entries, which may change their scopes.
func Run(ctx context.Context, entries []Entry, options Options) (*Result, *Failure) {
	r := newRun(ctx, options.Stubs, "missingkey=zero")
	defer r.end()
	if r.trace = options.Trace; r.trace != nil {
		defer func() { r.trace.Steps = r.steps }()
	}
	if options.Stubs == ReversedKeys {
		r.reverseKeys()
	}
	if options.Required != "" {
		r.addFunction("required", requiredOr(options.Required))
	}
	entries = slices.SortedFunc(slices.Values(entries), func(a, b Entry) int { return CompareNames(a.Name, b.Name) })
	for _, entry := range entries {
		if r.files[entry.File.id] == nil && r.step(entry.File.parsingSteps()) != nil {
			return nil, &Failure{Kind: OverLimit, Message: errTooLong.Message, File: entry.File}
		}
		if failure := entry.File.Parse(); failure != nil {
			return nil, failure
		}
		r.add(entry.File)
		_, _ = r.set.AddParseTree(entry.Name, entry.File.body) // it never fails
	}
	result := &Result{Outputs: map[string]*Output{}}
	for _, entry := range entries {
		if IsPartial(entry.Name) {
			continue
		}
		entry.Scope["Template"] = common.Values{"Name": entry.Name, "BasePath": entry.BasePath}
		r.entry = entry.Name
		r.calls = 0
		before := r.steps
		output, err := r.execute(r.set.Lookup(entry.Name), entry.Scope, true)
		if err == nil {
			result.Outputs[entry.Name] = output
			if r.trace != nil {
				r.trace.addOutput(entry.File, output.Text, r.steps-before)
			}
			continue
		}
		r.failure.File = cmp.Or(r.failure.File, entry.File)
		if !options.Lenient || !r.failure.DependsOnValues() {
			return nil, r.failure
		}
		result.Skipped = append(result.Skipped, r.failure)
		r.failure = nil
		r.depth = 0
	}
	result.StubbedCalls = r.stubbedCalls
	return result, nil
}

// CompareNames orders the names of template files as Helm does, the deepest first.
// So a chart's named templates replace those of its subcharts.
func CompareNames(a, b string) int {
	return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), strings.Compare(b, a))
}

// IsPartial reports whether a file only defines named templates and is not rendered, like _helpers.tpl.
func IsPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

// add adds a parsed file's named templates to the run, and the functions that the file calls.
func (r *run) add(f *File) {
	r.files[f.id] = f
	for name, tree := range f.defined {
		_, _ = r.set.AddParseTree(name, tree) // it never fails
	}
	for name := range f.functions {
		if r.functions[name] == nil {
			r.addFunction(name, r.function(name))
		}
	}
}

func (r *run) addFunction(name string, function any) {
	if function != nil {
		r.functions[name] = function
		r.set.Funcs(template.FuncMap{name: function})
	}
}

func (r *run) execute(t *template.Template, dot any, final bool) (*Output, error) {
	w := &writer{run: r, final: final}
	r.stack = append(r.stack, w)
	defer func() { r.stack = r.stack[:len(r.stack)-1] }()
	if err := t.Execute(w, dot); err != nil {
		return nil, r.fail(err)
	}
	return w.output(), nil
}

// call executes a template for an include or a tpl, and attaches its output to the calling action.
func (r *run) call(t *template.Template, dot any, final bool) (string, error) {
	const includeSteps = 4
	r.steps += includeSteps
	output, err := r.execute(t, dot, final)
	if err != nil {
		return "", err
	}
	caller := &r.stack[len(r.stack)-1].current
	caller.Calls = append(caller.Calls, output)
	return output.Text, nil
}

func (r *run) include(name string, dot any) (string, error) {
	if t := r.set.Lookup(name); t != nil {
		return r.call(t, dot, false)
	}
	var names []string
	for _, t := range r.set.Templates() {
		names = append(names, t.Name())
	}
	return "", &Failure{
		Kind:    Syntax,
		Message: fmt.Sprintf("no template is named %q", name),
		Help:    suggest.DidYouMean(name, names),
	}
}

func (r *run) tpl(text string, dot any) (string, error) {
	if !strings.Contains(text, "{{") {
		return strings.ReplaceAll(text, noValue, ""), r.spend(len(text))
	}
	if r.texts[text] == nil {
		r.texts[text] = NewFile("", text)
		if err := r.step(callSteps + len(text)/bytesPerStep + r.texts[text].parsingSteps()); err != nil {
			return "", err
		}
	}
	f := r.texts[text]
	if failure := f.Parse(); failure != nil {
		return "", &Failure{
			Kind:    Execution,
			Message: "the text that tpl is given is no template: " + failure.Message,
			Help:    failure.Help,
			Text:    text,
		}
	}
	if len(f.defined) > 0 { // its definitions last only as long as the call
		if err := r.step(len(r.files)); err != nil {
			return "", err
		}
		outerSet := r.set
		outerFunctions := r.functions
		defer func() {
			r.set = outerSet
			r.functions = outerFunctions
		}()
		r.set = template.Must(r.set.Clone()).Option("missingkey=zero")
		r.functions = maps.Clone(r.functions)
	}
	r.add(f)
	t := r.set.New("tpl")
	t.Tree = f.body
	return r.call(t, dot, true)
}
