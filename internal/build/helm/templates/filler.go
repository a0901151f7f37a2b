package templates

import (
	"context"
	"maps"
	"slices"
	"strings"
	"text/template"
)

// onlyHelms are the functions that neither sprig nor package template has.
var onlyHelms = slices.Concat(borrowed, strings.Fields("include tpl required lookup getHostByName toYaml fromYaml"))

// Filler executes single texts for a program other than Helm, with sprig's functions and some of its own.
// All its texts together are held to the limits of one chart. It is not safe for concurrent use.
type Filler struct {
	run *run
	// known has the names of all its functions.
	known    []string
	language Language
	// dot is that of the text under way.
	dot map[string]any
}

// NewFiller takes options that package template knows.
func NewFiller(ctx context.Context, own template.FuncMap, options ...string) *Filler {
	r := newRun(ctx, FirstDraw, options...)
	for name, function := range own {
		r.addFunction(name, r.charged(function, cost{slow: true}))
	}
	known := slices.DeleteFunc(functionNames(), func(name string) bool { return slices.Contains(onlyHelms, name) })
	return &Filler{run: r, known: slices.AppendSeq(known, maps.Keys(own))}
}

// Language is how a program's templates differ from Go's with sprig.
type Language struct {
	// Left and Right are the delimiters.
	Left, Right string
	// Dot names a function that gives the dot that the text started with.
	Dot string
	// Adds names functions of Helm's that it has too, and Lacks those of sprig's that it does not have.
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

// Parse says why a text is no template, or returns nil.
func (f *Filler) Parse(text string) *Failure {
	if f.run.texts[text] == nil {
		file := NewFile("text", text)
		file.known, file.left, file.right = f.known, f.language.Left, f.language.Right
		f.run.texts[text] = file
	}
	return f.run.texts[text].Parse()
}

// Steps counts those that all its texts have taken so far.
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
	t.Tree, r.failure, r.depth = file.body, nil, 0
	f.dot = dot
	output, err := r.execute(t, dot, false)
	if err != nil {
		r.failure.Help = "" // it speaks of charts
		return nil, r.failure
	}
	return output, nil
}
