package plain

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
)

func TestAliasesOfAllFilesShareOneLimit(t *testing.T) {
	tenMegabytes := "apiVersion: v1\nkind: A\nmetadata: {name: a}\n" +
		"a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]\n"
	for count, refused := range map[int]bool{20: false, 30: true} {
		folder := t.TempDir()
		for i := range count {
			path := filepath.Join(folder, fmt.Sprint(i, ".yaml"))
			if err := os.WriteFile(path, []byte(tenMegabytes), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		input, err := load.List(t.Context(), files.Disk(nil), []string{folder}, load.Options{})
		if err != nil {
			t.Fatal(err)
		}
		tasks, err := Claim(input)
		if err != nil || len(tasks) != 1 {
			t.Fatalf("%d files give %v, %v", count, tasks, err)
		}
		built, err := tasks[0].Build()
		if err != nil || len(built.Sources) != count {
			t.Fatalf("%d files give %v, %v", count, built, err)
		}
		flaws := built.Sources[0].Documents()[0].Parse().Flaws
		if refused != (len(flaws) == 1 && strings.Contains(flaws[0].Message, "256 MiB")) {
			t.Errorf("%d files give %v", count, flaws)
		}
	}
}
