package templates

import (
	"context"
	"maps"
	"slices"
	"text/template"
)

// helmOnly lists the functions that Helm adds to those of sprig and package template.
var helmOnly = slices.Concat(
	engineFunctions,
	[]string{"include", "tpl", "required", "lookup", "getHostByName", "toYaml", "fromYaml"},
)

// Filler executes single texts for a program other than Helm, with sprig's functions and some of its own.
// All its texts together are held to the limits of one chart. It is not safe for concurrent use.
type Filler struct {
	run *run
	// known has the names of all its functions.
	known    []string
	language Language
	// dot is the data of the text that is being executed.
	dot map[string]any
}

// NewFiller returns a Filler with some more functions. The options are those of template.Template.Option.
func NewFiller(ctx context.Context, own template.FuncMap, options ...string) *Filler {
	r := newRun(ctx, FirstStubs, options...)
	for name, function := range own {
		r.addFunction(name, r.metered(function, cost{slow: true}))
	}
	known := slices.DeleteFunc(functionNames(), func(name string) bool { return slices.Contains(helmOnly, name) })
	return &Filler{run: r, known: slices.AppendSeq(known, maps.Keys(own))}
}

// Language is how a program's templates differ from Go's with sprig.
type Language struct {
	// Left and Right are the delimiters.
	Left, Right string
	// Dot names a function that returns the dot that the text started with.
	Dot string
	// Adds lists the functions of Helm that the program has too. Lacks lists those of sprig that it does not have.
	Adds, Lacks []string
}

// In sets the language of a new Filler, and returns it.
func (f *Filler) In(language Language) *Filler {
	f.language = language
	f.known = slices.DeleteFunc(f.known, func(name string) bool { return slices.Contains(language.Lacks, name) })
	f.known = slices.Concat(f.known, language.Adds, []string{language.Dot})
	f.run.addFunction(language.Dot, func() map[string]any { return f.dot })
	return f
}

// Parse returns nil if a text is a valid template.
func (f *Filler) Parse(text string) *Failure {
	if f.run.texts[text] == nil {
		file := NewFile("text", text)
		file.known = f.known
		file.left, file.right = f.language.Left, f.language.Right
		f.run.texts[text] = file
	}
	return f.run.texts[text].Parse()
}

// Steps returns the steps that all texts have taken so far.
func (f *Filler) Steps() int { return f.run.steps }

// Fill executes a text. An absent key is written as package template writes it.
func (f *Filler) Fill(text string, dot map[string]any) (*Output, *Failure) {
	r := f.run
	defer r.end()
	if failure := f.Parse(text); failure != nil {
		return nil, failure
	}
	file := r.texts[text]
	r.add(file)
	t := r.set.New("text")
	t.Tree = file.body
	r.failure = nil
	r.depth = 0
	f.dot = dot
	output, err := r.execute(t, dot, false)
	if err != nil {
		r.failure.Help = "" // that advice is for charts
		return nil, r.failure
	}
	return output, nil
}
