package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/slipway-krm/slipway/internal/stage/assist"
)

// question is a request about a file, with the run that answers it.
type question struct {
	*document
	*run
	folder *folder
}

// freshness says which run can answer a question.
type freshness bool

const (
	// current requires a run that has analyzed exactly the file's text.
	current freshness = true
	// recent also allows a run that lacks only the latest edits of the question's file, which saves waiting.
	// If the last run has failed, it allows an older run.
	recent freshness = false
)

// ask records the file's current text, and lets further messages be read while it waits for a run.
// It returns nil if no run can answer for the file, as when the configuration is faulty.
func (s *server) ask(ctx context.Context, file uri.URI, needs freshness) (*question, error) {
	return s.askIn(ctx, s.folderOf, file, needs)
}

// folderChoice returns the folder that answers for a path, or nil. It is called with the mutex held.
type folderChoice func(path string) *folder

func (s *server) askIn(ctx context.Context, choose folderChoice, file uri.URI, needs freshness) (*question, error) {
	if !file.IsFile() {
		return nil, nil
	}
	s.mutex.Lock()
	open := s.documents[file]
	s.mutex.Unlock()
	jsonrpc2.Async(ctx)
	for {
		q, wait := s.tryToAsk(choose, file.FsPath(), open, needs)
		if wait == nil {
			if q != nil && needs == current && q.documents[file] != open {
				return nil, protocol.ErrContentModified
			}
			return q, nil
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for %s: %w", file, ctx.Err())
		}
	}
}

// tryToAsk returns a question, or else a channel to wait on before the next try. Both are nil if no run can answer.
func (s *server) tryToAsk(
	choose folderChoice, path string, open *document, needs freshness,
) (_ *question, wait <-chan struct{}) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	f := choose(path)
	if f == nil || f.latest == nil {
		return nil, nil
	}
	lacksOnlyThisFile := f.analyzed != nil && len(f.changed) == 1 && f.changed[path]
	if f.isWaiting() && (needs == current || !lacksOnlyThisFile) {
		return nil, f.latest.done
	}
	if f.analyzed == nil || needs == current && f.analyzed != f.finished {
		return nil, nil
	}
	if open == nil {
		open = &document{path: path, text: newText(f.analyzed.analysis.Text(path))}
	}
	return &question{document: open, run: f.analyzed, folder: f}, nil
}

func (q *question) cursorAt(at protocol.Position) assist.Cursor {
	return assist.Cursor{File: q.path, Text: q.text.data, Position: q.text.fromProtocol(at)}
}
