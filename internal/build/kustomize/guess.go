package kustomize

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
)

var (
	resourceFields = []string{"resources", "bases", "components"}
	pluginFields   = []string{"generators", "transformers", "validators"}
)

// guessEntries takes the entries of a kustomization that cannot be read from its words. So its bases
// and resources are still judged, and its other files, such as patches, are not judged as plain ones.
func (p *project) guessEntries(l *layer) {
	text, field := anyComment().ReplaceAllString(string(l.content().source.Text), ""), ""
	for _, at := range word().FindAllStringIndex(text, -1) {
		entry := text[at[0]:at[1]]
		if name, isKey := keyAt(text, at[0], at[1]); isKey {
			field = name
			continue
		}
		named, included := p.resolve(l, entry)
		if included != nil && !isMeantFor(field, pluginFields) {
			l.bases = append(l.bases, included)
		}
		if isMeantFor(field, resourceFields) {
			l.addResources(named)
		} else {
			l.data = append(l.data, named...)
		}
	}
	l.missing, l.refused, l.needs = nil, nil, nil // most words are no entries
	l.remotes = slices.DeleteFunc(l.remotes, func(r remote) bool { return !r.pulled || r.isAbsent() })
}

// keyAt gives the name of the key that a word of the text is, even if it lacks its colon.
func keyAt(text string, from, to int) (name string, isKey bool) {
	name, hasColon := strings.CutSuffix(text[from:to], ":")
	isJSONKey := strings.HasPrefix(text[to:], `":`)
	startsLine := from == 0 || text[from-1] == '\n'
	return name, hasColon && name != "" || isJSONKey || startsLine && isBareName(name)
}

func isBareName(word string) bool { return !strings.ContainsAny(word, "-./") }

func isMeantFor(field string, fields []string) bool {
	return slices.Contains(fields, field) || suggest.Nearest(field, fields) != ""
}
