package fn

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync/atomic"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/lint"
)

// readBase builds the request's paths as they were at its git revision.
func (r Request) readBase(options load.Options) (*input, error) {
	if r.readsStdin() {
		return nil, errors.New("stdin has no earlier revision; name files or folders of a git repository")
	}
	revision, err := files.Revision(r.Base, r.Paths[0])
	if err != nil {
		return nil, err
	}
	from := &checkout{Files: revision, disk: files.Disk(nil), cache: options.Cache}
	// Either side may lack a path, but one that both lack is a slip.
	for _, path := range r.Paths {
		if _, err := from.disk.Stat(path); err != nil && !files.Exists(from, path) {
			return nil, err
		}
	}
	base, err := r.build(from, options, func(*load.Input) error { return nil }) // a chart may be newer than the revision
	if err == nil && from.borrowed.Load() {
		const message = "the files of git submodules were taken as they are now, so changes to them since %s were not checked"
		base.findings = []finding.Finding{finding.New(finding.Unchecked, message, r.Base)}
	}
	return base, err
}

// judgeBase makes the baseline. The base is judged as new, and as an update of itself:
// the server says nothing of some faults while an object is unchanged, and only an update is doubted for its earlier state.
func (in *input) judgeBase(linter *lint.Linter) error {
	if in.base == nil {
		return errors.New("--only-new needs --base REVISION, whose findings it leaves out")
	}
	var ways []settle.Input
	for _, previous := range [][]*unit.Unit{nil, in.base.units} {
		base := *in.base
		base.previous, base.existing, base.progress = previous, in.existing, nil
		judgement, err := stage.Open(linter).Judge(base.job(unit.Clusters(base.units)))
		if err != nil {
			return fmt.Errorf("base: %w", err)
		}
		ways = append(ways, base.toSettle(linter, judgement, nil))
	}
	in.baseline = settle.NewBaseline(ways...)
	return nil
}

// checkout is a revision, with what only a checkout of it would have: the .git entry, a cache that lies in it, and the files of submodules.
type checkout struct {
	files.Files
	disk  files.Files
	cache cache.Cache
	// borrowed says that a submodule's manifest was read from the disk.
	borrowed atomic.Bool
}

// holderOf is the disk for what was pulled, which belongs to no revision.
func (c *checkout) holderOf(path string) files.Files {
	if c.cache.Holds(c.disk, path) {
		return c.disk
	}
	return c.Files
}

func (c *checkout) RealPath(path string) string { return c.holderOf(path).RealPath(path) }

func (c *checkout) Read(path string) ([]byte, error) {
	data, err := c.holderOf(path).Read(path)
	if !errors.Is(err, files.ErrSubmodule) {
		return data, err
	}
	data, err = c.disk.Read(path)
	if err == nil && filepath.Base(path) != ".gitignore" {
		c.borrowed.Store(true)
	}
	return data, err
}

func (c *checkout) ReadNamed(path string) ([]byte, error) { return c.Read(path) }

func (c *checkout) List(path string) ([]fs.DirEntry, error) {
	entries, err := c.holderOf(path).List(path)
	if errors.Is(err, files.ErrSubmodule) {
		return c.disk.List(path)
	}
	return entries, err
}

func (c *checkout) Stat(path string) (fs.FileInfo, error) {
	info, err := c.holderOf(path).Stat(path)
	if errors.Is(err, files.ErrSubmodule) || filepath.Base(path) == ".git" {
		return c.disk.Stat(path)
	}
	return info, err
}
