package fn

import (
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// Workspace is a request on one state of the files. Its commands share what they have built and judged, with each
// other and with any workspace that is derived from it. So a command costs little more than what has changed.
type Workspace struct {
	config  *Config
	request Request
	// The input, the existing objects and the previous ones each have a snapshot, and so a size limit, of their own.
	input, existing, previous *snapshot.Snapshot
	memo                      *snapshot.Memo
	// forEditor is set for an editor's analysis, and for the workspaces that are derived from it.
	forEditor bool
	// unsaved holds an editor's texts by their real paths.
	unsaved map[string]files.Change
	// sideRuns is shared between workspaces until the disk changes.
	sideRuns *sideRuns
	// linter returns the same linter each time, since that remembers its verdicts.
	linter func() (*runLinter, error)
}

// NewWorkspace reads nothing yet. The workspace keeps seeing each file as it was when a command first read it.
func NewWorkspace(config *Config, request Request) *Workspace {
	input := snapshot.Of(request.files())
	return &Workspace{
		config:   config,
		request:  request,
		input:    input,
		existing: input.Over(request.files()),
		previous: input.Over(request.files()),
		memo:     &snapshot.Memo{},
		sideRuns: &sideRuns{},
		linter:   linterOf(config),
	}
}

// files returns a new view of the disk. To compare with a revision, it must have the line endings that git stores.
func (r Request) files() files.Files {
	if r.disk != nil {
		return r.disk()
	}
	if r.Base != "" {
		return files.WorkTrees(r.Stdin, files.AsCommitted)
	}
	return files.WorkTrees(r.Stdin, files.AsOnDisk)
}

func linterOf(config *Config) func() (*runLinter, error) {
	return sync.OnceValues(func() (*runLinter, error) { return newLinter(config) })
}

// Reload returns a workspace that reads the disk again, and forgets the texts of With. Stdin and pipes keep their text.
func (w *Workspace) Reload() *Workspace {
	next := w.derive(func(s *snapshot.Snapshot) *snapshot.Snapshot { return s.Over(w.request.files()) })
	if len(w.config.Lint.Schemas) > 0 { // the linter has read those files
		next.linter = linterOf(w.config)
	}
	return next
}

// With returns a workspace in which some files have other text, and writes nothing. A nil text deletes its file.
func (w *Workspace) With(texts map[string][]byte) *Workspace {
	changes := map[string]files.Change{}
	for path, text := range texts {
		changes[w.input.RealPath(path)] = files.Change{Data: text, Deleted: text == nil}
	}
	return w.derive(func(s *snapshot.Snapshot) *snapshot.Snapshot { return s.With(changes) })
}

func (w *Workspace) derive(change func(*snapshot.Snapshot) *snapshot.Snapshot) *Workspace {
	next := *w
	next.input = change(w.input)
	next.existing = change(w.existing)
	next.previous = change(w.previous)
	return &next
}
