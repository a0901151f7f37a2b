package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// shellIn runs a script in a folder, and leaves the process in another.
func shellIn(t *testing.T, folder, script string) {
	t.Helper()
	t.Chdir(folder)
	shell(t, script)
	t.Chdir(os.TempDir())
}

// survey asks each sort of question about some paths.
func survey(from Files) string {
	var answers strings.Builder
	for path := range strings.SplitSeq("a,sub,sub/b,link/b,link/../a,no/../a,a/,no/such/file,dangling,loop,", ",") {
		data, err := from.Read(path)
		head, headErr := Head(from, path, 2)
		tracked, _ := from.IsTracked(path)
		real := from.RealPath(path)
		fmt.Fprintln(&answers, path, string(data), err, string(head), headErr, tracked, real, from.CheckoutOf(real))
	}
	entries, err := from.List("sub")
	fmt.Fprintln(&answers, entries, err)
	return answers.String()
}

// ageStamps makes the stamps count as if their tick had passed.
func (w *Watch) ageStamps() {
	for _, at := range w.paths.Range {
		at.(*watched).isTrusted = true
	}
}

func TestAWatchNoticesWhatMatters(t *testing.T) {
	const start = `mkdir sub other; echo one >a; echo two >sub/b; echo six >other/b; echo ten >unread
		ln -s sub link; ln -s nowhere dangling; ln -s loop loop
		git init -qb main; git add a; git -c user.name=a -c user.email=a@example.com commit -qm a; git branch dev`
	for script, matters := range map[string]bool{
		"echo two >a": true,
		"cp -p a old; echo two >a; touch -r old a":   true,
		"echo two >new; mv new a":                    true,
		"rm a":                                       true,
		"rm a; mkfifo a":                             true,
		"touch sub/c":                                true,
		"rm -r sub":                                  true,
		"mv sub old; cp -r old sub":                  true,
		"mv sub old; ln -s old sub":                  true,
		"mkdir -p no/such; touch no/such/file":       true,
		"rm link; ln -s other link":                  true,
		"echo here >nowhere":                         true,
		"git add sub":                                true,
		"git symbolic-ref HEAD refs/heads/dev":       true,
		"git update-ref refs/remotes/origin/a HEAD":  true,
		"git remote add origin https://example.com/": true,
		"git init -q sub":                            true,
		"touch a sub sub/b":                          false,
		"echo one >new; mv new a":                    false,
		"echo more >>unread; touch other/c new":      false,
		"touch a; git update-index -q --refresh":     false,
	} {
		t.Run(script, func(t *testing.T) {
			folder := t.TempDir()
			watch := &Watch{}
			shellIn(t, folder, start)
			survey(watch.Disk(folder))
			shellIn(t, folder, script)
			if got := watch.Refresh(); got != matters {
				t.Errorf("Refresh gives %t", got)
			}
			got := survey(watch.Disk(folder))
			t.Chdir(folder)
			if want := survey(Disk(nil)); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if watch.Refresh() {
				t.Error("the change is reported twice")
			}
		})
	}
}

func TestAWatchAsksAgainOnlyWithinATick(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	watch := &Watch{}
	calls := 0
	counted := call[int]{
		do:    func(string) (int, error) { calls++; return calls, nil },
		equal: func(a, b int) bool { return a == b },
	}
	_, _ = counted.in(watch, path)
	watch.ageStamps()
	if _, _ = counted.in(watch, path); watch.Refresh() || calls != 1 {
		t.Errorf("a settled path has been asked for %d times", calls)
	}
	watch.at(path).isTrusted = false
	if !watch.Refresh() {
		t.Error("another answer under the same stamp is not noticed")
	}
}

func TestAChangeWhileReadingIsNoticed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	watch := &Watch{}
	overtaken := readFile
	overtaken.do = func(path string) ([]byte, error) {
		defer shellIn(t, filepath.Dir(path), "echo new >a")
		return os.ReadFile(path)
	}
	shellIn(t, filepath.Dir(path), "echo older >a")
	_, _ = overtaken.in(watch, path)
	if watch.ageStamps(); !watch.Refresh() {
		t.Error("it is not")
	}
}

func TestAWatchDoesNotGrow(t *testing.T) {
	folder := t.TempDir()
	watch := &Watch{}
	var sizes []int
	for round := range 4 {
		for i := range 10 {
			Exists(watch.Disk(folder), fmt.Sprint("name", round, "/", i))
		}
		watch.Sweep()
		size := 0
		for _, at := range watch.paths.Range {
			size += 1 + len(at.(*watched).answers)
		}
		sizes = append(sizes, size)
	}
	if sizes[0] == 0 || sizes[3] != sizes[0] {
		t.Errorf("the sizes are %v", sizes)
	}
}

func TestEachDiskOfAWatchHasItsOwnLimit(t *testing.T) {
	folder := t.TempDir()
	watch := &Watch{}
	shellIn(t, folder, "echo one >a")
	spent := watch.Disk(folder).(*disk)
	spent.spent = MaxInput
	if _, err := watch.Disk(folder).Read("a"); err != nil {
		t.Error(err)
	}
	if _, err := spent.Read("a"); err == nil {
		t.Error("a remembered file is not counted")
	}
}
