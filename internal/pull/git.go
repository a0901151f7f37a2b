package pull

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/slipway-krm/slipway/internal/build/cache"
)

// fetchRepository puts a repository's files at a ref into an empty folder, as kustomize clones them.
func fetchRepository(ctx context.Context, item cache.Item, folder string) error {
	ref := item.Version
	if ref == "" {
		ref = "HEAD"
	}
	// Git would take these for an option or for the syntax of a refspec. No ref's name has them.
	if strings.ContainsAny(ref[:1], "-+") || strings.ContainsAny(ref, ":*^ ") || strings.ContainsFunc(ref, unicode.IsControl) {
		return errors.New("the ref is not the name of a branch, a tag or a commit")
	}
	if strings.HasPrefix(item.URL, "-") {
		return errors.New("that is not a repository's URL")
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"remote", "add", "--", "origin", item.URL},
		{"fetch", "--quiet", "--depth=1", "--no-tags", "--", "origin", ref},
		{"checkout", "--quiet", "--detach", "FETCH_HEAD"},
	} {
		if err := git(ctx, folder, "https:ssh:file", args...); err != nil {
			return err
		}
	}
	if err := fetchSubmodules(ctx, item, folder); err != nil {
		return err
	}
	return keepOwnFiles(folder)
}

func fetchSubmodules(ctx context.Context, item cache.Item, folder string) error {
	if _, err := os.Lstat(filepath.Join(folder, ".gitmodules")); err != nil || item.WithoutSubmodules {
		return nil // it has none
	}
	// A repository from elsewhere must not draw in those of this machine.
	transports := "https:ssh"
	if strings.HasPrefix(item.URL, "file://") {
		transports += ":file"
	}
	return git(ctx, folder, transports, "submodule", "--quiet", "update", "--init", "--recursive")
}

// checkoutVariables tie git to one checkout. They are set when Slipway runs in a hook, and would turn git on the user's own.
var checkoutVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_PREFIX", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_IMPLICIT_WORK_TREE",
}

func git(ctx context.Context, folder, transports string, args ...string) error {
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(checkoutVariables, name)
	})
	// Several fetches run at once, so none can ask for a password.
	environment = append(environment, "GIT_ALLOW_PROTOCOL="+transports, "GIT_TERMINAL_PROMPT=0")
	settings := []string{"-C", folder, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.autocrlf=false", "-c", "core.fsmonitor=false", "-c", "maintenance.auto=false"}
	_, err := output(ctx, environment, "git", append(settings, args...)...)
	return err
}

// keepOwnFiles removes git's records, which may hold a password, and each link that leads to no file of the repository.
func keepOwnFiles(folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			if err := root.RemoveAll(path); err != nil {
				return err
			}
			return fs.SkipDir
		case entry.Name() == ".git":
			return root.Remove(path)
		case entry.Type() == fs.ModeSymlink:
			if _, err := root.Stat(path); err != nil { // a root follows no link out of itself
				return root.Remove(path)
			}
		}
		return nil
	})
}
