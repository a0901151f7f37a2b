package gitrepo

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
)

// gitFolderOf returns a checkout's .git folder. In a linked worktree or a submodule, .git is a file that names it.
func gitFolderOf(checkout string) string {
	own := filepath.Join(checkout, ".git")
	if target, isLink := strings.CutPrefix(textOf(own), "gitdir: "); isLink {
		return pathFrom(checkout, target)
	}
	return own
}

// commonFolderOf returns the folder that linked worktrees share, which has everything but their HEAD and index.
func commonFolderOf(own string) string { return pathFrom(own, textOf(filepath.Join(own, "commondir"))) }

// GitFolders lists the folders with git's own files for a checkout. They need not be named .git.
func GitFolders(checkout string) []string {
	own := gitFolderOf(checkout)
	return []string{own, commonFolderOf(own)}
}

// textOf returns the trimmed text of one of git's small files, or "" if there is none. It never blocks on a pipe.
func textOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxObjectSize {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(bytes.TrimSpace(data))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func pathFrom(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}
