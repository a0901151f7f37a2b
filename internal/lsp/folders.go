package lsp

import (
	"context"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
)

// folder is a workspace folder, or an open file that lies in none.
type folder struct {
	// path is that of the folder or of the lone file.
	path    string
	isLone  bool
	project *fn.Project
	// ctx ends when the folder is removed.
	ctx    context.Context
	remove context.CancelFunc

	// latest is the run that was queued last, and finished the last one that came to its end. Both start as nil.
	latest, finished *run
	// analyzed is the last finished run that has an analysis. It outlasts a configuration that is half typed.
	analyzed *run
	// changed has the paths that have changed since the finished run was queued.
	changed map[string]bool
}

// anyFile stands for a path where it is not known what has changed.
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
	for _, one := range named {
		if path := pathOf(one); one.URI.IsFile() && !s.hasFolder(path) {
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

// updateLoneFiles makes a folder of each open document that lies in none, and removes those that are such no more.
func (s *server) updateLoneFiles() {
	isLone := map[string]bool{}
	for _, d := range s.documents {
		isLone[d.path] = !slices.ContainsFunc(s.folders, func(f *folder) bool { return !f.isLone && f.holds(d.path) })
	}
	s.removeFolders(func(f *folder) bool { return f.isLone && !isLone[f.path] })
	for path := range isLone {
		if isLone[path] && !s.hasFolder(path) {
			project := s.options.NewProject(filepath.Dir(path), []string{filepath.Base(path)})
			s.add(&folder{path: path, isLone: true, project: project})
		}
	}
}

func (f *folder) holds(path string) bool { return files.Holds(f.path, path) }

// isWaiting reports whether the folder lacks a finished run for the present state.
func (f *folder) isWaiting() bool { return f.finished == nil || f.finished != f.latest }

// folderOf gives the innermost folder that holds a file, unless that is lone and a workspace folder reads the file.
// It is nil for a file that is neither open nor in a folder.
func (s *server) folderOf(path string) (found *folder) {
	for _, f := range s.folders {
		if f.holds(path) && (found == nil || len(f.path) > len(found.path)) {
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

// isShown reports whether the diagnostics of a folder's finished run count. Those of a lone file would be noise if it
// is judged as part of a workspace folder, or is no manifest.
func (s *server) isShown(f *folder) bool {
	if f.finished == nil || !f.isLone {
		return f.finished != nil
	}
	return s.folderOf(f.path) == f && f.finished.standsAlone
}
