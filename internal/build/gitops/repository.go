package gitops

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Repository is the checkout that a root lies in.
type Repository struct {
	input *load.Input
	// names has its URLs, as withoutSpelling normalises them.
	names []string

	mutex sync.Mutex
	// top is the real path of its top folder. Without git it is empty until a path has been found in one of the guesses.
	top     string
	guesses []string
}

// NamesOf lists the URLs of the checkout that an input lies in: those that the user gave, and its git remotes.
func NamesOf(input *load.Input) []string { return urlsOf(input, input.Files.CheckoutOf(input.Root())) }

func urlsOf(input *load.Input, top string) []string {
	if top == "" {
		return input.Repositories
	}
	return slices.Concat(input.Repositories, gitrepo.Remotes(top))
}

func newRepository(input *load.Input, top string) *Repository {
	r := &Repository{input: input, top: top}
	for _, url := range urlsOf(input, top) {
		r.names = append(r.names, withoutSpelling(url))
	}
	// The top is the folder that was given, or one between that and the working folder.
	r.guesses = []string{input.Root()}
	for folder := input.Root(); folder != filepath.Dir(folder) && files.Holds(input.Files.RealPath("."), filepath.Dir(folder)); {
		folder = filepath.Dir(folder)
		r.guesses = append(r.guesses, folder)
	}
	return r
}

var (
	// beforePath is a URL's scheme, user and port, or the user and colon of git's short form for ssh.
	beforePath = lazy.Regexp(`^(?:[a-z+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?|(?:[^/:]*@)?([^/:]*):)`)
	// oneSided has the parts that some hosts put into only one of the https and ssh addresses.
	oneSided = []string{"", "v3", "_git", "scm"}
)

// withoutSpelling makes one text of the https and ssh addresses of a repository.
func withoutSpelling(url string) string {
	url = beforePath().ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), "$1$2/")
	parts := slices.DeleteFunc(strings.Split(url, "/"), func(part string) bool { return slices.Contains(oneSided, part) })
	return strings.TrimSuffix(strings.TrimPrefix(strings.Join(parts, "/"), "ssh."), ".git")
}

// Is reports whether a URL is a remote of the checkout, or one that the user has given for it.
func (r *Repository) Is(url string) bool { return slices.Contains(r.names, withoutSpelling(url)) }

// Path finds a path of the repository, and gives it as the user would type it. It is empty if there is no such thing.
func (r *Repository) Path(path string) string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	tops := []string{r.top}
	if r.top == "" {
		tops = r.guesses
	}
	for _, top := range tops {
		if found := filepath.Join(top, filepath.Clean("/"+path)); files.Exists(r.input.Files, found) {
			r.top = top
			return r.input.Typed(found)
		}
	}
	return ""
}

// Top is the real path of the top folder. It is empty while that is not known.
func (r *Repository) Top() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.top
}

// Absent is the finding for a path that Path did not find. The noun says what it is for, such as "path" or "chart".
func (r *Repository) Absent(o Object, at *yaml.Node, noun, path string) finding.Finding {
	top := r.Top()
	switch {
	case o.IsUnfilled(path):
		return o.Unchecked(at, "the %s %q is filled in later, so it was not followed", noun, path)
	case top == "":
		f := o.Unchecked(at, "the %s %q was not found, and without a git checkout the repository's top folder is not known", noun, path)
		return f.WithHelp("run Slipway in the top folder, or in a git checkout")
	}
	wanted := filepath.Join(top, filepath.Clean("/"+path))
	if refusal := files.Outside(r.input.Files, wanted); refusal != nil {
		return o.NotInSource(at, fmt.Sprintf("the %s %q", noun, path), refusal)
	}
	f := o.Invalid(at, "the %s %q does not exist in the repository", noun, path)
	return f.WithHelp(NearestName(r.input.Files, wanted))
}

// AbsentPart is the first folder or file along a path that the repository lacks. It is empty if there is none, or the top is not known.
func (r *Repository) AbsentPart(path string) string {
	at := r.Top()
	for part := range strings.SplitSeq(path, "/") {
		at = filepath.Join(at, part)
		if r.Top() != "" && !files.Exists(r.input.Files, at) {
			return part
		}
	}
	return ""
}

// NearestName offers a name for the first part of a path that does not exist.
func NearestName(from files.Files, path string) string {
	for parent := filepath.Dir(path); parent != path && !files.Exists(from, parent); parent = filepath.Dir(path) {
		path = parent
	}
	return load.NearName(from, path)
}

// Foreign is the finding for a URL that is not this repository's.
func Foreign(o Object, at *yaml.Node, url string) finding.Finding {
	url = cache.WithoutCredentials(url)
	f := o.Unchecked(at, "what is deployed from %s was not checked, since that is not known to be this repository", url)
	return f.WithHelp("if it is, give --repository "+url+"; if not, lint a checkout of that one").Lacking(url, finding.NameRepositories)
}
