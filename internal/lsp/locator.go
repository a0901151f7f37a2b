package lsp

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// locator converts an analysis's locations to the editor's URIs and positions.
type locator struct {
	folder   string
	analysis *fn.Analysis
	// byRealPath contains the open documents, and the closed files that have been asked for.
	byRealPath map[string]editorFile
}

type editorFile struct {
	uri  uri.URI
	text text
}

func newLocator(folder string, analysis *fn.Analysis, open documents) *locator {
	byRealPath := map[string]editorFile{}
	// If a file is open under several names, the project uses the text of the last in sorted order.
	byPath := func(a, b uri.URI) int { return strings.Compare(open[a].path, open[b].path) }
	for _, name := range slices.SortedFunc(maps.Keys(open), byPath) {
		byRealPath[analysis.RealPath(open[name].path)] = editorFile{uri: name, text: open[name].text}
	}
	return &locator{folder: folder, analysis: analysis, byRealPath: byRealPath}
}

func (l *locator) locate(at finding.FileRange) protocol.Location {
	real := l.analysis.RealPath(at.File)
	file, isKnown := l.byRealPath[real]
	if !isKnown {
		file = editorFile{uri: uri.File(l.pathOf(at.File, real)), text: newText(l.analysis.Text(at.File))}
		l.byRealPath[real] = file
	}
	return protocol.Location{URI: file.uri, Range: file.text.rangeOf(at.Range)}
}

// pathOf returns a file's absolute path. It keeps the folder as the editor named it, which may be through a link.
func (l *locator) pathOf(file, real string) string {
	if joined := filepath.Join(l.folder, file); !filepath.IsAbs(file) && l.analysis.RealPath(joined) == real {
		return joined
	}
	return real
}
