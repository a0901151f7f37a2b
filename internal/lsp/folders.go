package lsp

import (
	"context"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
)

// folder is a workspace folder, or a lone file: an open file that is in no workspace folder.
type folder struct {
	// path is the path of the folder or of the lone file.
	path    string
	isLone  bool
	project *fn.Project
	// ctx ends when the folder is removed.
	ctx    context.Context
	remove context.CancelFunc

	// latest is the run that was queued last, and finished is the last run that completed. Both start as nil.
	latest, finished *run
	// analyzed is the last finished run that has an analysis. It is kept while the configuration is half typed.
	analyzed *run
	// changed contains the paths that have changed since the finished run was queued.
	changed map[string]bool
}

// anyFile is used in place of a path when it is not known what has changed.
const anyFile = ""

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, removed := range params.Event.Removed {
		s.removeFolders(func(f *folder) bool { return f.path == pathOf(removed) })
	}
	s.addFolders(params.Event.Added)
	s.restartAll(anyFile)
	return nil
}

func pathOf(named protocol.WorkspaceFolder) string { return filepath.Clean(named.URI.FsPath()) }

func (s *server) addFolders(named []protocol.WorkspaceFolder) {
	for _, workspace := range named {
		if path := pathOf(workspace); workspace.URI.IsFile() && !s.hasFolder(path) {
			s.add(&folder{path: path, project: s.options.NewProject(path, []string{"."})})
		}
	}
}

func (s *server) hasFolder(path string) bool {
	return slices.ContainsFunc(s.folders, func(f *folder) bool { return f.path == path })
}

func (s *server) add(f *folder) {
	f.ctx, f.remove = context.WithCancel(s.ctx)
	f.changed = map[string]bool{}
	s.folders = append(s.folders, f)
	go s.poll(f)
}

func (s *server) removeFolders(isUnwanted func(*folder) bool) {
	s.folders = slices.DeleteFunc(s.folders, func(f *folder) bool {
		if !isUnwanted(f) {
			return false
		}
		f.remove()
		f.cancelRun()
		s.queue(s.publish)
		return true
	})
}

// updateLoneFiles adds a folder for each lone file, and removes the folders of files that are no longer lone.
func (s *server) updateLoneFiles() {
	isLone := map[string]bool{}
	for _, d := range s.documents {
		isAround := func(f *folder) bool { return !f.isLone && f.contains(d.path) }
		isLone[d.path] = !slices.ContainsFunc(s.folders, isAround)
	}
	s.removeFolders(func(f *folder) bool { return f.isLone && !isLone[f.path] })
	for path := range isLone {
		if isLone[path] && !s.hasFolder(path) {
			project := s.options.NewProject(filepath.Dir(path), []string{filepath.Base(path)})
			s.add(&folder{path: path, isLone: true, project: project})
		}
	}
}

func (f *folder) contains(path string) bool { return files.Contains(f.path, path) }

// isWaiting reports whether the folder lacks a finished run for the current state.
func (f *folder) isWaiting() bool { return f.finished == nil || f.finished != f.latest }

// folderOf returns the innermost folder that contains a file. For a lone file, it prefers a workspace folder
// that reads the file. It returns nil for a file that is neither open nor in a folder.
func (s *server) folderOf(path string) (found *folder) {
	for _, f := range s.folders {
		if f.contains(path) && (found == nil || len(f.path) > len(found.path)) {
			found = f
		}
	}
	if found == nil || !found.isLone {
		return found
	}
	for _, f := range s.folders {
		if !f.isLone && f.analyzed != nil && f.analyzed.analysis.Reads(path) {
			return f
		}
	}
	return found
}

// isShown reports whether to publish the diagnostics of a folder's finished run. A lone file's diagnostics
// would be noise if the file is also linted as part of a workspace folder, or is not a manifest.
func (s *server) isShown(f *folder) bool {
	switch {
	case f.finished == nil:
		return false
	case f.isLone:
		return s.folderOf(f.path) == f && f.finished.standsAlone
	}
	return true
}
