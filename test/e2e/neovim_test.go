//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestNeovim drives slipway lsp from a headless Neovim, with the set-up that the docs show.
func TestNeovim(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "editor.md"))
	check(t, err)
	setup := regexp.MustCompile("(?s)```lua\n(.*?)```").FindSubmatch(page)
	if setup == nil {
		t.Fatal("docs/editor.md has no block of Lua")
	}
	slipway, err := filepath.Abs(filepath.Join(root, "bin", "slipway"))
	check(t, err)
	find(t, slipway)
	find(t, "nvim")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/neovim",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home")) // Neovim keeps its state there
			env.Setenv("PATH", filepath.Dir(slipway)+string(os.PathListSeparator)+os.Getenv("PATH"))
			return os.WriteFile(filepath.Join(env.WorkDir, "init.lua"), setup[1], 0o666)
		},
	})
}
