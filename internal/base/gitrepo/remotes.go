package gitrepo

import (
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Remotes lists the URLs of all remotes of the checkout in a top folder.
func Remotes(checkout string) (urls []string) {
	for _, remote := range settingsIn(commonFolderOf(gitFolderOf(checkout))).Section("remote").Subsections {
		urls = append(urls, remote.OptionAll("url")...)
		urls = append(urls, remote.OptionAll("pushurl")...)
	}
	return urls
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
