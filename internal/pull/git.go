package pull

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// allowedTransports are the protocols that git may use for a repository that the input names.
const allowedTransports = "https:ssh:file"

var (
	// remoteAddress matches a URL or scp's host:path. Git would read anything else as a path or an option.
	remoteAddress = lazy.Regexp(`^\w[^/:\s]*:`)
	commitID      = lazy.Regexp(`^[[:xdigit:]]{7,64}$`)
)

// fetchRepository puts a repository's files at a ref into an empty folder.
func fetchRepository(ctx context.Context, item cache.Item, folder string) error {
	if !remoteAddress().MatchString(item.URL) {
		return errors.New("that is not a repository's URL")
	}
	if _, err := git(ctx, folder, allowedTransports, "init", "--quiet", "--template="); err != nil {
		return err
	}
	if _, err := git(ctx, folder, allowedTransports, "remote", "add", "--", "origin", item.URL); err != nil {
		return err
	}
	ref, err := refOf(ctx, item, folder)
	if err != nil {
		return err
	}
	if err := checkOut(ctx, folder, ref); err != nil {
		return err
	}
	if err := fetchSubmodules(ctx, item, folder); err != nil {
		return err
	}
	return keepOwnFiles(folder)
}

// refOf returns the ref to fetch from the remote.
func refOf(ctx context.Context, item cache.Item, folder string) (string, error) {
	if item.IsRange {
		return tagInRange(ctx, item, folder)
	}
	ref := cmp.Or(item.Version, "HEAD")
	// Git would read such a ref as an option or as refspec syntax. No real ref's name has these characters.
	hasSyntax := strings.ContainsAny(ref[:1], "-+") || strings.ContainsAny(ref, ":*^ ")
	if hasSyntax || strings.ContainsFunc(ref, unicode.IsControl) {
		return "", errors.New("the ref is not the name of a branch, a tag or a commit")
	}
	return ref, nil
}

func tagInRange(ctx context.Context, item cache.Item, folder string) (ref string, err error) {
	listed, err := git(ctx, folder, allowedTransports, "ls-remote", "--tags", "--refs", "origin")
	if err != nil {
		return "", err
	}
	var tags []string
	for word := range strings.FieldsSeq(string(listed)) {
		if tag, isTag := strings.CutPrefix(word, cache.TagPrefix); isTag {
			tags = append(tags, tag)
		}
	}
	tag, err := item.HighestTag(tags)
	return cache.TagPrefix + tag, err
}

// checkOut fetches a ref and checks it out. It fetches the whole history only for a commit
// that the remote does not serve on its own, such as one with an abbreviated hash.
func checkOut(ctx context.Context, folder, ref string) error {
	revision := "FETCH_HEAD"
	_, err := git(ctx, folder, allowedTransports, "fetch", "--quiet", "--depth=1", "--no-tags", "--", "origin", ref)
	if err != nil && commitID().MatchString(ref) {
		revision = ref + "^{commit}"
		if _, err := git(ctx, folder, allowedTransports, "fetch", "--quiet", "--tags", "origin"); err != nil {
			return err
		}
		if _, err = git(ctx, folder, allowedTransports, "rev-parse", "--verify", revision); err != nil {
			return errors.New("the repository has no such commit, branch or tag")
		}
	}
	if err != nil {
		return err
	}
	_, err = git(ctx, folder, allowedTransports, "checkout", "--quiet", "--detach", revision)
	return err
}

func fetchSubmodules(ctx context.Context, item cache.Item, folder string) error {
	if _, err := os.Lstat(filepath.Join(folder, ".gitmodules")); err != nil || item.WithoutSubmodules {
		return nil // it has none
	}
	// A remote repository must not be able to pull in this machine's repositories.
	transports := "https:ssh"
	if strings.HasPrefix(item.URL, "file://") {
		transports += ":file"
	}
	_, err := git(ctx, folder, transports, "submodule", "--quiet", "update", "--init", "--recursive")
	return err
}

// checkoutVariables tie git to one checkout. They are set when Slipway runs in a git hook,
// and would make these commands act on the user's own checkout.
var checkoutVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_PREFIX", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
	"GIT_QUARANTINE_PATH", "GIT_IMPLICIT_WORK_TREE",
}

// git runs git in a folder, without hooks, and with only the given transports allowed.
func git(ctx context.Context, folder, transports string, args ...string) ([]byte, error) {
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(checkoutVariables, name)
	})
	// Several fetches run at once, so none can ask for a password.
	environment = append(environment, "GIT_ALLOW_PROTOCOL="+transports, "GIT_TERMINAL_PROMPT=0")
	settings := []string{
		"-C", folder, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.autocrlf=false",
		"-c", "core.fsmonitor=false", "-c", "maintenance.auto=false",
	}
	return runProgram(ctx, environment, "git", append(settings, args...)...)
}

// keepOwnFiles removes each .git, which may contain a password,
// and each link that does not lead to something in the repository.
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
			if _, err := root.Stat(path); err != nil { // an os.Root follows no link out of itself
				return root.Remove(path)
			}
		}
		return nil
	})
}
