package yamltext

import (
	"bytes"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Parsing is the largest part of a run, and nearly all manifests use a small part of YAML. This
// file and ordinary_scalar.go read that part several times as fast as the library, into the same nodes.
//
// Ordinary text is printable, with line feeds. It has no anchors, tags, explicit keys or > blocks, and is
// ASCII before each node on that node's line. At anything else, faults included, the library takes over.

const (
	// deepestOrdinary leaves deep nesting to the library, and longestKey is within its limit on a key.
	deepestOrdinary, longestKey = 100, 500
	// Nodes are allocated in batches, of about one for so many bytes.
	bytesPerNode, largestBatch = 10, 128
)

// ordinaryParser reads one document. Its methods return nil at text that is not ordinary.
type ordinaryParser struct {
	// text ends in a line feed, so a look at the byte after any other is safe.
	text []byte
	at   int
	// line is the number of the line that starts at lineStart.
	line, lineStart int
	depth           int
	// spare has unused nodes, and children those of the collections that are still open.
	spare    []yaml.Node
	children []*yaml.Node
	recent   *recentWords
}

// idleParsers keep their recent words, and their room for children, from one document to the next.
var idleParsers = sync.Pool{New: func() any { return &ordinaryParser{recent: new(recentWords)} }}

// retire lets go of the document.
func (p *ordinaryParser) retire() {
	clear(p.children)
	*p = ordinaryParser{children: p.children[:0], recent: p.recent}
	idleParsers.Put(p)
}

// parseOrdinary gives a collection's nodes without their comments, or nil.
func parseOrdinary(text []byte) *yaml.Node {
	isOrdinary, isASCII := classify(text)
	if !isOrdinary {
		return nil
	}
	p := idleParsers.Get().(*ordinaryParser)
	defer p.retire()
	p.text, p.line = text, 1
	p.skipToContent()
	root := p.block(-1)
	if root == nil || root.Kind == yaml.ScalarNode || p.at < len(text) || !isASCII && hasWideColumns(root) {
		return nil
	}
	return root
}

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
			i, isASCII = i+size-1, false
		}
	}
	return bytes.HasSuffix(text, []byte("\n")) && !startsLikeMarker(text), isASCII
}

// hasWideColumns reports whether a node may follow a character of several bytes on its line, where the parser counts bytes.
func hasWideColumns(n *yaml.Node) bool {
	for i, child := range n.Content {
		mayPrecede := n.Style == yaml.FlowStyle || n.Kind == yaml.MappingNode && i%2 == 0
		if mayPrecede && utf8.RuneCountInString(child.Value) < len(child.Value) || hasWideColumns(child) {
			return true
		}
	}
	return false
}

// column counts from zero. It is -1 at the end, which so closes every collection.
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
	p.line, p.lineStart = p.line+1, p.at
}

// endsLine passes spaces, and reports whether at most a comment follows.
func (p *ordinaryParser) endsLine() bool {
	p.skipSpaces()
	return p.text[p.at] == '\n' || p.text[p.at] == '#' && (p.at == 0 || isSpace(p.text[p.at-1]))
}

func (p *ordinaryParser) skipToContent() {
	for p.at < len(p.text) && p.endsLine() {
		p.nextLine()
	}
}

// newNode makes a node that starts here.
func (p *ordinaryParser) newNode(kind yaml.Kind, tag string) *yaml.Node {
	if len(p.spare) == 0 {
		p.spare = make([]yaml.Node, min((len(p.text)-p.at)/bytesPerNode+2, largestBatch))
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	n.Kind, n.Tag, n.Line, n.Column = kind, tag, p.line, p.column()+1
	return n
}

// collect gives a collection the children that read adds, if that succeeds.
func (p *ordinaryParser) collect(collection *yaml.Node, read func() bool) *yaml.Node {
	first := len(p.children)
	p.depth++
	if p.depth > deepestOrdinary || !read() {
		return nil
	}
	p.depth--
	if len(p.children) > first {
		collection.Content = slices.Clone(p.children[first:])
		p.children = slices.Delete(p.children, first, len(p.children))
	}
	return collection
}

func (p *ordinaryParser) add(child *yaml.Node) bool {
	p.children = append(p.children, child)
	return child != nil
}

// block reads what starts a line or follows a dash, and goes on to the next content.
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
	mapping, indent := p.newNode(yaml.MappingNode, "!!map"), key.Column-1
	mapping.Column = key.Column
	return p.collect(mapping, func() bool {
		for key != nil && p.isAt(':') && p.column()-indent <= longestKey {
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
	line, afterColon := p.line, p.column()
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
		collection, closer = p.newNode(yaml.SequenceNode, "!!seq"), ']'
	case '{':
		collection, closer = p.newNode(yaml.MappingNode, "!!map"), '}'
	default:
		return p.scalar(true)
	}
	collection.Style = yaml.FlowStyle
	p.at++
	return p.collect(collection, func() bool {
		for p.skipInFlow() && !p.takes(closer) {
			if closer == '}' && !p.flowKey() || !p.add(p.flow()) || !p.skipInFlow() {
				return false
			}
			if !p.takes(',') && p.text[p.at] != closer {
				return false
			}
		}
		return p.at < len(p.text)
	})
}

func (p *ordinaryParser) flowKey() bool {
	start := p.at
	return p.add(p.scalar(true)) && p.at-start <= longestKey && p.takes(':') && p.skipInFlow()
}

// skipInFlow passes white space but no comment, and reports whether any text is left.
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

func (p *ordinaryParser) takes(c byte) bool {
	if p.text[p.at] != c {
		return false
	}
	p.at++
	return true
}
