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
	// Text is UTF-8 without a byte-order mark. A line feed stands for each carriage return that ends a line alone.
	Text []byte
	// SortsAs is the real path of the file whose place in the input it has. It is empty for other text.
	SortsAs string

	// encoding is set if the file began with a byte-order mark.
	encoding encoding.Encoding
	// saved is Text with those carriage returns, at the same offsets. It is nil if there are none.
	saved []byte
	// multipliedTogether sums Multiplied over the sources that share its limit. For a lone source, it is nil until a document needs it.
	multipliedTogether func() int
}

var markedEncodings = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// NewSource takes a file's bytes as they were saved.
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
		source.Text, source.encoding = text, marked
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

// replaceLoneReturns spares all other code a third kind of line break. YAML reads all three alike.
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
			s.saved, s.Text = text, bytes.Clone(text)
		}
		s.Text[at-1] = '\n'
	}
}

// Saved is Text with the line breaks that the file has.
func (s *Source) Saved() []byte {
	if s.saved == nil {
		return s.Text
	}
	return s.saved
}

// endsLinesInReturns reports whether the first line ends in a carriage return alone, as new lines then do.
func (s *Source) endsLinesInReturns() bool {
	return s.saved != nil && s.saved[bytes.IndexByte(s.Text, '\n')] == '\r'
}

// LineBreak is what ends the first line, as saved.
func (s *Source) LineBreak() string {
	if s.endsLinesInReturns() {
		return "\r"
	}
	return lineBreakOf(s.Text)
}

// Encode gives text the encoding and byte-order mark that the source had.
func (s *Source) Encode(text []byte) ([]byte, error) {
	if s.encoding == nil {
		return text, nil
	}
	return s.encoding.NewEncoder().Bytes(text)
}

// Mark is the byte-order mark of a UTF-8 source that had one.
func (s *Source) Mark() []byte {
	if s.encoding == unicode.UTF8BOM {
		return byteOrderMark
	}
	return nil
}
