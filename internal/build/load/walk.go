package load

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helmfile"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// walk lists one folder that the user named. Its own paths are relative to that folder, with slashes.
type walk struct {
	*Input
	root, realRoot string
	// inRepository and inWorkingFolder are the root's path from those two folders, where patterns start.
	inRepository, inWorkingFolder string
	ignored                       *gitignore.Matcher
	// onEveryFile, if it is set, gets every file of any type, and nothing is added to the input.
	onEveryFile func(path string)
}

func newWalk(in *Input, root string) *walk {
	w := &walk{Input: in, root: root, realRoot: in.Files.RealPath(root), ignored: &gitignore.Matcher{}}
	w.inWorkingFolder = relative(in.patternRoots[0], w.realRoot)
	in.patternRoots = append(in.patternRoots, w.realRoot)
	top := in.Files.CheckoutOf(w.realRoot)
	if top == "" || top == w.realRoot {
		return w // outside a repository, only the folder's own .gitignore files count
	}
	var above []string
	for folder := w.realRoot; folder != top; {
		folder = filepath.Dir(folder)
		above = append(above, folder)
	}
	for _, folder := range slices.Backward(above) {
		w.readIgnoreFile(folder, relative(top, folder))
	}
	// A folder that was named is read even if it is ignored.
	w.inRepository = relative(top, w.realRoot)
	if w.ignored.MatchPath(w.inRepository, true) {
		w.ignored = &gitignore.Matcher{}
	}
	return w
}

// relative returns the path from one folder to another, with slashes. It is empty if they are the same or unrelated.
func relative(from, to string) string {
	path, err := filepath.Rel(from, to)
	if err != nil || path == "." {
		return ""
	}
	return filepath.ToSlash(path)
}

func joinPath(folder, name string) string { return strings.Trim(folder+"/"+name, "/") }

func (w *walk) readIgnoreFile(folder, inRepository string) {
	if patterns, err := w.Files.Read(filepath.Join(folder, ".gitignore")); err == nil {
		w.ignored.AddPatterns(patterns, inRepository)
	}
}

// isIgnored reports whether .gitignore excludes a path. A file that git tracks is not ignored, since it is pushed
// and deployed. Neither is a file in the cache, nor any file if git's index cannot be read.
func (w *walk) isIgnored(path string, isFolder bool) bool {
	if !w.ignored.MatchPath(joinPath(w.inRepository, path), isFolder) || w.Cache.Contains(w.Files, w.realRoot) {
		return false
	}
	tracked, err := w.Files.IsTracked(filepath.Join(w.realRoot, path))
	w.IndexErr = cmp.Or(w.IndexErr, err)
	return !tracked && err == nil
}

// listFolder lists one folder and all below it. inTemplates means that it is within a chart's templates/.
func (w *walk) listFolder(path string, inTemplates bool) error {
	onDisk := filepath.Join(w.root, path)
	entries, err := w.Files.List(onDisk)
	if _, isUnfetched := errors.AsType[*files.UnavailableError](err); isUnfetched && w.onEveryFile == nil {
		w.OffDisk = append(w.OffDisk, onDisk)
		return nil
	}
	if err = cmp.Or(w.Context.Err(), err); err != nil {
		return err
	}
	w.readIgnoreFile(onDisk, joinPath(w.inRepository, path))
	isChart := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == chartMetadata })
	for _, entry := range entries {
		child := joinPath(path, entry.Name())
		isFolder := entry.IsDir()
		real := filepath.Join(w.realRoot, child)
		switch {
		case w.skips(entry, child, real):
		case isFolder && files.IsOtherCheckout(w.Files, real):
			if w.onEveryFile == nil {
				w.PassOver()
			}
		case isFolder:
			if err := w.listFolder(child, inTemplates || isChart && entry.Name() == "templates"); err != nil {
				return err
			}
		case w.onEveryFile != nil:
			if entry.Type().IsRegular() || files.MayBeFile(w.Files, filepath.Join(w.root, child)) {
				w.onEveryFile(child)
			}
		default:
			f := File{Path: filepath.Join(w.root, child), Real: real, Walked: true, Unwanted: inTemplates}
			if err := w.listFile(f, entry.Type()); err != nil {
				return err
			}
		}
	}
	return nil
}

// skips reports whether the walk leaves out an entry of a folder without counting it.
func (w *walk) skips(entry fs.DirEntry, path, real string) bool {
	isFolder := entry.IsDir()
	if !isFolder && w.onEveryFile == nil && !isCandidate(real) {
		return true
	}
	return entry.Name() == ".git" ||
		w.omitted[real] ||
		w.excludesBelow(path, isFolder) ||
		w.excludesBelow(joinPath(w.inWorkingFolder, path), isFolder) ||
		files.IsIgnoredEntry(entry) ||
		w.isIgnored(path, isFolder)
}

// listFile lists one file, which may be a link.
func (w *walk) listFile(f File, mode fs.FileMode) error {
	isLink := mode&fs.ModeSymlink != 0
	info, err := w.Files.Stat(f.Path)
	f.Outside, _ = errors.AsType[*files.OutsideError](err)
	switch {
	case err != nil && !isLink:
		return err
	case f.Outside != nil: // whoever claims the link reports it
	case err != nil:
		f.Unwanted = true
	case !info.Mode().IsRegular():
		return nil
	case files.PresenceOf(info) == files.Unfetched, files.PresenceOf(info) == files.OnlyInGit && w.OnDiskOnly:
		w.OffDisk = append(w.OffDisk, f.Path)
		return nil
	case isLink:
		f.Real = w.Files.RealPath(f.Path)
		fallthrough
	default:
		f.Size = info.Size()
	}
	if i, seen := w.seen[f.Real]; seen && !isLink && w.Unclaimed[i].Walked {
		w.Unclaimed[i].Path = f.Path // findings belong on the file, and not on a link to it
	}
	w.addFile(f)
	return nil
}

var candidateExtensions = []string{".yaml", ".yml", ".json", ".jsonl", ".ndjson"}

// isCandidate reports whether a file's name suggests that it may hold or deploy objects.
func isCandidate(path string) bool {
	name := filepath.Base(path)
	return slices.Contains(candidateExtensions, strings.ToLower(filepath.Ext(name))) ||
		slices.Contains(manifest.KustomizationNames, name) ||
		helmfile.HasUsualName(path)
}
