package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// document is one version of a file that the editor has open.
type document struct {
	path    string
	version int32
	text    text
}

// documents contains the open files. Other buffers, such as an untitled one or an old revision, are left out.
type documents map[uri.URI]*document

// texts returns the text of each open file, by its path.
func (open documents) texts() map[string][]byte {
	texts := map[string][]byte{}
	for _, d := range open {
		texts[d.path] = d.text.data
	}
	return texts
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if opened := params.TextDocument; opened.URI.IsFile() {
		s.edit(opened.URI, opened.Version, newText([]byte(opened.Text)))
	}
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	file := params.TextDocument.URI
	if !file.IsFile() {
		return nil
	}
	if s.documents[file] == nil {
		return fmt.Errorf("%s is not open", file)
	}
	edited := s.documents[file].text
	for _, change := range params.ContentChanges {
		edited = edited.with(change)
	}
	s.edit(file, params.TextDocument.Version, edited)
	return nil
}

func (s *server) edit(file uri.URI, version int32, text text) {
	s.documents[file] = &document{path: file.FsPath(), version: version, text: text}
	s.lastEdited = file
	// Publish again even if nothing changes: an editor that reloads a file drops its diagnostics,
	// but keeps the version.
	s.published[file] = nil
	s.restartAll(file.FsPath())
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if file := params.TextDocument.URI; s.documents[file] != nil {
		delete(s.documents, file)
		s.restartAll(file.FsPath())
	}
	return nil
}
