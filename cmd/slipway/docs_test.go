package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repositoryRoot = "../.."

// page is one Markdown file of the manual.
type page struct {
	path, text string
}

func (p page) name() string { return filepath.Base(p.path) }

func readManual(t *testing.T) []page {
	t.Helper()
	var pages []page
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(repositoryRoot, pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("found no %s: %v", pattern, err)
		}
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return page{path: path, text: strings.ReplaceAll(string(text), "\r\n", "\n")}
}

var (
	codeBlock    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\w -]`)
)

// prose is the page without its code blocks.
func (p page) prose() string { return codeBlock.ReplaceAllString(p.text, "") }

// anchors lists the names that GitHub gives the page's headings.
func (p page) anchors() []string {
	var anchors []string
	for _, match := range heading.FindAllStringSubmatch(p.prose(), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, from := range readManual(t) {
		for _, match := range markdownLink.FindAllStringSubmatch(from.prose(), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := from.path
			if file != "" {
				target = filepath.Join(filepath.Dir(from.path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", from.name(), file)
			} else if anchor != "" && !slices.Contains(readPage(t, target).anchors(), anchor) {
				t.Errorf("%s links to %s, but that page has no such heading", from.name(), match[1])
			}
		}
	}
}

func TestReadmeLinksToEveryPage(t *testing.T) {
	readme := readPage(t, filepath.Join(repositoryRoot, "README.md"))
	for _, p := range readManual(t) {
		if p.path != readme.path && !strings.Contains(readme.text, p.name()+")") {
			t.Errorf("the README has no link to %s", p.name())
		}
	}
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	reference := readPage(t, filepath.Join(repositoryRoot, "docs", "configuration.md")).text
	for _, command := range (streams{}).newApp().VisibleCommands() {
		if !strings.Contains(reference, "`slipway "+command.Name) {
			t.Errorf("configuration.md lacks the command %s", command.Name)
		}
		for _, flag := range command.VisibleFlags() {
			name := "--" + flag.Names()[0]
			if !strings.Contains(reference, "`"+name+"`") && !strings.Contains(reference, "`"+name+" ") {
				t.Errorf("configuration.md lacks %s of the command %s", name, command.Name)
			}
		}
	}
}
