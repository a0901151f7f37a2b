package kustomize

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// remote is an entry that names a kustomization in a git repository, or a file by its URL.
// Kustomize is shown the cache's copy in its place.
type remote struct {
	entry string
	item  cache.Item
	// path leads from the top of the repository to the kustomization's folder.
	path string
	// pulled means that the cache has the item.
	pulled bool
	// base is nil unless the item is a pulled repository that has the kustomization.
	base *layer
	// file is nil unless the item is a file that has been pulled.
	file *file
}

// isAddress reports whether kustomize can take an entry for a repository's address.
// Kustomize does not export its parser, but Origin.Append calls it.
func isAddress(entry string) bool {
	return !isInline(entry) && new(resource.Origin).Append(entry).Repo != ""
}

// parseRemote reads an address as kustomize does to clone it.
func parseRemote(entry string) remote {
	origin := new(resource.Origin).Append(entry)
	address, query, _ := strings.Cut(entry, "?")
	r := remote{entry: entry, item: cache.Git(origin.Repo, origin.Ref), path: origin.Path}
	// For the top of a repository, the origin's path is the name that kustomize gives a repository before cloning it.
	if r.path == "notCloned" && !strings.HasSuffix(address, r.path) {
		r.path = "."
	}
	options, _ := url.ParseQuery(query) // kustomize ignores what it cannot read, too
	if submodules, err := strconv.ParseBool(options.Get("submodules")); err == nil {
		r.item.WithoutSubmodules = !submodules
	}
	return r
}

// resolveURL follows an http or https URL that may be a file's or a repository's.
func (p *project) resolveURL(l *layer, entry string) (named []*file, included *layer) {
	kind := classifyURL(entry)
	if slices.Contains(l.Components, entry) && isAddress(entry) {
		kind = repositoryURL
	}
	_, isPulledFile := p.input.Pulled(cache.File(entry))
	if kind == fileURL || kind == ambiguousURL && isPulledFile || !isAddress(entry) {
		return p.resolveFileOrURL(l, entry), nil
	}
	r := parseRemote(entry)
	if kind == ambiguousURL {
		r.item.OrFile = entry
	}
	return nil, p.resolveRemote(l, r)
}

// resolveRemote returns the kustomization in a repository, if that has been pulled.
func (p *project) resolveRemote(l *layer, r remote) *layer {
	var top string
	top, r.pulled = p.input.Pulled(r.item)
	if r.pulled {
		if kustomization := load.KustomizationIn(l.from, filepath.Join(top, r.path)); kustomization != "" {
			r.base = p.read(kustomization)
		}
	}
	if r.base != nil {
		l.includes = append(l.includes, r.base)
		// Kustomize takes no absolute path, so this relative one climbs to the root of the disk first.
		// That also works from any folder that is less deep.
		fromTop := strings.TrimPrefix(r.base.folder, filepath.VolumeName(r.base.folder))
		l.rewritten[r.entry] = path.Join(strings.Repeat("../", l.depth()), filepath.ToSlash(fromTop))
	}
	l.remotes = append(l.remotes, r)
	return r.base
}

// leavesRepository reports whether an entry of a pulled kustomization leads out of its repository.
// Kustomize refuses that.
func (p *project) leavesRepository(l *layer, entry string) bool {
	if filepath.IsLocal(entry) || entry == "" || isInline(entry) {
		return false
	}
	top := p.input.Cache.EntryOf(l.from, l.folder)
	return top != "" && p.input.Cache.EntryOf(l.from, l.pathOf(entry)) != top
}

// isAbsent reports whether the repository has been pulled, but lacks the kustomization.
func (r remote) isAbsent() bool { return r.pulled && r.base == nil && r.file == nil }

// absentBases reports the entries whose repositories have been pulled, but lack the kustomization.
func (l *layer) absentBases() (findings []finding.Finding) {
	for _, r := range l.remotes {
		if r.isAbsent() {
			const message = "%s has no kustomization in %q"
			absent := finding.New(finding.KustomizeBuild, message, r.item, filepath.ToSlash(r.path))
			findings = append(findings, absent.In(l.locateRemote(r)))
		}
	}
	return findings
}

func (l *layer) locateRemote(r remote) finding.Location {
	location := l.nodeLocationOf(r.entry).Location
	if cache.WithoutCredentials(r.entry) != r.entry || hasOwnQuery(r.entry) {
		location.Secrecy = finding.Secret
	}
	return location
}

// awaitsPull reports whether the kustomization names something that the cache lacks, and that kustomize would fetch.
func (l *layer) awaitsPull() bool {
	return slices.ContainsFunc(l.remotes, func(r remote) bool { return !r.pulled })
}

// awaitsFile is like awaitsPull, but counts only single files.
func (l *layer) awaitsFile() bool {
	return slices.ContainsFunc(l.remotes, func(r remote) bool { return !r.pulled && r.item.Kind == cache.SingleFile })
}

func (l *layer) depth() int { return strings.Count(l.folder, string(filepath.Separator)) }

// pulledItems returns a part for each remote entry, which records its item or reports that the cache lacks it.
func (l *layer) pulledItems() (parts []unit.Built) {
	for _, r := range l.remotes {
		if r.pulled {
			parts = append(parts, unit.Pulled(r.item))
		} else {
			parts = append(parts, markFatalForOutput(unit.NotPulled(r.item, l.locateRemote(r), finding.Subject{})))
		}
	}
	return parts
}
