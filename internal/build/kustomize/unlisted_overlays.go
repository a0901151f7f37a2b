package kustomize

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/mention"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// minReachedSiblings is how many reached folders show that their parent is a list of things to deploy.
const minReachedSiblings = 3

// unlistedOverlays warns of each kustomization that no cluster reaches and nothing mentions,
// although clusters reach others beside it.
func (p *project) unlistedOverlays(units []*unit.Unit, isRead map[string]bool) (findings []finding.Finding) {
	mayBeRead := sync.OnceValue(func() func(string) bool { return unit.MayReadMatcher(units) })
	withTypos := p.foldersWithAbsentEntries()
	reachedIn := map[string]int{}
	for path := range isRead {
		if p.byFolder[path] != nil {
			reachedIn[filepath.Dir(path)]++
		}
	}
	for _, u := range units {
		l := p.byFolder[u.Folder]
		if l == nil || !u.Unreached || u.IsChart || u.IsPartial || u.IsCommentedOut || l.folder == p.input.Root() {
			continue
		}
		isDeployed := func(f *file) bool { return isRead[f.real] && files.Contains(l.folder, f.real) }
		isInUse := slices.ContainsFunc(l.manifests(), isDeployed)
		if !isInUse && !p.isLikeReached(l, isRead, reachedIn[filepath.Dir(l.folder)]) {
			continue
		}
		if mayBeRead()(l.folder) || withTypos[filepath.Dir(l.folder)] || mention.Of(p.input, l.folder) {
			continue
		}
		if isInUse {
			findings = append(findings, l.unlistedResources(isRead)...)
		} else {
			findings = append(findings, l.unlistedOverlay())
		}
	}
	return findings
}

func (l *layer) unlistedOverlay() finding.Finding {
	const message = "no cluster deploys this kustomization, although others beside it are deployed"
	const help = "list it or delete it; " +
		"if it is applied in another way, give its path in a comment, a script or a README"
	start := finding.Location{File: l.path, Span: l.nodeLocationOf("").Span}
	return finding.New(finding.UnlistedFile, message).WithHelp(help).In(start)
}

// isLikeReached reports whether a kustomization resembles its siblings that clusters reach:
// it shares a base with what is deployed, or its parent folder is a list of things to deploy.
func (p *project) isLikeReached(l *layer, isRead map[string]bool, reachedSiblings int) bool {
	parent := filepath.Dir(l.folder)
	sharesBase := slices.ContainsFunc(l.all(), func(base *layer) bool { return isRead[base.folder] })
	isParentDeployed := p.byFolder[parent] != nil && isRead[parent]
	hasManySiblings := reachedSiblings >= minReachedSiblings && parent != p.input.Root()
	return reachedSiblings > 0 && (sharesBase || isParentDeployed || hasManySiblings)
}

// foldersWithAbsentEntries returns the folders in which some entry names a path that does not exist.
// That entry may be a typo for an unlisted folder there.
func (p *project) foldersWithAbsentEntries() map[string]bool {
	folders := map[string]bool{}
	for _, l := range p.byFolder {
		for _, entry := range l.missing {
			folders[filepath.Dir(filepath.Join(l.folder, entry))] = true
		}
	}
	return folders
}

// unlistedResources is for an overlay whose files clusters list one by one. It warns of the files that they leave out.
func (l *layer) unlistedResources(isRead map[string]bool) (findings []finding.Finding) {
	for _, f := range l.resources {
		if objects := f.roots(); !isRead[f.real] && len(objects) > 0 {
			const message = "only %s lists this file, and no cluster deploys that"
			const help = "list it where the other files of its folder are listed, or delete it"
			first := objects[0]
			kind := first.NodeLocation(first.Steps(first.Get("kind")))
			findings = append(findings, finding.New(finding.UnlistedFile, message, l.path).At(kind).WithHelp(help))
		}
	}
	return findings
}
