package gitops

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Tree is the files of a source, which the cluster's input reads. Path, Top and Absent need a tree that is at hand.
type Tree struct {
	input *load.Input
	// top is nil if the files are not at hand.
	top *top
	// item names the source. It is zero for a work tree, whose files the user can change.
	item cache.Item

	// workTree is set for the files at a ref, and is the same folder as it is checked out.
	workTree *Tree
	isBranch bool
	// lackedRef is set for a work tree that stands in for a ref which git does not have.
	lackedRef string
	// absentFolder is one that the user has given for the source, and that cannot be read.
	absentFolder string
}

// top is the real path of a tree's top folder. Without git it is empty until a path has been found in one of the guesses.
type top struct {
	mutex   sync.Mutex
	path    string
	guesses []string
}

func (t *top) candidates() []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.path == "" {
		return slices.Clone(t.guesses)
	}
	return []string{t.path}
}

// find gives a path below the top, or "" if there is no such thing.
func (t *top) find(from files.Files, path string) string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	tops := []string{t.path}
	if t.path == "" {
		tops = t.guesses
	}
	for _, top := range tops {
		if found := filepath.Join(top, filepath.Clean("/"+path)); files.Exists(from, found) {
			t.path = top
			return found
		}
	}
	return ""
}

func pulledTree(input *load.Input, item cache.Item) *Tree {
	tree := &Tree{input: input, item: item}
	if folder, isPulled := input.Pulled(item); isPulled {
		tree.top = &top{path: input.Files.RealPath(folder)}
	}
	return tree
}

// IsAtHand reports whether the files can be read.
func (t *Tree) IsAtHand() bool { return t.top != nil }

// IsPulled reports whether the files are in the cache.
func (t *Tree) IsPulled() bool { return t.IsAtHand() && !t.isWorkTree() && t.workTree == nil }

func (t *Tree) isWorkTree() bool { return t.item == cache.Item{} }

// String names the tree in a message.
func (t *Tree) String() string {
	if t.isWorkTree() {
		return "this repository"
	}
	return t.item.String()
}

// NotAtHand is the build of anything from a tree that is not. At is where an object has the source's URL.
func (t *Tree) NotAtHand(o Object, at *yaml.Node) unit.Built {
	url := cache.Redacted(t.item.URL)
	const message = "what is deployed from %s was not checked, since %s"
	switch {
	case t.absentFolder != "":
		f := o.Unchecked(at, message, url, fmt.Sprintf("the folder %q that is given for it was not found", t.absentFolder))
		return unit.Failed(f.WithHelp("correct it; if it lies in another checkout, give that as a path too"))
	case url == "":
		return unit.Failed(o.Unchecked(at, "the source has no address, so it was not followed"))
	case o.IsUnfilled(t.item.URL):
		f := o.Unchecked(at, "the source's address is filled in later, so it was not followed")
		return unit.Failed(f.Lacking(o.String(), finding.FillIn))
	}
	f := o.Unchecked(at, message, url, "that is not known to be this repository").Lacking(url, finding.NameRepositories)
	help := "if it is, give --repository " + url + "; if not, run slipway pull, or give its checkout as a path too"
	if t.item.Kind == cache.OCIArtifact {
		help = "if it is, give --repository " + url + ", with =FOLDER if it is made from a folder; if not, run slipway pull"
	}
	if o.IsUnfilled(t.item.Version) {
		help = "its ref is filled in later, so it cannot be pulled; give its checkout as a path, or --repository " + url
		return unit.Failed(f.WithHelp(help))
	}
	return unit.Built{Missing: unit.TheBuild, Findings: []finding.Finding{f.WithHelp(help)}, Wants: []cache.Item{t.item}}
}

// Path finds a path of the tree, and gives it as the user would type it. It is empty if there is no such thing.
func (t *Tree) Path(path string) string {
	found := t.top.find(t.input.Files, path)
	if found == "" || !t.isWorkTree() {
		return found
	}
	return t.input.Typed(found)
}

// Folders gives a Lead's Folders for a path. A pulled tree has none, so that pulling does not change what the roots are.
func (t *Tree) Folders(path string) []string {
	if !t.IsAtHand() || t.IsPulled() {
		return nil
	}
	if found := t.Path(path); found != "" {
		return []string{found}
	}
	if t.workTree != nil { // that folder is what is meant, although the ref lacks it
		return t.workTree.Folders(path)
	}
	return nil
}

// Top is the real path of the top folder. It is empty while that is not known.
func (t *Tree) Top() string {
	t.top.mutex.Lock()
	defer t.top.mutex.Unlock()
	return t.top.path
}

// Absent is the finding for a path that Path did not find. The noun says what it is for, such as "path" or "chart".
func (t *Tree) Absent(o Object, at *yaml.Node, noun, path string) finding.Finding {
	top := t.Top()
	switch {
	case o.IsUnfilled(path):
		return o.Unchecked(at, "the %s %q is filled in later, so it was not followed", noun, path)
	case top == "":
		f := o.Unchecked(at, "the %s %q was not found, and without a git checkout the repository's top folder is not known", noun, path)
		return f.WithHelp("run Slipway in the top folder, or in a git checkout")
	}
	wanted := filepath.Join(top, filepath.Clean("/"+path))
	if refusal := files.Outside(t.input.Files, wanted); refusal != nil {
		return o.NotInSource(at, fmt.Sprintf("the %s %q", noun, path), refusal)
	}
	f := o.Invalid(at, "the %s %q does not exist in the repository", noun, path)
	if !t.isWorkTree() {
		f = o.Invalid(at, "the %s %q does not exist in %s", noun, path, t)
	}
	return t.Lacks(f.WithHelp(NearestName(t.input.Files, wanted)), wanted)
}

// Lacks takes the finding for a real path that the tree does not have. It makes that unchecked if the source may still have the path.
func (t *Tree) Lacks(f finding.Finding, real string) finding.Finding {
	if t.lackedRef != "" {
		f = f.WithRule(finding.Unchecked).Lacking(f.Message(), finding.FetchRefs)
		const help = "the source is at %q, which git does not have here, so the work tree was read in its place"
		return f.WithHelp(fmt.Sprintf(help, t.lackedRef))
	}
	if t.IsPulled() && f.Help() == "" {
		return f.WithHelp("if the source has gained it since it was pulled, run slipway pull --refresh")
	}
	if t.workTree == nil || !t.holds(real) || !files.Exists(t.input.Files, t.inWorkTree(real)) {
		return f
	}
	if t.isBranch && t.differsInWorkTree(f.Site().File) {
		return f.WithRule(finding.Unchecked).WithHelp("the work tree has it, and may bring it to that branch together with this file")
	}
	return f.WithHelp("the work tree has it, but the source is at " + t.item.ShortVersion())
}

// inWorkTree takes a real path at a ref.
func (t *Tree) inWorkTree(real string) string {
	return t.workTree.Top() + strings.TrimPrefix(real, t.Top())
}

// differsInWorkTree reports whether the work tree has a file that the ref lacks, or has with other text.
func (t *Tree) differsInWorkTree(file string) bool {
	from := t.input.Files
	below, err := filepath.Rel(t.workTree.Top(), from.RealPath(file))
	if err != nil || !filepath.IsLocal(below) {
		return false
	}
	now, _ := from.Read(file) // what cannot be read counts as empty
	then, _ := from.Read(filepath.Join(t.Top(), below))
	return !bytes.Equal(now, then)
}

// AbsentPart is the first folder or file along a path that the tree lacks. It is empty if there is none, or the top is not known.
func (t *Tree) AbsentPart(path string) string {
	at := t.Top()
	for part := range strings.SplitSeq(path, "/") {
		at = filepath.Join(at, part)
		if t.Top() != "" && !files.Exists(t.input.Files, at) {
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
