// Package snapshot makes a build a function of files that do not change.
//
// A Snapshot is one state of the files. A Reader records what some work asks of them.
// A Memo keeps the work's result for as long as those questions get the same answers,
// so it serves every snapshot: the checkout, a git revision, and the trial of a fix.
package snapshot

import (
	"cmp"
	"io/fs"
	"maps"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Snapshot repeats its first answer to each question, whatever happens to the files beneath it.
// So stdin and pipes can be read twice. Callers must not change what it returns.
type Snapshot struct {
	files.Files
	// unchanged and changes are what With made the snapshot from. They are nil for any other snapshot.
	unchanged *Snapshot
	changes   map[string]files.Change

	streams  *lazy.Results[string, []byte]
	contents lazy.Results[string, []byte]
	listings lazy.Results[string, []fs.DirEntry]
	infos    lazy.Results[string, fs.FileInfo]
}

// Of returns a snapshot of the files. It reads nothing yet.
func Of(from files.Files) *Snapshot {
	return &Snapshot{Files: from, streams: &lazy.Results[string, []byte]{}}
}

// Over returns a snapshot of other files, such as a later or an earlier state.
// It shares only the streams, such as stdin, which cannot be read again.
func (s *Snapshot) Over(from files.Files) *Snapshot {
	return &Snapshot{Files: from, streams: cmp.Or(s.unchanged, s).streams}
}

// With returns a snapshot of the same files with changes, which are keyed by real path.
// Repeated calls merge their changes into one overlay.
func (s *Snapshot) With(changes map[string]files.Change) *Snapshot {
	unchanged := cmp.Or(s.unchanged, s)
	all := map[string]files.Change{}
	maps.Copy(all, s.changes)
	maps.Copy(all, changes)
	changed := Of(files.With(unchanged, all))
	changed.unchanged = unchanged
	changed.changes = all
	return changed
}

// Read implements files.Files.
func (s *Snapshot) Read(path string) ([]byte, error) { return s.contents.Get(path, s.Files.Read) }

// ReadNamed implements files.Files.
func (s *Snapshot) ReadNamed(path string) ([]byte, error) {
	if path == files.Stdin || files.IsStream(s, path) {
		return s.streams.Get(path, s.Files.ReadNamed)
	}
	return s.Read(path)
}

// List implements files.Files.
func (s *Snapshot) List(path string) ([]fs.DirEntry, error) {
	return s.listings.Get(path, s.Files.List)
}

// Stat implements files.Files.
func (s *Snapshot) Stat(path string) (fs.FileInfo, error) { return s.infos.Get(path, s.Files.Stat) }

// Source reads a file as text.
func Source(from files.Files, path string) (*yamltext.Source, error) {
	data, err := from.Read(path)
	if err = cmp.Or(err, files.CheckContent(path, data)); err != nil {
		return nil, err
	}
	return yamltext.NewFile(path, from.RealPath(path), data)
}
