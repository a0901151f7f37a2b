// Package gitrepo reads the history of a git checkout in process. It starts no
// program, opens no socket and writes nothing.
//
// Only go-git's storage is linked. Its packages for commits and transports
// would add OpenPGP and SSH to the start of every run.
package gitrepo

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// errNoRepository is the error for a path with no checkout at or above it.
var errNoRepository = errors.New("not in a git repository")

// ErrNotFetched is the error for an object that the repository lacks.
var ErrNotFetched = errors.New("git has not fetched it, as happens in a partial clone; " +
	"run `git fetch --refetch --no-filter`, or clone without --filter")

// maxObjectSize limits what is inflated, since a few compressed bytes can expand to any size.
const maxObjectSize = 256 << 20

// Repository is the history of one checkout. It is safe for concurrent use.
type Repository struct {
	// Root is the checkout's top folder: absolute, and without links.
	Root string

	gitFolder string
	shallow   bool
	// mutex guards the stores, which go-git changes as it reads.
	mutex sync.Mutex
	// stores lists the repository's own store first, then the stores of its alternates.
	stores []*filesystem.Storage
	// offered contains the blobs that were passed to Offer.
	offered map[plumbing.Hash][]byte
}

// Find opens the repository whose checkout contains an absolute path. The path need not exist.
func Find(path string) (*Repository, error) {
	for {
		gitFolder := filepath.Join(path, ".git")
		if target, ok := strings.CutPrefix(textOf(gitFolder), "gitdir: "); ok {
			return open(path, target)
		}
		if exists(filepath.Join(gitFolder, "HEAD")) {
			return open(path, ".git")
		}
		if filepath.Dir(path) == path {
			return nil, errNoRepository
		}
		path = filepath.Dir(path)
	}
}

func open(checkout, gitFolder string) (*Repository, error) {
	root, err := filepath.EvalSymlinks(checkout)
	if err != nil {
		return nil, err
	}
	return openGitFolder(root, pathFrom(root, gitFolder))
}

func openGitFolder(root, own string) (*Repository, error) {
	if !exists(filepath.Join(own, "HEAD")) {
		return nil, fmt.Errorf("a checkout of the git repository %s, which is not there", own)
	}
	common := commonFolderOf(own)
	if err := checkFormat(common); err != nil {
		return nil, err
	}
	objects := cache.NewObjectLRUDefault()
	folder := dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(common))
	repository := &Repository{
		Root:      root,
		gitFolder: own,
		shallow:   exists(filepath.Join(common, "shallow")),
		stores:    []*filesystem.Storage{filesystem.NewStorage(allPacks{folder}, objects)},
	}
	for _, alternate := range alternatesOf(common) {
		repository.stores = append(repository.stores, filesystem.NewStorage(allPacks{osfs.New(alternate)}, objects))
	}
	return repository, nil
}

// checkFormat refuses the formats that go-git would misread as an empty repository.
func checkFormat(gitFolder string) error {
	extensions := settingsIn(gitFolder).Section("extensions")
	if extensions.Option("objectFormat") == "sha256" {
		return errors.New("in a git repository with SHA-256 hashes, which Slipway cannot read")
	}
	if extensions.Option("refStorage") == "reftable" {
		return errors.New("in a git repository with a reftable, which Slipway cannot read; " +
			"`git refs migrate --ref-format=files` converts it")
	}
	return nil
}

// alternatesOf lists the repositories that one borrows objects from, as after `git clone --reference`.
// go-git follows these alternates only for an object's content.
func alternatesOf(gitFolder string) []string {
	folders := []string{gitFolder}
	for i := 0; i < len(folders); i++ {
		objects := filepath.Join(folders[i], "objects")
		for line := range strings.Lines(textOf(filepath.Join(objects, "info", "alternates"))) {
			alternate := filepath.Dir(pathFrom(objects, strings.TrimSpace(line)))
			if !slices.Contains(folders, alternate) {
				folders = append(folders, alternate)
			}
		}
	}
	return folders[1:]
}

// Offer supplies a blob's content, which saves finding and inflating it. Call it before any other method.
func (r *Repository) Offer(content []byte) {
	if r.offered == nil {
		r.offered = map[plumbing.Hash][]byte{}
	}
	r.offered[plumbing.ComputeHash(plumbing.BlobObject, content)] = content
}

// Size returns an object's length without inflating it.
func (r *Repository) Size(hash plumbing.Hash) (int64, error) {
	if content, found := r.offered[hash]; found {
		return int64(len(content)), nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, store := range r.stores {
		size, err := store.EncodedObjectSize(hash)
		if !errors.Is(err, plumbing.ErrObjectNotFound) {
			return size, damaged(hash, err)
		}
	}
	return 0, ErrNotFetched
}

// Content returns an object's bytes.
func (r *Repository) Content(hash plumbing.Hash) ([]byte, error) {
	if content, found := r.offered[hash]; found {
		return content, nil
	}
	_, content, err := r.object(hash)
	return content, err
}

func (r *Repository) object(hash plumbing.Hash) (plumbing.ObjectType, []byte, error) {
	if size, _ := r.Size(hash); size > maxObjectSize {
		err := fmt.Errorf("git's object %s is over the limit of %d MiB", hash, maxObjectSize>>20)
		return plumbing.InvalidObject, nil, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, store := range r.stores {
		object, err := store.EncodedObject(plumbing.AnyObject, hash)
		if errors.Is(err, plumbing.ErrObjectNotFound) {
			continue
		}
		if err != nil {
			return plumbing.InvalidObject, nil, damaged(hash, err)
		}
		content, err := inflate(object)
		return object.Type(), content, damaged(hash, err)
	}
	return plumbing.InvalidObject, nil, ErrNotFetched
}

func inflate(object plumbing.EncodedObject) ([]byte, error) {
	reader, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	content := make([]byte, object.Size())
	_, err = io.ReadFull(reader, content)
	return content, err
}

// damaged returns the error for an unreadable object, or nil if cause is nil.
// It does not wrap the cause, so that a lost pack is never mistaken for a path that the revision lacks.
func damaged(hash plumbing.Hash, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("git's object %s is unreadable (%s); `git fsck` checks the repository", hash, cause.Error())
}
