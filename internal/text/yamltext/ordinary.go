package yamltext

import (
	"bytes"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Parsing is the largest part of a run, and nearly all manifests use a small subset of YAML, here called ordinary.
// The files ordinary*.go parse that subset several times as fast as the library, into the same nodes.
//
// Ordinary text is printable, and its lines end in line feeds. It has no anchors, tags, explicit keys or > blocks,
// and only ASCII precedes a node on its line. All other text, and every syntax error, is left to the library.

const (
	// maxOrdinaryDepth leaves deep nesting to the library.
	maxOrdinaryDepth = 100
	// maxOrdinaryKey is well within the library's limit on the length of a key.
	maxOrdinaryKey = 500

	// Nodes are allocated in batches: one node for each bytesPerNode of the remaining text, up to maxBatch.
	bytesPerNode = 10
	maxBatch     = 128
)

// ordinaryParser reads one document. Its methods return nil at text that is not ordinary.
type ordinaryParser struct {
	// text ends in a line feed, so it is safe to look at the byte after any other byte.
	text []byte
	at   int
	// line is the number of the line that starts at lineStart.
	line, lineStart int
	depth           int
	// spare contains the nodes that are allocated and not yet used.
	spare []yaml.Node
	// children is a stack of the children of the collections that are still open.
	children []*yaml.Node
	recent   *recentWords
}

// idleParsers keeps parsers between documents, to reuse their recent words and their stacks.
var idleParsers = sync.Pool{New: func() any { return &ordinaryParser{recent: new(recentWords)} }}

// recycle drops the parser's references to the document, and returns it to the pool.
func (p *ordinaryParser) recycle() {
	clear(p.children)
	*p = ordinaryParser{children: p.children[:0], recent: p.recent}
	idleParsers.Put(p)
}

// parseOrdinary parses a mapping or a list, without its comments. It returns nil if the text is not ordinary.
func parseOrdinary(text []byte) *yaml.Node {
	isOrdinary, isASCII := classify(text)
	if !isOrdinary {
		return nil
	}
	p := idleParsers.Get().(*ordinaryParser)
	defer p.recycle()
	p.text = text
	p.line = 1
	p.skipToContent()
	root := p.block(-1)
	if root == nil || root.Kind == yaml.ScalarNode || p.at < len(text) {
		return nil
	}
	if !isASCII && hasWideColumns(root) {
		return nil
	}
	return root
}

// classify checks the characters of text, and that it has no document marker.
func classify(text []byte) (isOrdinary, isASCII bool) {
	isASCII = true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case ' ' <= c && c <= '~':
		case c == '\n' && !startsLikeMarker(text[i+1:]):
		default:
			r, size := utf8.DecodeRune(text[i:])
			if size == 1 || !unicode.IsGraphic(r) {
				return false, false
			}
			i += size - 1
			isASCII = false
		}
	}
	return bytes.HasSuffix(text, []byte("\n")) && !startsLikeMarker(text), isASCII
}

// hasWideColumns reports whether a multi-byte character may precede a node on its line.
// That node's column would be wrong, since this parser counts bytes and the library counts characters.
func hasWideColumns(n *yaml.Node) bool {
	for i, child := range n.Content {
		mayPrecede := n.Style == yaml.FlowStyle || n.Kind == yaml.MappingNode && i%2 == 0
		if mayPrecede && utf8.RuneCountInString(child.Value) < len(child.Value) || hasWideColumns(child) {
			return true
		}
	}
	return false
}

// column counts from zero. At the end of the text it is -1, which closes every open collection.
func (p *ordinaryParser) column() int {
	if p.at == len(p.text) {
		return -1
	}
	return p.at - p.lineStart
}

// isAt reports whether an indicator such as "-" or ":" comes next, with white space after it.
func (p *ordinaryParser) isAt(indicator byte) bool {
	return p.at < len(p.text) && p.text[p.at] == indicator && isSpace(p.text[p.at+1])
}

func (p *ordinaryParser) skipSpaces() {
	for p.text[p.at] == ' ' {
		p.at++
	}
}

func (p *ordinaryParser) nextLine() {
	p.at += bytes.IndexByte(p.text[p.at:], '\n') + 1
	p.line++
	p.lineStart = p.at
}

// endsLine skips spaces, and reports whether the rest of the line is empty or a comment.
func (p *ordinaryParser) endsLine() bool {
	p.skipSpaces()
	return p.text[p.at] == '\n' || p.text[p.at] == '#' && (p.at == 0 || isSpace(p.text[p.at-1]))
}

func (p *ordinaryParser) skipToContent() {
	for p.at < len(p.text) && p.endsLine() {
		p.nextLine()
	}
}

// newNode makes a node that starts at the current position.
func (p *ordinaryParser) newNode(kind yaml.Kind, tag string) *yaml.Node {
	if len(p.spare) == 0 {
		p.spare = make([]yaml.Node, min((len(p.text)-p.at)/bytesPerNode+2, maxBatch))
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	n.Kind = kind
	n.Tag = tag
	n.Line = p.line
	n.Column = p.column() + 1
	return n
}

// collect calls read, and makes the nodes that it adds the content of collection. It returns nil if read fails.
func (p *ordinaryParser) collect(collection *yaml.Node, read func() bool) *yaml.Node {
	first := len(p.children)
	p.depth++
	if p.depth > maxOrdinaryDepth || !read() {
		return nil
	}
	p.depth--
	if len(p.children) > first {
		collection.Content = slices.Clone(p.children[first:])
		p.children = slices.Delete(p.children, first, len(p.children))
	}
	return collection
}

// add appends a child to the open collection, and reports whether the child was parsed.
func (p *ordinaryParser) add(child *yaml.Node) bool {
	p.children = append(p.children, child)
	return child != nil
}

// block reads the node that starts a line or follows a dash, and moves on to the next content.
func (p *ordinaryParser) block(parentIndent int) *yaml.Node {
	switch {
	case p.at == len(p.text):
		return nil
	case p.isAt('-'):
		return p.blockList()
	case p.text[p.at] == '|' || p.text[p.at] == '[' || p.text[p.at] == '{':
		return p.inline(parentIndent)
	}
	scalar := p.scalar(false)
	if scalar != nil && p.isAt(':') {
		return p.blockMapping(scalar)
	}
	return p.wholeScalar(scalar, parentIndent)
}

// inline reads a value that may follow a key on its line, and goes on to the next content.
func (p *ordinaryParser) inline(parentIndent int) *yaml.Node {
	switch p.text[p.at] {
	case '|':
		return p.literal(parentIndent)
	case '[', '{':
		return p.endOfLine(p.flow())
	}
	return p.wholeScalar(p.scalar(false), parentIndent)
}

func (p *ordinaryParser) endOfLine(value *yaml.Node) *yaml.Node {
	if value == nil || !p.endsLine() {
		return nil
	}
	p.skipToContent()
	return value
}

func (p *ordinaryParser) blockList() *yaml.Node {
	indent := p.column()
	return p.collect(p.newNode(yaml.SequenceNode, "!!seq"), func() bool {
		for p.column() == indent && p.isAt('-') {
			p.at++
			p.skipToContent()
			if p.column() <= indent || !p.add(p.block(indent)) {
				return false
			}
		}
		return p.column() <= indent
	})
}

// blockMapping starts at the colon after its first key.
func (p *ordinaryParser) blockMapping(key *yaml.Node) *yaml.Node {
	mapping := p.newNode(yaml.MappingNode, "!!map")
	indent := key.Column - 1
	mapping.Column = key.Column
	return p.collect(mapping, func() bool {
		for key != nil && p.isAt(':') && p.column()-indent <= maxOrdinaryKey {
			if !p.add(key) || !p.add(p.blockValue(indent)) {
				return false
			}
			if p.column() != indent {
				return p.column() < indent
			}
			key = p.scalar(false)
		}
		return false
	})
}

// blockValue starts at the colon.
func (p *ordinaryParser) blockValue(indent int) *yaml.Node {
	p.at++
	line := p.line
	afterColon := p.column()
	if !p.endsLine() {
		return p.inline(indent)
	}
	p.skipToContent()
	if p.column() > indent || p.column() == indent && p.isAt('-') {
		return p.block(indent)
	}
	empty := p.newNode(yaml.ScalarNode, "!!null")
	empty.Line, empty.Column = line, afterColon+1
	return empty
}

// flow reads a scalar, or a collection in brackets or braces.
func (p *ordinaryParser) flow() *yaml.Node {
	var collection *yaml.Node
	var closer byte
	switch p.text[p.at] {
	case '[':
		collection = p.newNode(yaml.SequenceNode, "!!seq")
		closer = ']'
	case '{':
		collection = p.newNode(yaml.MappingNode, "!!map")
		closer = '}'
	default:
		return p.scalar(true)
	}
	collection.Style = yaml.FlowStyle
	p.at++
	return p.collect(collection, func() bool {
		for p.skipInFlow() && !p.accept(closer) {
			if closer == '}' && !p.flowKey() {
				return false
			}
			if !p.add(p.flow()) || !p.skipInFlow() {
				return false
			}
			if !p.accept(',') && p.text[p.at] != closer {
				return false
			}
		}
		return p.at < len(p.text)
	})
}

func (p *ordinaryParser) flowKey() bool {
	start := p.at
	return p.add(p.scalar(true)) && p.at-start <= maxOrdinaryKey && p.accept(':') && p.skipInFlow()
}

// skipInFlow skips white space but not comments, and reports whether any text is left.
func (p *ordinaryParser) skipInFlow() bool {
	for p.at < len(p.text) {
		p.skipSpaces()
		if p.text[p.at] != '\n' {
			return true
		}
		p.nextLine()
	}
	return false
}

// accept skips c if it comes next, and reports whether it did.
func (p *ordinaryParser) accept(c byte) bool {
	if p.text[p.at] != c {
		return false
	}
	p.at++
	return true
}
