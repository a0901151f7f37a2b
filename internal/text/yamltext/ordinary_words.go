package yamltext

import (
	"hash/maphash"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// plainWord is a plain scalar's text, and the tag that it resolves to.
type plainWord struct{ text, tag string }

// recentWords caches plain scalars by a hash of their text. Manifests repeat the same keys and names, so sharing
// one string for each saves allocations, and saves the garbage collector from marking the copies.
type recentWords [1 << 10]plainWord

var wordSeed = maphash.MakeSeed()

// find returns the word for text, which must not be empty. A new word replaces the one that was in its slot.
func (r *recentWords) find(text []byte) plainWord {
	slot := &r[maphash.Bytes(wordSeed, text)%uint64(len(r))]
	if slot.text != string(text) {
		slot.text = string(text)
		slot.tag = plainTag(slot.text)
	}
	return *slot
}

// plainTag resolves the tag of a plain scalar. It asks the library only if the text could be other than a string.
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
