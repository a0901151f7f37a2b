package flux

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// ignoredByDefault has the YAML files that Flux leaves out of a source that has no patterns of its own.
const ignoredByDefault = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n" +
	"codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml\n"

// ignoredIn applies the .sourceignore files of a source, and after them the source's own patterns. It uses Flux's matcher, in which
// the last pattern that matches a file decides. So a pattern can take back what lies in an excluded folder, as it cannot in git.
func ignoredIn(at opened) func(real string) bool {
	own, defaults := patternsIn(at.ignored, nil), patternsIn(ignoredByDefault, nil)
	var inFolder lazy.Map[string, []gitignore.Pattern]
	return func(real string) bool {
		below, err := filepath.Rel(at.top, real)
		if err != nil || !filepath.IsLocal(below) {
			return false
		}
		names := strings.Split(filepath.ToSlash(below), "/")
		var patterns []gitignore.Pattern
		for depth := range names {
			patterns = append(patterns, inFolder.Get(filepath.Join(names[:depth]...), func(folder string) []gitignore.Pattern {
				text, _ := at.input.Files.Read(filepath.Join(at.top, folder, ".sourceignore")) // most folders have none
				return patternsIn(string(text), names[:depth])
			})...)
		}
		if patterns = slices.Concat(patterns, own); len(patterns) == 0 {
			patterns = defaults
		}
		return gitignore.NewMatcher(patterns).Match(names, false)
	}
}

// patternsIn reads the lines of a text, which hold for what lies in a folder.
func patternsIn(text string, folder []string) (patterns []gitignore.Pattern) {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") && strings.TrimSpace(line) != "" {
			patterns = append(patterns, gitignore.ParsePattern(strings.TrimRight(line, "\r\n"), folder))
		}
	}
	return patterns
}
