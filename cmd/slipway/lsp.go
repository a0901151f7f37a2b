package main

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/cmd/slipway/internal/heap"
	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/lsp"
	"github.com/slipway-krm/slipway/lint"
)

// lspFlags are the flags of lint that decide which findings there are.
func lspFlags() []cli.Flag {
	judging := only(slices.Concat(lintOnlyFlags(), judgingFlags(), lintFlags()),
		"explore", "namespace", "existing", "previous", "apply-mode", "pod-security", "placeholders",
		"skip", "exclude", "cache", "repository", "rule",
	)
	stdio := boolFlag("stdio", "change nothing; some editors add it")
	return slices.Concat(catalogFlags(), judging, chartFlags(), []cli.Flag{stdio})
}

func (std streams) serve(c *cli.Context) error {
	if c.Args().Present() {
		return errors.New("lsp takes no path; the editor names the folders")
	}
	heap.Unpace()
	if err := checkLSPFlags(c); err != nil {
		return err
	}
	newProject := func(folder string, paths []string) *fn.Project {
		return &fn.Project{Folder: folder, Paths: paths, Setup: setupOf(c), Release: releaseOf(c)}
	}
	err := lsp.Serve(c.Context, std.in, std.out, lsp.Options{Version: ownVersion(), NewProject: newProject})
	if errors.Is(err, lsp.ErrNoShutdown) {
		return errFindings // the protocol asks for status 1
	}
	return err
}

// checkLSPFlags refuses at once the flags that would be wrong in every folder.
// A relative path is checked later, in each of the editor's folders.
func checkLSPFlags(c *cli.Context) error {
	config := &fn.Config{}
	disk := files.Disk(nil)
	if err := applySettingFlags(c, config); err != nil {
		return err
	}
	paths := append(flaggedPaths(c), c.String("config"))
	if slices.Contains(paths, files.Stdin) {
		return errors.New("lsp reads the editor's messages from stdin; name a file in place of -")
	}
	settings := config.Lint
	settings.Schemas = nil
	settings.Existing = nil
	settings.Previous = nil
	_, err := lint.New(settings)
	for _, path := range onlyAbsolute(paths) {
		_, missing := disk.Stat(path)
		err = errors.Join(err, missing)
	}
	return errors.Join(err, checkReadable(onlyAbsolute(settings.Readable), disk))
}

func onlyAbsolute(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !filepath.IsAbs(path) })
}
