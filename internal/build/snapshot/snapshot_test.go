package snapshot

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/base/files"
)

// enter makes and enters a folder with app/a and app/b.
func enter(t *testing.T) *Snapshot {
	t.Helper()
	t.Chdir(t.TempDir())
	err := errors.Join(
		os.Mkdir("app", 0o777),
		os.WriteFile("app/a", []byte("one"), 0o666),
		os.WriteFile("app/b", nil, 0o666),
	)
	if err != nil {
		t.Fatal(err)
	}
	return Of(files.Disk(strings.NewReader("piped")))
}

func TestASnapshotKeepsItsFirstAnswers(t *testing.T) {
	first := enter(t)
	textOf := func(s *Snapshot) string {
		file, _ := s.ReadNamed("app/a")
		piped, _ := s.ReadNamed(files.Stdin)
		return string(file) + " " + string(piped)
	}
	textOf(first)
	if err := os.WriteFile("app/a", []byte("two"), 0o666); err != nil {
		t.Fatal(err)
	}
	changed := first.With(map[string]files.Change{first.RealPath("app/a"): {Data: []byte("three")}})
	for want, s := range map[string]*Snapshot{
		"one piped":   first,
		"two piped":   first.Over(files.Disk(nil)),
		"three piped": changed,
	} {
		if got := textOf(s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

var work = Func[string, int]{Name: "work"}

func TestAResultHoldsWhileItsReadsDo(t *testing.T) {
	read := func(from files.Files) { _, _ = from.Read("app/a") }
	list := func(from files.Files) { _, _ = from.List("app") }
	miss := func(from files.Files) { files.Exists(from, "app/c") }
	cases := []struct {
		name   string
		ask    func(files.Files)
		path   string
		change files.Change
		runs   int
	}{
		{"a read of an edited file", read, "app/a", files.Change{Data: []byte("two")}, 2},
		{"a read of a deleted file", read, "app/a", files.Change{Deleted: true}, 2},
		{"a read of a file that was saved as it was", read, "app/a", files.Change{Data: []byte("one")}, 1},
		{"a read beside an edit", read, "app/b", files.Change{Data: []byte("two")}, 1},
		{"a listing with a new file", list, "app/c", files.Change{}, 2},
		{"a listing with a file turned folder", list, "app/b", files.Change{NewFolder: true}, 2},
		{"a listing with an edited file", list, "app/a", files.Change{Data: []byte("two")}, 1},
		{"a miss of a new file", miss, "app/c", files.Change{}, 2},
		{"a miss beside a new file", miss, "app/d", files.Change{}, 1},
	}
	for _, c := range cases {
		before := enter(t)
		memo := &Memo{}
		after := before.With(map[string]files.Change{before.RealPath(c.path): c.change})
		for _, from := range []*Snapshot{before, after, before, after} {
			_, _ = work.Get(t.Context(), memo, from, "key", func(from files.Files) (int, error) {
				c.ask(from)
				return 0, nil
			})
		}
		if runs := memo.Runs(work.Name); runs != c.runs {
			t.Errorf("%s: %d runs, want %d", c.name, runs, c.runs)
		}
	}
}

func TestAKeptResultCountsAsItsReads(t *testing.T) {
	from := enter(t)
	memo := &Memo{}
	for range 2 {
		outer := Record(from)
		_, _ = work.Get(t.Context(), memo, outer, "key", func(from files.Files) (int, error) {
			_, err := from.Read("app/a")
			return 0, err
		})
		if !outer.HasAskedFor(from.RealPath("app/a")) || outer.HasAskedFor(from.RealPath("app/b")) {
			t.Errorf("recorded %v", outer.log)
		}
	}
}

func TestCancelledWorkIsNotKept(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	memo := &Memo{}
	_, _ = work.Get(ctx, memo, nil, "key", func(files.Files) (int, error) {
		cancel()
		return 1, nil
	})
	if got := work.Of(memo, "key", func() int { return 2 }); got != 2 {
		t.Errorf("got the result %d of cancelled work", got)
	}
}

func TestSweepDropsWhatNoFinishedRunHasUsed(t *testing.T) {
	memo := &Memo{}
	work.Of(memo, "dropped", func() int { return 1 })
	run := aging.Start()
	work.Of(memo, "kept", func() int { return 1 })
	memo.Sweep(run)
	for key, want := range map[string]int{"kept": 1, "dropped": 2} {
		if got := work.Of(memo, key, func() int { return 2 }); got != want {
			t.Errorf("%q gives %d, want %d", key, got, want)
		}
	}
}
