package gitrepo

import (
	"os"
	"path/filepath"
	"strings"
)

// StateFiles lists the files that say which branch, refs, remotes and submodules a checkout has. They need not exist.
func StateFiles(checkout string) []string {
	own := gitFolderOf(checkout)
	common := commonFolderOf(own)
	return []string{
		filepath.Join(checkout, ".gitmodules"),
		filepath.Join(own, "HEAD"),
		filepath.Join(own, "config.worktree"),
		filepath.Join(own, "info", "sparse-checkout"),
		filepath.Join(common, "config"),
		filepath.Join(common, "packed-refs"),
		filepath.Join(common, "shallow"),
	}
}

// RefsFolder returns the folder of the unpacked refs. Git changes a ref by renaming a new file into its place.
func RefsFolder(checkout string) string {
	return filepath.Join(commonFolderOf(gitFolderOf(checkout)), "refs")
}

// IndexFile returns the path of the file that IndexOf reads first.
func IndexFile(checkout string) string { return filepath.Join(gitFolderOf(checkout), "index") }

// StateAt returns the text of one of git's small files, or of all the files in a folder. It is only for comparing.
func StateAt(path string) string {
	var state strings.Builder
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		state.WriteString(entry.Name() + " " + textOf(filepath.Join(path, entry.Name())) + "\n")
	}
	return textOf(path) + state.String()
}
