package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/git-pkgs/gitignore"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// List finds the files in and below the paths. No paths means stdin.
func List(ctx context.Context, from files.Files, paths []string, options Options) (*Input, error) {
	if len(paths) == 0 {
		paths = []string{files.Stdin}
	}
	options.Memo = cmp.Or(options.Memo, &snapshot.Memo{})
	mounts := files.WithMounts(from)
	in := &Input{
		Options:      options,
		Context:      ctx,
		Files:        mounts,
		Mounts:       mounts,
		root:         rootOf(from, paths),
		named:        map[string]bool{},
		absolute:     filepath.IsAbs(paths[0]),
		seen:         map[string]int{},
		excluded:     &gitignore.Matcher{},
		patternRoots: []string{from.RealPath(".")},
		omitted:      map[string]bool{},
		passedOver:   &atomic.Int64{},
		shared:       &sync.Map{},
		pulled:       &lazy.Map[cache.Item, string]{},
	}
	for _, pattern := range options.Exclude {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(pattern), "./"); ok {
			pattern = "/" + rest
		}
		in.excluded.AddPatterns([]byte(pattern), "")
	}
	if errs := in.excluded.Errors(); len(errs) > 0 {
		return nil, fmt.Errorf("exclude: %w", errs[0])
	}
	for _, path := range options.Omit {
		in.omitted[from.RealPath(path)] = true
	}
	for _, path := range paths {
		if err := in.add(path); err != nil {
			return nil, err
		}
	}
	in.Listed = slices.Clone(in.Unclaimed)
	// Checking the sizes now saves reading up to the limit first.
	for _, f := range in.Listed {
		in.size += f.Size
	}
	if in.size > files.MaxInput {
		return nil, files.ErrTooLarge
	}
	return in, nil
}

// rootOf returns the innermost folder that contains all the paths.
func rootOf(from files.Files, paths []string) (root string) {
	for _, path := range paths {
		folder := from.RealPath(path)
		if files.IsFile(from, path) || path == files.Stdin {
			folder = from.RealPath(filepath.Dir(path))
		}
		root = cmp.Or(root, folder)
		for !filepath.IsLocal(cmp.Or(relative(root, folder), ".")) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	return root
}

// add lists one of the paths that the user gave.
func (in *Input) add(path string) error {
	if path == files.Stdin {
		in.addFile(File{Path: path, Real: path})
		return nil
	}
	info, err := in.Files.Stat(path)
	if err != nil {
		if in.AbsentIsEmpty && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	if !info.IsDir() {
		in.addFile(File{Path: path, Real: in.Files.RealPath(path), Size: info.Size()})
		return nil
	}
	in.named[in.Files.RealPath(path)] = true
	if kustomization := KustomizationIn(in.Files, path); kustomization != "" && in.OwnOutput {
		in.addFile(File{Path: kustomization, Real: in.Files.RealPath(kustomization), Walked: true})
		return nil
	}
	return newWalk(in, path).listFolder("", false)
}

// addFile lists a file once. A named file replaces a walked one, and any file replaces a walked one that is unwanted.
func (in *Input) addFile(f File) {
	if f.Walked {
		in.hasFolders = true
	} else {
		in.named[f.Real] = true
	}
	i, seen := in.seen[f.Real]
	if !seen {
		in.seen[f.Real] = len(in.Unclaimed)
		in.Unclaimed = append(in.Unclaimed, f)
	} else if earlier := in.Unclaimed[i]; earlier.Walked && (!f.Walked || earlier.Unwanted) {
		in.Unclaimed[i] = f
	}
}
