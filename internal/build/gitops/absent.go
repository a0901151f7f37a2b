package gitops

import (
	"fmt"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// NotAtHand is the build of anything from a tree that is not. At is where an object has the source's URL.
func (t *Tree) NotAtHand(o Object, at *yaml.Node) unit.Built {
	address, query, _ := strings.Cut(t.item.URL, "?")
	url := cache.WithoutCredentials(address)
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
	if query != "" { // it may be a token
		location := o.LocationOf(at)
		location.Secrecy = finding.Secret
		f = f.In(location)
	}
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
	f := o.Invalid(at, "the %s %q does not exist in %s", noun, path, t.nameFrom(o.LocationOf(at).File))
	return t.Lacks(f.WithHelp(NearestName(t.input.Files, wanted)), wanted)
}

// nameFrom names the tree for a finding in some file. A work tree goes by its folder, unless it is that file's checkout.
func (t *Tree) nameFrom(file string) string {
	if !t.isWorkTree() {
		return t.String()
	}
	from := t.input.Files
	if checkout := from.CheckoutOf(from.RealPath(file)); checkout == "" || checkout == t.Top() {
		return "the repository"
	}
	return fmt.Sprintf("the source, which is the folder %q", filepath.ToSlash(t.input.DisplayPath(t.Top())))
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
	if t.isBranch && t.mayGetByMerge(f.Location().File) {
		return f.WithRule(finding.Unchecked).WithHelp("the work tree has it, and may bring it to that branch together with this file")
	}
	return f.WithHelp("the work tree has it, but the source is at " + t.item.ShortVersion())
}

// mayGetByMerge reports whether a file of the work tree is new or changed, in a folder that the branch has too.
// A branch without that folder has other contents than the work tree, and gets no merges from it.
func (t *Tree) mayGetByMerge(file string) bool {
	below, err := filepath.Rel(t.workTree.Top(), t.input.Files.RealPath(file))
	if err != nil || !filepath.IsLocal(below) {
		return false
	}
	atBranch := filepath.Join(t.Top(), below)
	return files.IsFolder(t.input.Files, filepath.Dir(atBranch)) && !t.isSameInWorkTree(atBranch)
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
