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

// Flux starts with the patterns for git's own files. It adds the defaults only to a source that has no pattern anywhere.
var (
	gitPatterns     = builtInPatterns(".git/ .gitignore .gitmodules .gitattributes")
	defaultPatterns = builtInPatterns("*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip " +
		".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml " +
		"**/.goreleaser.yml **/.sops.yaml **/.flux.yaml")
)

// pattern is one line of a .sourceignore, or of a source's ignore.
type pattern struct {
	gitignore.Pattern
	omission *files.Omission
	// word is in every path that matches, which is far quicker to check. It may be empty.
	word string
}

func builtInPatterns(list string) (patterns []pattern) {
	for text := range strings.FieldsSeq(list) {
		reason := func() string { return fmt.Sprintf("Flux's default pattern %q leaves it out", text) }
		word := strings.Trim(text, "*/")
		patterns = append(patterns, pattern{gitignore.ParsePattern(text, nil), &files.Omission{Reason: reason}, word})
	}
	return patterns
}

// patternsIn reads the lines of a text, which hold for what lies in a folder. placeOf names the place of a part of the text.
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
		patterns = append(patterns, pattern{gitignore.ParsePattern(line, namesIn(folder)), &files.Omission{Reason: reason}, ""})
	}
	return patterns
}

func namesIn(below string) []string {
	if below == "." {
		return nil
	}
	return strings.Split(below, "/")
}

// lastMatch lets the last pattern that matches decide. So one can take back what lies in an excluded folder, as it cannot in git.
func lastMatch(patterns []pattern, below string, isFolder bool) *files.Omission {
	names := namesIn(below)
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

// ignorer follows SourceIgnoreFilter of fluxcd/pkg. Its paths start at the source's top, and have slashes.
type ignorer struct {
	input *load.Input
	top   string
	// own are those of the source's ignore.
	own []pattern
	// isCheckedOut is false for a .sourceignore that a sparse checkout lacks.
	isCheckedOut func(below string) bool

	inFolder lazy.Map[string, []pattern]
	// hasPatternFiles searches the whole source.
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
	if omission := lastMatch(slices.Concat(gitPatterns, written), below, isFolder); omission != nil || len(written) > 0 {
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
	if err != nil { // it may take anything back, and unreadIgnoreFiles reports it
		text = []byte("!*")
	}
	return patternsIn(string(text), folder, func(from, _ int) string {
		return fmt.Sprintf("%s:%d", filepath.ToSlash(i.input.DisplayPath(file)), 1+strings.Count(string(text[:from]), "\n"))
	})
}

// readIgnoreFile takes an absent file for an empty one.
func readIgnoreFile(input *load.Input, file string) ([]byte, error) {
	text, err := input.Files.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// unreadIgnoreFiles reports each .sourceignore that cannot be read, in the folders above the files of a build.
func unreadIgnoreFiles(at opened, built unit.Built) (findings []finding.Finding) {
	type key string // many builds share their upper folders
	input, seen := at.input.Unfiltered(), map[string]bool{}
	for _, real := range built.Reads {
		for folder := filepath.Dir(real); !seen[folder] && files.Holds(at.top, folder); folder = filepath.Dir(folder) {
			seen[folder] = true
			file := filepath.Join(folder, ignoreFile)
			if _, err := load.Once(input, key(file), func() ([]byte, error) { return readIgnoreFile(input, file) }); err != nil {
				f := finding.New(finding.Unchecked, "the file cannot be read, so what it leaves out of the source was not checked")
				findings = append(findings, f.In(finding.Location{File: input.DisplayPath(file)}))
			}
		}
	}
	return findings
}

func (i *ignorer) hasPatternsBelow(folder string) bool {
	entries, _ := i.input.Files.List(filepath.Join(i.top, folder)) // what cannot be read has none
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		child := path.Join(folder, entry.Name())
		if entry.IsDir() {
			return entry.Name() != ".git" && !files.IsOtherCheckout(i.input.Files, filepath.Join(i.top, child)) && i.hasPatternsBelow(child)
		}
		return entry.Name() == ignoreFile && len(i.inFolder.Get(folder, i.readPatterns)) > 0
	})
}
