package files

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Git stores equal folders once, so a small revision can hold billions of files.
const (
	maxEntries = 1_000_000
	maxDepth   = 500
)

var errTooMany = fmt.Errorf("it is over the limit of %d files and folders, or of %d levels", maxEntries, maxDepth)

// AtRevision returns the files as they were at a git revision. The checkout is the one that contains
// the path near, which need not exist. Paths outside the checkout, and paths in the unversioned
// folders, are read from the disk.
func AtRevision(revision, near string, unversioned ...string) (*Revision, error) {
	outside := Disk(nil).(*disk)
	repository, err := gitrepo.Find(outside.RealPath(near))
	if err != nil {
		return nil, fmt.Errorf("cannot read revision %q: %s is %w", revision, near, err)
	}
	tree, err := repository.TreeAt(revision)
	if err != nil {
		return nil, err
	}
	past := &Revision{disk: outside, top: entry{gitrepo.Entry{Mode: filemode.Dir, Hash: tree}, repository}}
	for _, folder := range unversioned {
		past.unversioned = append(past.unversioned, outside.RealPath(folder))
	}
	if _, err := past.entriesOf(past.top); err != nil {
		return nil, fmt.Errorf("cannot read revision %q: %w", revision, err)
	}
	return past, nil
}

// Revision is the disk, with the checkout's files replaced by those of a git revision.
type Revision struct {
	// disk serves the other paths. Reads from git count towards its budget too.
	disk        *disk
	top         entry
	unversioned []string
	// prefersDisk reports whether the disk should answer for a path in the checkout. It may be nil.
	prefersDisk func(inTree lookup) bool
	// comparison is nil unless the revision comes from ComparedWith.
	comparison *comparison

	// trees caches each tree's entries, and counts caches countBelow, by the tree's hash.
	trees       lazy.Results[plumbing.Hash, []gitrepo.Entry]
	counts      sync.Map
	lookups     lazy.Map[string, lookup]
	linkTargets lazy.Results[string, string]
	submodules  lazy.Map[string, entry]

	// mutex guards gaps.
	mutex sync.Mutex
	gaps  [Ignored + 1]PathSet
}

// Offer hands the revision a file's current bytes, to use wherever git has a blob with the same hash.
// Call it before any read.
func (r *Revision) Offer(data []byte) { r.top.repository.Offer(data) }

// Read implements Files.
func (r *Revision) Read(path string) ([]byte, error) {
	found := r.locate(path)
	switch {
	case found.onDisk:
		if found.prefersDisk {
			r.recordGap(Ignored, found.realPath)
		}
		return r.currentFiles().Read(found.realPath)
	case found.err == nil && r.comparison.isUnfetched(found.realPath):
		return nil, &UnavailableError{Path: path, Cause: OutsideSparseCheckout}
	}
	blob, err := r.content(found)
	if found.err == nil && errors.Is(err, gitrepo.ErrNotFetched) {
		r.recordGap(FileNotFetched, found.realPath)
		return nil, &UnavailableError{Path: path, Cause: InPartialClone}
	}
	if err != nil {
		return nil, r.failure(path, err)
	}
	return r.checkedOut(path, found, blob)
}

// currentFiles returns the files to use for paths on the disk. In a comparison, both sides must read them the same way.
func (r *Revision) currentFiles() Files {
	if r.comparison != nil {
		return r.comparison.current
	}
	return r.disk
}

func (r *Revision) content(file lookup) ([]byte, error) {
	if file.err != nil {
		return nil, file.err
	}
	if infoOf(file.entry.Entry).IsDir() {
		return nil, ErrNotRegular
	}
	size, err := file.entry.repository.Size(file.entry.Hash)
	if err != nil {
		return nil, err
	}
	if err := r.disk.charge(file.realPath, size); err != nil {
		return nil, err
	}
	return file.entry.repository.Content(file.entry.Hash)
}

// ReadNamed refuses stdin, which has no history.
func (r *Revision) ReadNamed(path string) ([]byte, error) {
	if path == Stdin {
		return nil, errors.New("stdin has no git revision; name a file or a folder")
	}
	return r.Read(path)
}

// List implements Files.
func (r *Revision) List(path string) ([]fs.DirEntry, error) {
	found := r.locate(path)
	if found.onDisk {
		return r.currentFiles().List(found.realPath)
	}
	if found.err != nil {
		return nil, r.failure(path, found.err)
	}
	entries, err := r.entriesOf(found.entry)
	if err == nil && r.countBelow(found.entry, 0) > maxEntries {
		err = errTooMany
	}
	if err != nil {
		return nil, r.failure(path, err)
	}
	return withEntries(dirEntries(entries), r.ignoredEntriesOf(found.realPath)), nil
}

func dirEntries(entries []gitrepo.Entry) []fs.DirEntry {
	listed := make([]fs.DirEntry, len(entries))
	for i, child := range entries {
		listed[i] = fs.FileInfoToDirEntry(infoOf(child))
	}
	return listed
}

// withEntries merges others into a folder's entries. Where both have a name, the one from entries wins.
func withEntries(entries, others []fs.DirEntry) []fs.DirEntry {
	if len(others) == 0 {
		return entries
	}
	all := slices.Concat(entries, others)
	slices.SortStableFunc(all, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(all, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
}

// countBelow counts the files and folders at any depth, and stops once it is over maxEntries.
// A folder that is nested too deeply counts as over that limit.
func (r *Revision) countBelow(folder entry, depth int) int {
	if known, ok := r.counts.Load(folder.Hash); ok {
		return known.(int)
	}
	if depth > maxDepth {
		return maxEntries + 1
	}
	entries, _ := r.entriesOf(folder) // the error is reported when that folder is listed
	count := len(entries)
	for _, child := range entries {
		if child.Mode == filemode.Dir && count <= maxEntries {
			count += r.countBelow(entry{child, folder.repository}, depth+1)
		}
	}
	r.counts.Store(folder.Hash, count)
	return count
}

// Stat implements Files.
func (r *Revision) Stat(path string) (fs.FileInfo, error) {
	found := r.locate(path)
	if found.onDisk {
		return r.currentFiles().Stat(found.realPath)
	}
	if found.err != nil {
		return nil, r.failure(path, found.err)
	}
	info := infoOf(found.entry.Entry)
	if !info.IsDir() {
		// A file that a partial clone lacks still exists, and Read says what is wrong.
		info.Bytes, _ = found.entry.repository.Size(found.entry.Hash)
	}
	if r.comparison.isUnfetched(found.realPath) {
		info.Presence = Unfetched
	}
	return info, nil
}

// RealPath implements Files.
func (r *Revision) RealPath(path string) string { return r.locate(path).realPath }

// Covers reports whether a path is looked up in the revision, and not on the disk.
func (r *Revision) Covers(path string) bool { return !r.locate(path).onDisk }

// CheckoutOf looks on the disk, since a revision has no .git.
func (r *Revision) CheckoutOf(realPath string) string { return r.disk.CheckoutOf(realPath) }

// CheckWrite refuses every file.
func (r *Revision) CheckWrite(string) error { return errNotWritable }

// infoOf describes an entry, without its size.
func infoOf(e gitrepo.Entry) Info {
	mode, _ := e.Mode.ToOSFileMode() // git treats an unknown mode as a regular file too
	return Info{Path: e.Name, Type: mode.Type()}
}
