package fn

import (
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// Workspace is a request on one state of the files. Its commands share what they have built and judged, and so do
// those of the workspaces that are derived from it. So a command costs little more than what has changed.
type Workspace struct {
	config  *Config
	request Request
	// The input, the existing objects and the previous ones each have the limit on size to themselves.
	input, existing, previous *snapshot.Snapshot
	memo                      *snapshot.Memo
	// isEdited is set for an analysis, and for what is derived from that.
	isEdited bool
	// unsaved has an editor's texts by their real paths. sideRuns outlives its edits.
	unsaved  map[string]files.Change
	sideRuns *sideRuns
	// linter remembers its verdicts.
	linter func() (*runLinter, error)
}

// NewWorkspace reads nothing yet. Each file stays as it is when a command first reads it.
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

// files gives a new view of the disk. Beside a revision, its line ends must be those that git stores.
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

// Reload gives a workspace that reads the disk anew, and forgets the texts of With. Stdin and pipes keep their text.
func (w *Workspace) Reload() *Workspace {
	next := w.derive(func(s *snapshot.Snapshot) *snapshot.Snapshot { return s.Over(w.request.files()) })
	if len(w.config.Lint.Schemas) > 0 { // the linter has read those
		next.linter = linterOf(w.config)
	}
	return next
}

// With gives a workspace in which some files have other text, and writes nothing. A nil text deletes its file.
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
