package yamltext

import (
	"hash/maphash"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// plainWord is a plain scalar's text, and the tag that it resolves to.
type plainWord struct{ text, tag string }

// recentWords has plain scalars by a hash of their text. Manifests repeat the same keys and names, and
// sharing one string for each spares the allocations, and the collector's marking of those that are kept.
type recentWords [1 << 10]plainWord

var wordSeed = maphash.MakeSeed()

// find takes text that is not empty. A new word takes the place of any other with the same hash.
func (r *recentWords) find(text []byte) plainWord {
	slot := &r[maphash.Bytes(wordSeed, text)%uint64(len(r))]
	if slot.text != string(text) {
		slot.text = string(text)
		slot.tag = plainTag(slot.text)
	}
	return *slot
}

// plainTag asks the library, except about the many words that cannot be anything but text.
func plainTag(text string) string {
	switch text {
	case "true", "True", "TRUE", "false", "False", "FALSE", "null", "Null", "NULL":
	default:
		if isLetter(text[0]) || text[0] == '/' {
			return yamlnode.StringTag
		}
	}
	return (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag()
}
