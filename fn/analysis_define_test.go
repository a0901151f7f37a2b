package fn

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint"
)

// In each archive of testdata/definitions, «...» marks a word, and the next line gives the word's definition:
//
//	name: «settings»
//	#> base/settings.yaml name: settings
//
// A definition is a file, followed by some text of the target's line unless the target is the whole file.
// A word without such lines leads nowhere. With a file "nameless", the checkout is given no URL.
func TestDefinitions(t *testing.T) {
	archives, _ := filepath.Glob("testdata/definitions/*.txtar")
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for name, lineEnd := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) { checkDefinitions(t, archive, lineEnd) })
		}
	}
}

// pulledForDefinitions are the cache's items, by the folders in which an archive has their files.
var pulledForDefinitions = map[string]cache.Item{
	"pulled/base":  cache.Git("https://example.com/team/bases", "v1"),
	"pulled/chart": cache.Chart("https://example.com/charts", "queue", "1.0.0"),
}

type markedWord struct {
	assist.Cursor
	length int
	want   []string
}

func checkDefinitions(t *testing.T, archive *txtar.Archive, lineEnd string) {
	top := t.TempDir()
	pulled := cache.In(filepath.Join(top, "cache"))
	pathOf := func(name string) string {
		for folder, item := range pulledForDefinitions {
			if below, isPulled := strings.CutPrefix(name, folder); isPulled {
				return filepath.Join(pulled.PathOf(item), below)
			}
		}
		return filepath.Join(top, "repository", name)
	}
	var words []markedWord
	for _, f := range archive.Files {
		text, own := withoutMarks(string(f.Data), lineEnd)
		for _, word := range own {
			word.File = pathOf(f.Name)
			word.Text = text
			words = append(words, word)
		}
		if err := os.MkdirAll(filepath.Dir(pathOf(f.Name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(pathOf(f.Name), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(pathOf("."))
	const tag = "git init && git add . ':!*later*' && git -c user.name=a -c user.email=a@b commit -m a && git tag v1"
	if output, err := exec.Command("sh", "-c", tag).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	settings := lint.Config{Repositories: []string{"https://example.com/team/fleet"}, Cache: pulled.Folder()}
	if _, err := os.Stat("existing"); err == nil {
		settings.Existing = []string{"existing"}
	}
	if _, err := os.Stat("nameless"); err == nil {
		settings.Repositories = nil
	}
	analysis, err := NewWorkspace(&Config{Lint: settings}, Request{Paths: []string{"."}}).Analyze(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	parallel.Each(len(words), func(i int) { // an editor's requests come concurrently
		word := words[i]
		beyond := word.Cursor
		beyond.Position = yamlnode.Position{Line: len(word.Text) + 1, Column: 1}
		if got := analysis.Definitions(t.Context(), beyond); len(got) > 0 {
			t.Errorf("the end of %s leads to %v", word.File, got)
		}
		for _, offset := range []int{0, word.length / 2, word.length} {
			at := word.Cursor
			at.Column += offset
			var got []string
			for _, location := range analysis.Definitions(t.Context(), at) {
				text, _ := os.ReadFile(location.File)
				file, _ := filepath.Abs(location.File)
				got = append(got, file+" "+strings.Split("\n"+string(text), "\n")[location.Start.Line])
			}
			if !slices.EqualFunc(got, word.want, func(got, want string) bool {
				file, line, _ := strings.Cut(want, " ")
				rest, isInFile := strings.CutPrefix(got, pathOf(file)+" ")
				return isInFile && strings.Contains(rest, line) && (line == "") == (rest == "")
			}) {
				t.Errorf("%s:%d:%d leads to %q, want %q", at.File, at.Line, at.Column, got, word.want)
				break
			}
		}
	})
}

func withoutMarks(marked, lineEnd string) (text []byte, words []markedWord) {
	number := 0
	for line := range strings.Lines(marked) {
		line = strings.TrimSuffix(line, "\n")
		if want, isWanted := strings.CutPrefix(strings.TrimSpace(line), "#> "); isWanted {
			words[len(words)-1].want = append(words[len(words)-1].want, want)
			continue
		}
		number++
		if before, rest, isMarked := strings.Cut(line, "«"); isMarked {
			word, after, _ := strings.Cut(rest, "»")
			at := assist.Cursor{Position: yamlnode.Position{Line: number, Column: utf8.RuneCountInString(before) + 1}}
			words = append(words, markedWord{Cursor: at, length: utf8.RuneCountInString(word)})
			line = before + word + after
		}
		text = append(text, line+lineEnd...)
	}
	return text, words
}
