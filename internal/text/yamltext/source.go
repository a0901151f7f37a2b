// Package yamltext turns bytes into nodes with positions, and edited nodes back
// into the original bytes. Nothing else handles YAML text.
//
// A Source splits into Documents without parsing. A Document parses into a
// Tree, whose nodes are as Kubernetes reads them: YAML 1.1 types, string keys,
// no aliases and no merge keys. Tree.Edit gives a copy to change, and Tree.Text
// writes the difference into the text as it was written.
package yamltext

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on one object.
const (
	MaxObject = 16 << 20
	MaxDepth  = 500
)

var byteOrderMark = []byte("\ufeff")

// Source is one file or stream.
type Source struct {
	Name string
	// Text is UTF-8 without a byte-order mark. Each carriage return that ends a line alone is replaced by a line feed.
	Text []byte
	// SortsAs is the real path of the input file that gives the source its order. It is empty for other text.
	SortsAs string

	// encoding is set if the file began with a byte-order mark.
	encoding encoding.Encoding
	// saved is Text with its lone carriage returns, at the same offsets. It is nil if there are none.
	saved []byte
	// sharedExpansion returns the bytes that aliases repeat in all the sources that share a limit with this one.
	// Without ShareAliasLimit, it is nil until a document needs it.
	sharedExpansion func() int
}

var markedEncodings = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// NewSource makes a source from a file's bytes. They are UTF-8, or UTF-16 with a byte-order mark.
func NewSource(name string, data []byte) (*Source, error) {
	source := &Source{Name: name, Text: data}
	for mark, marked := range markedEncodings {
		if !bytes.HasPrefix(data, []byte(mark)) {
			continue
		}
		text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		source.Text = text
		source.encoding = marked
	}
	source.replaceLoneReturns()
	return source, nil
}

// NewFile is NewSource for a file of the input.
func NewFile(name, realPath string, data []byte) (*Source, error) {
	source, err := NewSource(name, data)
	if err == nil {
		source.SortsAs = realPath
	}
	return source, err
}

// NewText is NewSource for text that is known to be UTF-8.
func NewText(name string, text []byte) *Source {
	source := &Source{Name: name, Text: text}
	source.replaceLoneReturns()
	return source
}

// replaceLoneReturns turns each carriage return that no line feed follows into a line feed, so that
// other code has only LF and CRLF to handle. YAML reads all three alike.
func (s *Source) replaceLoneReturns() {
	text := s.Text
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], '\r')
		if i < 0 {
			return
		}
		at += i + 1
		if at < len(text) && text[at] == '\n' {
			continue
		}
		if s.saved == nil {
			s.saved = text
			s.Text = bytes.Clone(text)
		}
		s.Text[at-1] = '\n'
	}
}

// Saved returns Text with the line breaks that the file has.
func (s *Source) Saved() []byte {
	if s.saved == nil {
		return s.Text
	}
	return s.saved
}

// endsLinesInReturns reports whether the first line ends in a lone carriage return. If so, added lines do too.
func (s *Source) endsLinesInReturns() bool {
	return s.saved != nil && s.saved[bytes.IndexByte(s.Text, '\n')] == '\r'
}

// LineBreak returns the line break that ends the file's first line.
func (s *Source) LineBreak() string {
	if s.endsLinesInReturns() {
		return "\r"
	}
	return lineBreakOf(s.Text)
}

// Encode converts text to the encoding that the source had, with its byte-order mark.
func (s *Source) Encode(text []byte) ([]byte, error) {
	if s.encoding == nil {
		return text, nil
	}
	return s.encoding.NewEncoder().Bytes(text)
}

// ByteOrderMark returns the byte-order mark if the source was UTF-8 with one, and otherwise nil.
func (s *Source) ByteOrderMark() []byte {
	if s.encoding == unicode.UTF8BOM {
		return byteOrderMark
	}
	return nil
}
