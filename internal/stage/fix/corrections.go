package fix

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// corrections are what some offers are meant to change in built objects. They name neither an
// object nor an item of a list, since another overlay may give those other names and places.
type corrections struct {
	newNames  map[fieldOfKind]string
	newValues map[newValue]bool
	// retypedFields gain or lose quotes.
	retypedFields map[fieldOfKind]bool
	// newWords and retypedWords have the same by the typed word alone, for an object that only hands it on.
	newWords     map[string]string
	retypedWords map[string]bool
}

// fieldOfKind has anyIndex for each index in its path.
type fieldOfKind struct{ kind, path string }

// newValue is a word that gains or loses its quotes, or a new apiVersion.
type newValue struct {
	fieldOfKind
	word string
}

const anyIndex = "[]"

var index = lazy.Regexp(`\[\d+\]`)

func correctionsOf(offers []*offer) corrections {
	c := corrections{
		newNames:      map[fieldOfKind]string{},
		newValues:     map[newValue]bool{},
		retypedFields: map[fieldOfKind]bool{},
		newWords:      map[string]string{},
		retypedWords:  map[string]bool{},
	}
	for _, o := range offers {
		for _, each := range o.withNested() {
			c.add(each)
		}
	}
	return c
}

func (c corrections) add(o *offer) {
	for _, each := range o.occurrences {
		at := fieldOfKind{path: index().ReplaceAllString(each.Field(), anyIndex)}
		if resource := each.Subject().Resource; resource != nil {
			at.kind = resource.Kind
		}
		switch o.fix.Kind {
		case finding.Rename:
			c.newNames[at], c.newWords[o.fix.Old] = o.fix.New, o.fix.New
		case finding.Move:
			c.newValues[newValue{fieldOfKind{at.kind, "apiVersion"}, o.fix.New}] = true
		default:
			word := o.word()
			c.newValues[newValue{at, word}] = true
			c.retypedFields[at] = true
			c.retypedWords[word] = true
		}
	}
}

var wordOrSign = lazy.Regexp(`\w+|[^\w"']`)

// isCorrectedText reports whether a text, such as inline values or a patch, differs only in quotes and in renamed words.
func (c corrections) isCorrectedText(before, after string) bool {
	isSame := func(was, is string) bool { return was == is || c.newWords[was] == is }
	return slices.EqualFunc(wordOrSign().FindAllString(before, -1), wordOrSign().FindAllString(after, -1), isSame)
}

// word is the text that a fix puts in quotes, or takes out of them.
func (o *offer) word() string {
	return strings.Trim(string(o.source.Text[o.splices[0].From:o.splices[1].To]), `"'`)
}
