package fix

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// corrections are what some offers are meant to change in built objects. They name neither an
// object nor an item of a list, since another overlay may rename the objects and reorder the items.
type corrections struct {
	newNames  map[fieldOfKind]string
	newValues map[newValue]bool
	// requotedFields gain or lose quotes.
	requotedFields map[fieldOfKind]bool
	// newWords and requotedWords hold the same changes by the written word alone, whatever its field.
	// They apply to an object that only passes the word on, such as a HelmRelease.
	newWords      map[string]string
	requotedWords map[string]bool
}

// fieldOfKind is a field in any object of a kind. Its path has anyIndex in place of each index.
type fieldOfKind struct{ kind, path string }

// newValue is a word that gains or loses its quotes, or a new apiVersion.
type newValue struct {
	fieldOfKind
	word string
}

const anyIndex = "[]"

var listIndex = lazy.Regexp(`\[\d+\]`)

func correctionsOf(offers []*offer) corrections {
	c := corrections{
		newNames:       map[fieldOfKind]string{},
		newValues:      map[newValue]bool{},
		requotedFields: map[fieldOfKind]bool{},
		newWords:       map[string]string{},
		requotedWords:  map[string]bool{},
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
		at := fieldOfKind{path: listIndex().ReplaceAllString(each.Field(), anyIndex)}
		if resource := each.Subject().Resource; resource != nil {
			at.kind = resource.Kind
		}
		switch o.fix.Kind {
		case finding.Rename:
			c.newNames[at] = o.fix.New
			c.newWords[o.fix.Old] = o.fix.New
		case finding.Move:
			c.newValues[newValue{fieldOfKind{at.kind, "apiVersion"}, o.fix.New}] = true
		default:
			word := o.word()
			c.newValues[newValue{at, word}] = true
			c.requotedFields[at] = true
			c.requotedWords[word] = true
		}
	}
}

var wordOrSign = lazy.Regexp(`\w+|[^\w"']`)

// isCorrectedText reports whether two texts, such as inline values or a patch, differ only in quotes and renames.
func (c corrections) isCorrectedText(before, after string) bool {
	isSame := func(was, is string) bool { return was == is || c.newWords[was] == is }
	return slices.EqualFunc(wordOrSign().FindAllString(before, -1), wordOrSign().FindAllString(after, -1), isSame)
}

// word returns the text that a fix quotes or unquotes.
func (o *offer) word() string {
	return strings.Trim(string(o.source.Text[o.splices[0].From:o.splices[1].To]), `"'`)
}
