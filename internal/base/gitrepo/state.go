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

// RefsFolder has the refs that are not packed. Git changes one by renaming a new file into its place.
func RefsFolder(checkout string) string {
	return filepath.Join(commonFolderOf(gitFolderOf(checkout)), "refs")
}

// IndexFile is the file that IndexOf starts from.
func IndexFile(checkout string) string { return filepath.Join(gitFolderOf(checkout), "index") }

// StateAt gives the text of one of git's small files, or those of all the files in a folder. It serves only to compare.
func StateAt(path string) string {
	var state strings.Builder
	entries, _ := os.ReadDir(path) // a file has none
	for _, entry := range entries {
		state.WriteString(entry.Name() + " " + textOf(filepath.Join(path, entry.Name())) + "\n")
	}
	return textOf(path) + state.String()
}
