package fn

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// sweepEvery is the number of workspaces after which a project stops watching the files that none of them has read.
// It is large because most analyses are cancelled early while somebody types.
const sweepEvery = 64

// maxAttempts bounds the retries of an analysis that fails while the disk changes.
// For example, git may remove a file that has just been listed.
const maxAttempts = 10

// Project is a folder that is being edited, as a run of lint in that folder sees it. It is safe for concurrent use.
// Its workspaces are only for linting and showing, since the commands that write files use the process's
// working folder.
type Project struct {
	// Folder is an absolute path. It is used as the working folder.
	Folder string
	// Paths are what is linted there.
	Paths []string
	// Setup and Release come from the command line.
	Setup   Setup
	Release ReleaseOptions

	watch files.Watch
	memo  snapshot.Memo

	mutex      sync.Mutex
	linter     *projectLinter
	sideRuns   *sideRuns
	workspaces int
	// hasChanged remembers that the watch has reported a change, since it reports each change only once.
	hasChanged bool
}

// Analyze judges the Workspace for some unsaved texts. Pass an error to ConfigErrors to locate it in a configuration.
func (p *Project) Analyze(ctx context.Context, unsaved map[string][]byte) (analysis *Analysis, err error) {
	for range maxAttempts {
		analysis, err = p.analyze(ctx, unsaved)
		if err == nil || ctx.Err() != nil || !p.HasChanged() {
			break
		}
	}
	return analysis, err
}

func (p *Project) analyze(ctx context.Context, unsaved map[string][]byte) (*Analysis, error) {
	w, err := p.Workspace(unsaved)
	if err != nil {
		return nil, err
	}
	analysis, err := w.Analyze(ctx)
	return analysis, w.config.atNamedSetting(err)
}

// Workspace returns the present state of the disk and the configuration, with an editor's unsaved texts laid over it.
// Their keys are absolute paths.
func (p *Project) Workspace(unsaved map[string][]byte) (*Workspace, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.workspaces++
	if p.workspaces%sweepEvery == 0 {
		p.watch.Sweep()
		p.sideRuns = nil // their files may no longer be watched
	}
	p.refresh()
	if p.hasChanged || p.sideRuns == nil {
		p.sideRuns = &sideRuns{}
	}
	p.hasChanged = false

	disk := p.watch.Disk(p.Folder)
	changes := changesOf(disk, unsaved)
	config, err := p.Setup.read(files.With(disk, changes), p.Paths)
	if err != nil {
		return nil, err
	}
	if p.linter == nil || !p.linter.serves(config, changes) {
		p.linter = newProjectLinter(p.Folder, *config, changes)
	}
	linter := p.linter
	if linter.err != nil {
		return nil, config.settingErrors(linter.err)
	}
	config.Lint.Files = linter.config.Lint.Files

	w := NewWorkspace(config, Request{
		Paths:   p.Paths,
		Omit:    []string{p.Setup.file()},
		Release: p.Release,
		disk:    func() files.Files { return p.watch.WorkTrees(p.Folder) },
	})
	w.memo = &p.memo
	w.unsaved = changes
	w.sideRuns = p.sideRuns
	w.linter = func() (*runLinter, error) { return linter.runLinter, nil }
	return w.derive(func(s *snapshot.Snapshot) *snapshot.Snapshot { return s.With(changes) }), nil
}

// changesOf keys unsaved texts by their real paths. If a file is open under several names, the last one sorted wins.
func changesOf(disk files.Files, unsaved map[string][]byte) map[string]files.Change {
	changes := map[string]files.Change{}
	for _, path := range slices.Sorted(maps.Keys(unsaved)) {
		if !files.IsFolder(disk, path) {
			changes[disk.RealPath(path)] = files.Change{Data: unsaved[path]}
		}
	}
	return changes
}

// StandsAlone reports whether a file is worth linting by itself, which a template or a CI workflow is not.
func StandsAlone(path string, text []byte) bool {
	if slices.Contains(manifest.KustomizationNames, filepath.Base(path)) {
		return true
	}
	source, err := yamltext.NewSource(path, text)
	return err == nil && plain.HoldsManifests(source)
}

// HasChanged reports whether the disk has changed since the last call of Workspace, in a way that may matter.
func (p *Project) HasChanged() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.refresh()
	return p.hasChanged
}

func (p *Project) refresh() {
	if p.watch.Refresh() {
		p.hasChanged = true
	}
	if p.linter != nil && p.linter.watch.Refresh() {
		p.linter = nil
		p.hasChanged = true
	}
}
