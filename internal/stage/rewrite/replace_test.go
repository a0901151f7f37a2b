//go:build unix

package rewrite

import (
	"context"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/slipway-krm/slipway/internal/base/files"
)

const (
	before = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n"
	after  = before + "  namespace: prod\n"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, name, content string) []File {
	must(t, os.WriteFile(name, []byte(content), 0o644))
	return moved(t, name, content, nil)
}

// wantFiles compares the whole folder, and so also finds a temporary file that was left behind.
func wantFiles(t *testing.T, contents map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	must(t, err)
	if len(entries) != len(contents) {
		t.Errorf("the folder has %v", entries)
	}
	for name, want := range contents {
		if got, err := os.ReadFile(name); err != nil || string(got) != want {
			t.Errorf("%s: got %.200q, %v, want %.200q", name, got, err, want)
		}
	}
}

func TestReplaceKeepsModesLinksAndEncodings(t *testing.T) {
	t.Chdir(t.TempDir())
	wide := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		must(t, err)
		return encoded
	}
	files := append(create(t, "private", before), create(t, "linked", before)...)
	files = append(append(files, create(t, "wide", wide(before))...), create(t, "marked", "\ufeff"+before)...)
	files = append(files, create(t, "unchanged", after)...)
	create(t, "target", before)
	must(t, os.Chmod("private", 0o400))
	must(t, os.Link("linked", "twin"))
	must(t, os.Symlink("target", "link"))
	unchanged, err := os.Stat("unchanged")
	must(t, err)

	must(t, Replace(t.Context(), disk(), append(files, moved(t, "link", before, nil)...)))

	wantFiles(t, map[string]string{
		"private":   after,
		"linked":    after,
		"twin":      after,
		"target":    after,
		"link":      after,
		"wide":      wide(after),
		"marked":    "\ufeff" + after,
		"unchanged": after,
	})
	for name, holds := range map[string]func(fs.FileInfo) bool{
		"private":   func(info fs.FileInfo) bool { return info.Mode() == 0o400 },
		"link":      func(info fs.FileInfo) bool { return info.Mode().Type() == fs.ModeSymlink },
		"unchanged": func(info fs.FileInfo) bool { return os.SameFile(info, unchanged) },
	} {
		if info, err := os.Lstat(name); err != nil || !holds(info) {
			t.Errorf("%s: got %v, %v", name, info, err)
		}
	}
}

func wantFailure(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), "no file was changed: "+want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAnEditMadeMeanwhileIsNotLost(t *testing.T) {
	t.Chdir(t.TempDir())
	files := append(create(t, "a", before), create(t, "b", before)...)
	create(t, "b", "# edited\n")
	wantFailure(t, Replace(t.Context(), disk(), files), "cannot write b: it changed after it was read")
	wantFiles(t, map[string]string{"a": before, "b": "# edited\n"})
}

func TestAnInterruptChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantFailure(t, Replace(ctx, disk(), create(t, "a", before)), "context canceled")
	wantFiles(t, map[string]string{"a": before})
}

// A limit on the size of files simulates a full disk.
func TestAFullDiskChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	large := strings.Repeat("# filler\n", 1<<17) + before
	files := append(create(t, "small", before), create(t, "large", large)...)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	signal.Ignore(syscall.SIGXFSZ)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := Replace(t.Context(), disk(), files)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	wantFailure(t, err, "cannot write large: file too large")
	wantFiles(t, map[string]string{"small": before, "large": large})
}

func TestALateFailureIsUndone(t *testing.T) {
	t.Chdir(t.TempDir())
	files := append(append(create(t, "a", before), create(t, "b", before)...), create(t, "c", before)...)
	must(t, os.Chmod("a", 0o444))
	must(t, os.Link("b", "twin"))
	all := make([]staged, len(files))
	for i, file := range files {
		must(t, all[i].stage(disk(), file))
	}
	all[2].discard()
	wantFailure(t, commitAll(all), "cannot write c: no such file")
	wantFiles(t, map[string]string{"a": before, "b": before, "twin": before, "c": before})
}

func disk() files.Files { return files.Disk(nil) }
