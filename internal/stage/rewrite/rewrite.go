// Package rewrite takes rendered documents back to their files: as a unified
// diff, or by replacing the files.
package rewrite

import (
	"bytes"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// File is a source whose text has changed.
type File struct {
	source  *yamltext.Source
	text    []byte
	runs    []yamltext.Run
	masking Masking
}

// Name is the file's path as the user would type it.
func (f File) Name() string { return f.source.Name }

// Bytes is the new content, in the file's own encoding.
func (f File) Bytes() ([]byte, error) { return f.source.Encode(f.text) }

// Changed returns the sources whose text differs from that of their pieces.
func Changed(sources []*yamltext.Source, pieces []yamltext.Piece) (files []File) {
	bySource := map[*yamltext.Source][]yamltext.Piece{}
	for _, piece := range pieces {
		bySource[piece.Document.Source] = append(bySource[piece.Document.Source], piece)
	}
	for _, source := range sources {
		if text, runs := yamltext.JoinRuns(bySource[source]); !bytes.Equal(text, source.Saved()) {
			files = append(files, File{source: source, text: text, runs: runs})
		}
	}
	return files
}
