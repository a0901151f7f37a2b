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

// guessEntries guesses the entries of a kustomization that cannot be decoded, from the words of its text. So its bases
// and resources are still judged, and its other files, such as patches, are not judged as plain manifests.
func (p *project) guessEntries(l *layer) {
	text := anyComment().ReplaceAllString(string(l.content().source.Text), "")
	field := ""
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
	// Most words are not entries, so forget what resolve has recorded against them.
	l.missing = nil
	l.refused = nil
	l.requirements = nil
	l.remotes = slices.DeleteFunc(l.remotes, func(r remote) bool { return !r.pulled || r.isAbsent() })
}

// keyAt reports whether the word text[from:to] is a key, even one that lacks its colon, and returns its name.
func keyAt(text string, from, to int) (name string, isKey bool) {
	name, hasColon := strings.CutSuffix(text[from:to], ":")
	isJSONKey := strings.HasPrefix(text[to:], `":`)
	startsLine := from == 0 || text[from-1] == '\n'
	return name, hasColon && name != "" || isJSONKey || startsLine && isBareName(name)
}

func isBareName(word string) bool { return !strings.ContainsAny(word, "-./") }

// isMeantFor reports whether a field is one of the given fields, or a typo of one.
func isMeantFor(field string, fields []string) bool {
	return slices.Contains(fields, field) || suggest.Nearest(field, fields) != ""
}
