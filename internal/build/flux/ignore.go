package flux

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

const ignoreFile = ".sourceignore"

// Flux always applies the patterns for git's own files. It adds the defaults only if the source has no pattern at all.
var (
	gitPatterns     = builtInPatterns(".git/ .gitignore .gitmodules .gitattributes")
	defaultPatterns = builtInPatterns("*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip " +
		".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml " +
		"cloudbuild.yaml codeship-services.yml codeship-steps.yml " +
		"**/.goreleaser.yml **/.sops.yaml **/.flux.yaml")
)

// pattern is one line of a .sourceignore, or of a source's ignore.
type pattern struct {
	gitignore.Pattern
	omission *files.Omission
	// word occurs in every path that matches, and is far quicker to check than the pattern. It may be empty.
	word string
}

func builtInPatterns(list string) (patterns []pattern) {
	for text := range strings.FieldsSeq(list) {
		reason := func() string { return fmt.Sprintf("Flux's default pattern %q leaves it out", text) }
		patterns = append(patterns, pattern{
			Pattern:  gitignore.ParsePattern(text, nil),
			omission: &files.Omission{Reason: reason},
			word:     strings.Trim(text, "*/"),
		})
	}
	return patterns
}

// patternsIn parses the lines of a text into patterns for the files in a folder.
// locationOf says where a range of the text is written, for messages.
func patternsIn(text, folder string, locationOf func(from, to int) string) (patterns []pattern) {
	end := 0
	for line := range strings.Lines(text) {
		start := end
		end += len(line)
		line = strings.TrimRight(line, "\r\n")
		if strings.HasPrefix(line, "#") || strings.TrimSpace(line) == "" {
			continue
		}
		reason := func() string {
			return fmt.Sprintf("the pattern %q at %s leaves it out", line, locationOf(start, start+len(line)))
		}
		patterns = append(patterns, pattern{
			Pattern:  gitignore.ParsePattern(line, splitPath(folder)),
			omission: &files.Omission{Reason: reason},
		})
	}
	return patterns
}

func splitPath(below string) []string {
	if below == "." {
		return nil
	}
	return strings.Split(below, "/")
}

// lastMatch returns why a path is left out, or nil if it is not. The last pattern that matches decides.
// So a pattern can include a file of an excluded folder again, which it cannot in git.
func lastMatch(patterns []pattern, below string, isFolder bool) *files.Omission {
	names := splitPath(below)
	for _, p := range slices.Backward(patterns) {
		if !strings.Contains(below, p.word) {
			continue
		}
		switch p.Match(names, isFolder) {
		case gitignore.Exclude:
			return p.omission
		case gitignore.Include:
			return nil
		case gitignore.NoMatch:
		}
	}
	return nil
}

// ignorer follows SourceIgnoreFilter of fluxcd/pkg. Its paths are relative to the source's top folder, with slashes.
type ignorer struct {
	input *load.Input
	top   string
	// own has the patterns of the source's ignore field.
	own []pattern
	// isCheckedOut is false for a .sourceignore that a sparse checkout lacks.
	isCheckedOut func(below string) bool

	// inFolder caches the patterns of each folder's .sourceignore.
	inFolder lazy.Map[string, []pattern]
	// hasPatternFiles reports whether any .sourceignore of the source has a pattern. It may be slow.
	hasPatternFiles func() bool
}

func newIgnorer(input *load.Input, top string, own []pattern, isCheckedOut func(string) bool) *ignorer {
	i := &ignorer{input: input, top: top, own: own, isCheckedOut: isCheckedOut}
	i.hasPatternFiles = sync.OnceValue(func() bool { return i.hasPatternsBelow(".") })
	return i
}

func (i *ignorer) omits(below string, isFolder bool) *files.Omission {
	written := i.own
	for folder := below; folder != "."; {
		folder = path.Dir(folder)
		written = slices.Concat(i.inFolder.Get(folder, i.readPatterns), written)
	}
	omission := lastMatch(slices.Concat(gitPatterns, written), below, isFolder)
	if omission != nil || len(written) > 0 {
		return omission
	}
	if omission := lastMatch(defaultPatterns, below, isFolder); omission != nil && !i.hasPatternFiles() {
		return omission
	}
	return nil
}

func (i *ignorer) readPatterns(folder string) []pattern {
	if !i.isCheckedOut(path.Join(folder, ignoreFile)) {
		return nil
	}
	file := filepath.Join(i.top, folder, ignoreFile)
	text, err := readIgnoreFile(i.input, file)
	if err != nil { // the file may negate any pattern; unreadIgnoreFiles reports the error
		text = []byte("!*")
	}
	return patternsIn(string(text), folder, func(from, _ int) string {
		line := 1 + strings.Count(string(text[:from]), "\n")
		return fmt.Sprintf("%s:%d", filepath.ToSlash(i.input.DisplayPath(file)), line)
	})
}

// readIgnoreFile treats a missing file as an empty one.
func readIgnoreFile(input *load.Input, file string) ([]byte, error) {
	text, err := input.Files.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

func (i *ignorer) hasPatternsBelow(folder string) bool {
	entries, _ := i.input.Files.List(filepath.Join(i.top, folder)) // what cannot be read has none
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		child := path.Join(folder, entry.Name())
		if entry.IsDir() {
			isOwn := entry.Name() != ".git" && !files.IsOtherCheckout(i.input.Files, filepath.Join(i.top, child))
			return isOwn && i.hasPatternsBelow(child)
		}
		return entry.Name() == ignoreFile && len(i.inFolder.Get(folder, i.readPatterns)) > 0
	})
}

// unreadIgnoreFiles reports each .sourceignore that cannot be read, in the folders above the files of a build.
func unreadIgnoreFiles(at sourcePath, built unit.Built) (findings []finding.Finding) {
	const message = "the file cannot be read, so what it leaves out of the source was not checked"
	type key string // many builds share their upper folders
	input := at.input.Unfiltered()
	seen := map[string]bool{}
	isNew := func(folder string) bool { return !seen[folder] && files.Contains(at.top, folder) }
	for _, real := range built.Reads {
		for folder := filepath.Dir(real); isNew(folder); folder = filepath.Dir(folder) {
			seen[folder] = true
			file := filepath.Join(folder, ignoreFile)
			_, err := load.Once(input, key(file), func() ([]byte, error) { return readIgnoreFile(input, file) })
			if err != nil {
				f := finding.New(finding.Unchecked, message)
				findings = append(findings, f.In(finding.Location{File: input.DisplayPath(file)}))
			}
		}
	}
	return findings
}
