package gitrepo

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Remote is one address of a remote, which may have several.
type Remote struct{ Name, URL string }

// Remotes lists those of the checkout in a top folder.
func Remotes(checkout string) (remotes []Remote) {
	for _, remote := range settingsIn(commonFolderOf(gitFolderOf(checkout))).Section("remote").Subsections {
		for _, url := range slices.Concat(remote.OptionAll("url"), remote.OptionAll("pushurl")) {
			remotes = append(remotes, Remote{Name: remote.Name, URL: url})
		}
	}
	return remotes
}

// gitFolderOf follows the file that a linked worktree or a submodule has in place of .git.
func gitFolderOf(checkout string) string {
	own := filepath.Join(checkout, ".git")
	if target, isLink := strings.CutPrefix(textOf(own), "gitdir: "); isLink {
		return pathFrom(checkout, target)
	}
	return own
}

// commonFolderOf leads to what a linked worktree shares with the others, which is all but its HEAD and its index.
func commonFolderOf(own string) string { return pathFrom(own, textOf(filepath.Join(own, "commondir"))) }

// GitFolders lists the folders with git's own files for a checkout. They need not be named .git.
func GitFolders(checkout string) []string {
	own := gitFolderOf(checkout)
	return []string{own, commonFolderOf(own)}
}

func settingsIn(gitFolder string) *config.Config {
	return readSettings(filepath.Join(gitFolder, "config"))
}

func readSettings(path string) *config.Config {
	settings := config.New()
	// A setting that go-git cannot parse is no reason to refuse those before it.
	_ = config.NewDecoder(strings.NewReader(textOf(path))).Decode(settings)
	return settings
}
