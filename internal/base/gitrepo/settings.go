package gitrepo

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// settings are git's configuration files for a checkout. A later file wins. Includes are not followed.
type settings []*config.Config

func settingsFor(checkout string) (all settings) {
	var paths []string
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		paths = append(paths, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	if global, isSet := os.LookupEnv("GIT_CONFIG_GLOBAL"); isSet {
		paths = append(paths, global)
	} else {
		paths = append(paths, globalFile("config"), inHome(".gitconfig"))
	}
	own := gitFolderOf(checkout)
	paths = append(paths, filepath.Join(commonFolderOf(own), "config"), filepath.Join(own, "config.worktree"))
	for _, path := range paths {
		all = append(all, readSettings(path))
	}
	return all
}

// get returns a key's value, or "" if it is not set. The subsection may be "".
func (s settings) get(section, subsection, key string) string {
	for _, file := range slices.Backward(s) {
		for _, candidate := range file.Sections {
			if options := optionsOf(candidate, subsection); candidate.IsName(section) && options.Has(key) {
				return options.Get(key)
			}
		}
	}
	return ""
}

// optionsOf avoids go-git's own lookups, which create what they do not find.
func optionsOf(section *config.Section, subsection string) config.Options {
	if subsection == "" {
		return section.Options
	}
	for _, candidate := range section.Subsections {
		if candidate.IsName(subsection) {
			return candidate.Options
		}
	}
	return nil
}

// globalPatterns reads the user's global file of patterns: the file that core.<key> names, or else usualName.
func (s settings) globalPatterns(key, usualName string) string {
	path := s.get("core", "", key)
	if rest, isInHome := strings.CutPrefix(path, "~/"); isInHome {
		path = inHome(rest)
	}
	return textOf(cmp.Or(path, globalFile(usualName)))
}

func isTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

func globalFile(name string) string {
	if folder := os.Getenv("XDG_CONFIG_HOME"); folder != "" {
		return filepath.Join(folder, "git", name)
	}
	return inHome(filepath.Join(".config", "git", name))
}

// inHome returns a path within the home folder, or "" if there is no home folder.
func inHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, path)
}

// settingsIn reads only the repository's own configuration.
func settingsIn(gitFolder string) *config.Config {
	return readSettings(filepath.Join(gitFolder, "config"))
}

func readSettings(path string) *config.Config {
	settings := config.New()
	// If go-git cannot parse a setting, the settings before it are still used.
	_ = config.NewDecoder(strings.NewReader(textOf(path))).Decode(settings)
	return settings
}
