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
	known []string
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

// Fill executes a text. An absent key is written as package template writes it.
func (f *Filler) Fill(text string, dot map[string]any) (string, *Failure) {
	r := f.run
	defer r.end()
	if r.texts[text] == nil {
		r.texts[text] = NewFile("text", text)
		r.texts[text].known = f.known
	}
	file := r.texts[text]
	if failure := file.Parse(); failure != nil {
		return "", failure
	}
	r.add(file)
	t := r.set.New("text")
	t.Tree, r.failure, r.depth = file.body, nil, 0
	output, err := r.execute(t, dot, false)
	if err != nil {
		r.failure.Help = "" // it speaks of charts
		return "", r.failure
	}
	return output.Text, nil
}
