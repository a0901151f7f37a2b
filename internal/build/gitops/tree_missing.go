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

// UnavailableBuild returns the failed build of anything from a tree that is not available.
// Its finding is on the node at, which has the source's URL.
func (t *Tree) UnavailableBuild(o Object, at *yaml.Node) unit.Built {
	address, query, _ := strings.Cut(t.item.URL, "?")
	url := cache.WithoutCredentials(address)
	const message = "what is deployed from %s was not checked, since %s"
	switch {
	case t.missingFolder != "":
		reason := fmt.Sprintf("the folder %q that is given for it was not found", t.missingFolder)
		f := o.Unchecked(at, message, url, reason)
		return unit.Failed(f.WithHelp("correct it; if it lies in another checkout, give that as a path too"))
	case url == "":
		return unit.Failed(o.Unchecked(at, "the source has no address, so it was not followed"))
	case o.HasPlaceholder(t.item.URL):
		f := o.Unchecked(at, "the source's address is filled in later, so it was not followed")
		return unit.Failed(f.WithMissingInput(o.String(), finding.FillIn))
	}
	f := o.Unchecked(at, message, url, "that is not known to be this repository").
		WithMissingInput(url, finding.NameRepositories)
	if query != "" { // it may be a token
		location := o.LocationOf(at)
		location.Secrecy = finding.Secret
		f = f.In(location)
	}
	help := "if it is, give --repository " + url
	if t.item.Kind == cache.OCIArtifact {
		help += ", with =FOLDER if it is made from a folder; if not, run slipway pull"
	} else {
		help += "; if not, run slipway pull, or give its checkout as a path too"
	}
	if o.HasPlaceholder(t.item.Version) {
		help = "its ref is filled in later, so it cannot be pulled; give its checkout as a path, or --repository " + url
		return unit.Failed(f.WithHelp(help))
	}
	return unit.Built{
		Missing:     unit.TheBuild,
		Findings:    []finding.Finding{f.WithHelp(help)},
		RemoteItems: []cache.Item{t.item},
	}
}

// NotFound makes the finding for a path that Path did not find. The noun is its name in the message, such as "chart".
func (t *Tree) NotFound(o Object, at *yaml.Node, noun, path string) finding.Finding {
	top := t.Top()
	switch {
	case o.HasPlaceholder(path):
		return o.Unchecked(at, "the %s %q is filled in later, so it was not followed", noun, path)
	case top == "":
		const message = "the %s %q was not found, and without a git checkout the repository's top folder is not known"
		return o.Unchecked(at, message, noun, path).WithHelp("run Slipway in the top folder, or in a git checkout")
	}
	wanted := filepath.Join(top, filepath.Clean("/"+path))
	if refusal := files.Outside(t.input.Files, wanted); refusal != nil {
		return o.NotInSource(at, fmt.Sprintf("the %s %q", noun, path), refusal)
	}
	f := o.Invalid(at, "the %s %q does not exist in %s", noun, path, t.nameFrom(o.LocationOf(at).File))
	return t.ExplainMissing(f.WithHelp(NearestName(t.input.Files, wanted)), wanted)
}

// nameFrom names the tree in a finding on some file.
// A work tree is named by its folder, unless it is the checkout that the file is in.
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

// ExplainMissing revises the finding for a real path that the tree does not have. It adds help,
// and makes the finding unchecked if the real source may have the path after all.
func (t *Tree) ExplainMissing(f finding.Finding, real string) finding.Finding {
	if t.missingRef != "" {
		f = f.WithRule(finding.Unchecked).WithMissingInput(f.Message(), finding.FetchRefs)
		const help = "the source is at %q, which git does not have here, so the work tree was read in its place"
		return f.WithHelp(fmt.Sprintf(help, t.missingRef))
	}
	if t.IsPulled() && f.Help() == "" {
		return f.WithHelp("if the source has gained it since it was pulled, run slipway pull --refresh")
	}
	if t.workTree == nil || !t.contains(real) || !files.Exists(t.input.Files, t.inWorkTree(real)) {
		return f
	}
	if t.isBranch && t.mayGetByMerge(f.Location().File) {
		const help = "the work tree has it, and may bring it to that branch together with this file"
		return f.WithRule(finding.Unchecked).WithHelp(help)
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

// FirstMissing returns the name of the first folder or file along a path that the tree does not have.
// It returns "" if the whole path exists, or if the top folder is not known.
func (t *Tree) FirstMissing(path string) string {
	at := t.Top()
	for part := range strings.SplitSeq(path, "/") {
		at = filepath.Join(at, part)
		if t.Top() != "" && !files.Exists(t.input.Files, at) {
			return part
		}
	}
	return ""
}

// NearestName suggests a similar name for the first element of a path that does not exist.
func NearestName(from files.Files, path string) string {
	for parent := filepath.Dir(path); parent != path && !files.Exists(from, parent); parent = filepath.Dir(path) {
		path = parent
	}
	return load.DidYouMean(from, path)
}
