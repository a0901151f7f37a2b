package lsp

import (
	"maps"
	"reflect"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// publish sends the diagnostics that the client lacks. Only queued work calls it, which keeps them in order.
func (s *server) publish() {
	for _, params := range s.takeUnpublished() {
		_ = s.client.PublishDiagnostics(s.ctx, params) // it fails only when the connection ends
	}
}

// takeUnpublished returns the diagnostics that have changed or are for a new version, and marks them as published.
func (s *server) takeUnpublished() (unpublished []*protocol.PublishDiagnosticsParams) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.phase == shutDown {
		return nil
	}
	byFile, isStale := s.diagnosticsByFile()
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		params := &protocol.PublishDiagnosticsParams{URI: file, Diagnostics: byFile[file]}
		open := s.documents[file]
		if open != nil {
			params.Version = protocol.NewOptional(open.version)
		}
		if isStale[file] || reflect.DeepEqual(params, s.published[file]) {
			continue
		}
		unpublished = append(unpublished, params)
		s.published[file] = params
		if open == nil && len(params.Diagnostics) == 0 {
			delete(s.published, file)
		}
	}
	return unpublished
}

// diagnosticsByFile merges the diagnostics of all folders, with an entry for each file that is open or was published.
// A file is stale while a folder that contains it, or has diagnostics for it, waits for a run.
func (s *server) diagnosticsByFile() (byFile map[uri.URI][]protocol.Diagnostic, isStale map[uri.URI]bool) {
	byFile = map[uri.URI][]protocol.Diagnostic{}
	isStale = map[uri.URI]bool{}
	for file := range s.published {
		byFile[file] = []protocol.Diagnostic{}
	}
	for file, d := range s.documents {
		byFile[file] = []protocol.Diagnostic{}
		isPending := func(f *folder) bool { return f.isWaiting() && f.contains(d.path) }
		isStale[file] = slices.ContainsFunc(s.folders, isPending)
	}
	for _, f := range s.folders {
		if !s.isShown(f) {
			continue
		}
		ofOthers := maps.Clone(byFile) // one folder may lie in another
		for _, d := range f.finished.diagnostics {
			isSame := func(other protocol.Diagnostic) bool { return other.Range == d.Range && other.Code == d.Code }
			if !slices.ContainsFunc(ofOthers[d.file], isSame) {
				byFile[d.file] = append(byFile[d.file], d.Diagnostic)
			}
			isStale[d.file] = isStale[d.file] || f.isWaiting()
		}
	}
	return byFile, isStale
}
