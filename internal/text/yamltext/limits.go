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
)

var firstListItem = lazy.Regexp(`^items:\s*(?:#.*\s*)*\n( *-)\s`)

// longestItem measures the largest object of a document before a parser, which
// needs 17 times the memory, sees it. Only a List has more than one.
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

type byteCount int

func (c *byteCount) UnmarshalJSON(data []byte) error {
	*c = byteCount(len(data))
	return nil
}

// RefuseIfOversize drops the tree if one of its objects is over the limit with its aliases expanded.
// The count of the text's bytes and that of the aliases each let such an object pass.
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

// maxRepeated is how many bytes the aliases of one source, or of those that share the limit, may repeat. Each of many documents may be just within its own limit.
const maxRepeated = 256 << 20

// multiplies reports whether a document's aliases repeat far more than anyone writes them for.
func (d *Document) multiplies(aliased int) bool { return aliased > 100*len(d.Body()) }

// Multiplied is what aliases repeat in the documents that they multiply.
type Multiplied struct{ Bytes, Nodes int }

// Multiplied expands no alias, and stops counting over 256 MiB.
func (s *Source) Multiplied() (sum Multiplied) {
	if !mayHaveAliases(s.Text) {
		return sum
	}
	for _, document := range s.Documents() {
		if sum.Bytes > maxRepeated || !mayHaveAliases(document.Body()) {
			continue
		}
		if tree := document.parseOriginal(); tree.original != nil {
			if measured := tree.inspect(); !measured.failed && document.multiplies(measured.aliased) {
				sum.Bytes += measured.aliased
				sum.Nodes += measured.aliasedNodes
			}
		}
	}
	return sum
}

var anchorName = lazy.Regexp(`\A[\w-]+`)

// mayHaveAliases looks for a name that follows both an & and a *. Many descriptions have the two signs alone.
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

// ShareAliasLimit holds the aliases of some sources to one limit. It must be called before any of them is parsed.
func ShareAliasLimit(sources []*Source) {
	together := sync.OnceValue(func() (size int) {
		for _, s := range sources {
			if size <= maxRepeated {
				size += s.Multiplied().Bytes
			}
		}
		return size
	})
	for _, s := range sources {
		s.multipliedTogether = together
	}
}

func (s *Source) multipliesTooMuch() bool {
	measuring.Lock()
	if s.multipliedTogether == nil {
		ShareAliasLimit([]*Source{s})
	}
	together := s.multipliedTogether
	measuring.Unlock()
	return together() > maxRepeated
}

// measuring guards Source.multipliedTogether. A Source has no lock of its own, since it may be copied.
var measuring sync.Mutex
