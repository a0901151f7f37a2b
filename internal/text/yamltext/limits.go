package yamltext

import (
	"bytes"
	"encoding/json"
	"iter"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	overSize    = "the object is over the limit of 16 MiB"
	overAlias   = "with its aliases expanded, the object is over the limit of 16 MiB"
	overAliases = "with the aliases of all documents expanded, the input is over the limit of 256 MiB"
	overDepth   = "the nesting is over the limit of 500 levels"
	aliasCycle  = "the alias is within its own anchor, so expanding it would pass the limit of 16 MiB"
)

var firstListItem = lazy.Regexp(`^items:\s*(?:#.*\s*)*\n( *-)\s`)

// longestItem returns the size of a document's largest object, without parsing: a tree would need 17 times
// the memory of the text. Only a List has more than one object.
func longestItem(text []byte) int {
	longest := 0
	if text[skipSpace(text, 0)%len(text)] == '{' {
		var list struct{ Items []byteCount }
		if json.Unmarshal(text, &list) != nil || len(list.Items) == 0 {
			return len(text)
		}
		for _, size := range list.Items {
			longest = max(longest, int(size))
		}
		return longest
	}
	key := 0
	if !bytes.HasPrefix(text, []byte("items:")) {
		key = bytes.Index(text, []byte("\nitems:")) + 1
	}
	match := firstListItem().FindSubmatch(text[key:min(len(text), key+1<<16)])
	if match == nil {
		return len(text)
	}
	for item := range bytes.SplitSeq(text, append([]byte("\n"), match[1]...)) {
		longest = max(longest, len(item))
	}
	return longest
}

// byteCount decodes any JSON value as its length.
type byteCount int

func (c *byteCount) UnmarshalJSON(data []byte) error {
	*c = byteCount(len(data))
	return nil
}

// RefuseIfOversize drops the tree if one of its objects is over the limit with its aliases expanded.
// Such an object can pass the separate limits on the text's bytes and on the aliases' bytes.
func (t *Tree) RefuseIfOversize(objects iter.Seq[*yaml.Node]) {
	if !t.HasAliases() && len(t.Document.Body()) <= MaxObject {
		return
	}
	for object := range objects {
		size := 0
		yamlnode.Each(object, func(n *yaml.Node) { size += len(n.Value) + 1 })
		if size > MaxObject {
			t.failAt(OverLimit, object, overAlias, "")
			t.Root = nil
			return
		}
	}
}

// maxRepeated is how many bytes aliases may repeat in one source, or in all the sources that share the limit.
// It stops an input of many documents that are each just within their own limit.
const maxRepeated = 256 << 20

// expandsHugely reports whether a document's aliases repeat far more bytes than any normal use of them would.
func (d *Document) expandsHugely(aliased int) bool { return aliased > 100*len(d.Body()) }

// AliasExpansion counts what aliases repeat, in documents where that is over 100 times the document's size.
type AliasExpansion struct{ Bytes, Nodes int }

// AliasExpansion measures the source without expanding any alias. It stops counting once it is over 256 MiB.
func (s *Source) AliasExpansion() (sum AliasExpansion) {
	if !mayHaveAliases(s.Text) {
		return sum
	}
	for _, document := range s.Documents() {
		if sum.Bytes > maxRepeated || !mayHaveAliases(document.Body()) {
			continue
		}
		if tree := document.parseOriginal(); tree.original != nil {
			if measured := tree.inspect(); !measured.failed && document.expandsHugely(measured.aliased) {
				sum.Bytes += measured.aliased
				sum.Nodes += measured.aliasedNodes
			}
		}
	}
	return sum
}

var anchorName = lazy.Regexp(`\A[\w-]+`)

// mayHaveAliases reports whether some name follows both an & and a *.
// Looking for the two signs alone would not do, since many descriptions contain both.
func mayHaveAliases(text []byte) bool {
	anchors := map[string]bool{}
	for _, after, found := bytes.Cut(text, []byte("&")); found; _, after, found = bytes.Cut(after, []byte("&")) {
		if name := anchorName().Find(after); name != nil {
			anchors[string(name)] = true
		}
	}
	for _, after, found := bytes.Cut(text, []byte("*")); found; _, after, found = bytes.Cut(after, []byte("*")) {
		if len(anchors) > 0 && anchors[string(anchorName().Find(after))] {
			return true
		}
	}
	return false
}

// ShareAliasLimit makes the aliases of all the sources count towards one limit. Call it before parsing any of them.
func ShareAliasLimit(sources []*Source) {
	together := sync.OnceValue(func() (size int) {
		for _, s := range sources {
			if size <= maxRepeated {
				size += s.AliasExpansion().Bytes
			}
		}
		return size
	})
	for _, s := range sources {
		s.sharedExpansion = together
	}
}

func (s *Source) exceedsAliasLimit() bool {
	sharedExpansionMu.Lock()
	if s.sharedExpansion == nil {
		ShareAliasLimit([]*Source{s})
	}
	together := s.sharedExpansion
	sharedExpansionMu.Unlock()
	return together() > maxRepeated
}

// sharedExpansionMu guards Source.sharedExpansion. A Source has no lock of its own, since it may be copied.
var sharedExpansionMu sync.Mutex
