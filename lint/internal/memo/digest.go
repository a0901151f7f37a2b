package memo

import (
	"hash/maphash"

	"go.yaml.in/yaml/v3"
)

// Digest is a hash of some content, valid within one process. Its seeds are random, so no input can force a collision.
type Digest [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// OfText returns the digest of some bytes.
func OfText(text []byte) Digest {
	return Digest{maphash.Bytes(seeds[0], text), maphash.Bytes(seeds[1], text)}
}

// With returns the digest of d's content followed by a value, which must contain no pointer.
func With[T comparable](d Digest, value T) Digest {
	type pair struct {
		before Digest
		value  T
	}
	both := pair{d, value}
	return Digest{maphash.Comparable(seeds[0], both), maphash.Comparable(seeds[1], both)}
}

// OfNode returns the digest of a node's content. It ignores position, style and comments.
func OfNode(n *yaml.Node) Digest { return withNode(Digest{}, n) }

func withNode(d Digest, n *yaml.Node) Digest {
	if n == nil {
		return d
	}
	type content struct {
		kind       yaml.Kind
		tag, value string
		children   int
	}
	d = With(d, content{n.Kind, n.Tag, n.Value, len(n.Content)})
	for _, child := range n.Content {
		d = withNode(d, child)
	}
	return d
}
