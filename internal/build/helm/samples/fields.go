package samples

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

//go:embed fields.yaml
var fieldsText []byte

// fieldRows indexes the rows of fields.yaml by each name in their "for".
var fieldRows = sync.OnceValue(func() map[string][]*yaml.Node {
	rows := map[string][]*yaml.Node{}
	for _, row := range yamlnode.Items(yamltext.NewText("fields.yaml", fieldsText).Documents()[0].Parse().Root) {
		for _, name := range yamlnode.Texts(yamlnode.Get(row, "for")) {
			rows[name] = append(rows[name], row)
		}
	}
	return rows
})

// wordsOf splits keys in any style into lower-case words.
// For example, externalIPs becomes "external ips", and TLSConfig becomes "tls config".
func wordsOf(keys ...string) []string {
	text := strings.Join(keys, " ")
	text = beforeWord().ReplaceAllString(text, "$1 $2")
	text = afterAcronym().ReplaceAllString(text, "$1 $2")
	return word().FindAllString(strings.ToLower(text), -1)
}

var (
	word         = lazy.Regexp(`[a-z0-9]+`)
	beforeWord   = lazy.Regexp(`([a-z0-9])([A-Z])`)
	afterAcronym = lazy.Regexp(`([A-Z])([A-Z][a-z]{2})`)
)

// maxWords is more words than any name in fields.yaml has.
const maxWords = 6

// rowsFor finds the rows with the longest name that some keys end in. count is the number of words in that name.
func rowsFor(keys []string) (rows []*yaml.Node, count int) {
	// A switch may be named after a field, and a key with a slash or a dot belongs to another program.
	if len(keys) == 0 || switchName().MatchString(keys[len(keys)-1]) || strings.ContainsAny(keys[len(keys)-1], "/.") {
		return nil, 0
	}
	words := wordsOf(keys[max(0, len(keys)-maxWords):]...)
	for count = min(len(words), maxWords); count > 0; count-- {
		if rows = fieldRows()[strings.Join(words[len(words)-count:], " ")]; rows != nil {
			break
		}
	}
	return rows, count
}

// fromFields returns valid values of the Kubernetes field that a path is written into.
// If the path's own name matches a longer name in the table, that row is used instead.
func (s *Set) fromFields(path []string) (samples []Sample) {
	switch above, key := path[:len(path)-1], path[len(path)-1]; {
	case key == Item && len(above) > 0 && s.formAt(above) != mapping:
		return itemsOf(s.fromFields(above), s.valuesOfRows(path, nil, 0))
	case key == Item:
		return s.valuesOfRows(path, nil, 0)
	case s.IsOnlyTested(path) && yamlnode.IsNull(s.DefaultAt(path)) && !s.usageAt(above).isWhole:
		return nil
	}
	rows, count := rowsFor(path)
	if rows != nil && valuesOf(rows[0]) == nil {
		return nil
	}
	return s.valuesOfRows(path, rows, count)
}

// valuesOfRows returns the values of some rows, which match count words of the path's name.
// It prefers the rows of a field that the path is written into, if those match at least as many words.
func (s *Set) valuesOfRows(path []string, rows []*yaml.Node, count int) (samples []Sample) {
	for _, d := range slices.Backward(s.usageAt(path).destinations) {
		written, n := rowsFor(d.keys)
		switch {
		case !d.isWhole || n < max(count, 1) || valuesOf(written[0]) == nil:
		case d.isEncoded: // the other rows are for templates that convert the value
			rows, count = written[:1], n
		case rows == nil || formOf(valuesOf(written[0])[0]) == scalar: // what is printed may be one item of the field
			rows, count = written, n
		}
	}
	for _, row := range rows {
		for _, value := range valuesOf(row) {
			samples = append(samples, Sample{Value: withID(value, path), Basis: Field})
		}
	}
	return samples
}

// fieldFormAt returns the form of the Kubernetes field that a path is both named after and encoded into, or unknown.
func (s *Set) fieldFormAt(path []string) form {
	for _, d := range s.usageAt(path).destinations {
		if !d.isEncoded || !d.isWhole {
			continue
		}
		written, _ := rowsFor(d.keys)
		named, _ := rowsFor(path)
		if written != nil && named != nil && written[0] == named[0] && valuesOf(named[0]) != nil {
			return formOf(valuesOf(named[0])[0])
		}
	}
	return unknown
}

// itemsOf returns the items of the longest of some lists, followed by the other samples.
func itemsOf(lists, others []Sample) (items []Sample) {
	for _, list := range lists {
		if len(yamlnode.Items(list.Value)) > len(items) {
			items = nil
			for _, item := range list.Value.Content {
				items = append(items, Sample{Value: item, Basis: list.Basis})
			}
		}
	}
	return append(items, others...)
}

// valuesOf returns the values that a row of fields.yaml offers, or nil.
func valuesOf(row *yaml.Node) []*yaml.Node {
	if entries := yamlnode.Get(row, "entries"); entries != nil {
		return []*yaml.Node{firstOf(entries, 1), entries}
	}
	if value := yamlnode.Get(row, "value"); value != nil {
		return []*yaml.Node{value}
	}
	return nil
}

// maxID leaves room within a name of 63 characters for what templates add.
const maxID = 24

// idOf makes a DNS label of a path's last words.
func idOf(path []string) (id string) {
	for _, word := range slices.Backward(wordsOf(path...)) {
		if len(id)+len(word) > maxID {
			break
		}
		id = word + "-" + id
	}
	if id = strings.Trim(strings.TrimLeft(id, "0123456789-"), "-"); id == "" {
		return "extra"
	}
	return id
}

// withID returns a copy of a row's value in which $id and $ID are replaced by a name made from the path.
func withID(value *yaml.Node, path []string) *yaml.Node {
	id := idOf(path)
	replacer := strings.NewReplacer("$id", id, "$ID", strings.ToUpper(strings.ReplaceAll(id, "-", "_")))
	value = yamlnode.Detach(value)
	yamlnode.Each(value, func(n *yaml.Node) { n.Value = replacer.Replace(n.Value) })
	return value
}
