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
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// remote is an entry that names a kustomization in a git repository. Kustomize is shown the cache's copy in its place.
type remote struct {
	entry string
	item  cache.Item
	// path leads from the top of the repository to the kustomization's folder.
	path string
	// pulled says that the cache has the repository. base is nil unless that has the kustomization.
	pulled bool
	base   *layer
}

// parseRemote reads an address that kustomize would clone. It is false for one that it would download as a file.
func parseRemote(entry string) (r remote, isRepository bool) {
	origin := new(resource.Origin).Append(entry)
	address, query, _ := strings.Cut(entry, "?")
	if isURL(entry) && origin.Ref == "" && namesFile(address) {
		return r, false
	}
	r = remote{entry: entry, item: cache.Git(origin.Repo, origin.Ref), path: origin.Path}
	// For the top of a repository, an origin has the name of kustomize's stand-in for the clone.
	if r.path == "notCloned" && !strings.HasSuffix(address, r.path) {
		r.path = "."
	}
	options, _ := url.ParseQuery(query) // kustomize ignores what it cannot read, too
	if submodules, err := strconv.ParseBool(options.Get("submodules")); err == nil {
		r.item.WithoutSubmodules = !submodules
	}
	return r, true
}

// namesFile goes by the URL alone, where kustomize tries a download first.
func namesFile(address string) bool {
	return manifest.HasExtension(address) ||
		strings.Contains(address, "/releases/") && strings.Contains(address, "/download/") ||
		strings.Contains(address, "/raw/") || strings.Contains(address, "://raw.")
}

// resolveRemote follows an entry that is an address. It returns the kustomization there, if that has been pulled.
func (p *project) resolveRemote(l *layer, entry string) *layer {
	r, isRepository := parseRemote(entry)
	if !isRepository {
		l.needs = append(l.needs, need{l, entry, network})
		return nil
	}
	var top string
	top, r.pulled = p.input.Pulled(r.item)
	if r.pulled {
		if kustomization := load.KustomizationIn(l.from, filepath.Join(top, r.path)); kustomization != "" {
			r.base = p.read(kustomization)
		}
	}
	if r.base != nil {
		l.includes = append(l.includes, r.base)
		// Kustomize takes no absolute path, so this one climbs to the top of the disk first.
		// That is also right from any folder that is less deep.
		fromTop := strings.TrimPrefix(r.base.folder, filepath.VolumeName(r.base.folder))
		l.respelled[entry] = path.Join(strings.Repeat("../", l.depth()), filepath.ToSlash(fromTop))
	}
	l.remotes = append(l.remotes, r)
	return r.base
}

// leavesRepository reports whether an entry of a pulled kustomization leads out of its repository, which kustomize refuses.
func (p *project) leavesRepository(l *layer, entry string) bool {
	if filepath.IsLocal(entry) || entry == "" || isInline(entry) {
		return false
	}
	top := p.input.Cache.EntryOf(l.from, l.folder)
	return top != "" && p.input.Cache.EntryOf(l.from, l.pathOf(entry)) != top
}

// absentBases reports the entries whose repositories are at hand and lack what they name.
func (l *layer) absentBases() (findings []finding.Finding) {
	for _, r := range l.remotes {
		if r.pulled && r.base == nil {
			absent := finding.New(finding.KustomizeBuild, "%s has no kustomization in %q", r.item, filepath.ToSlash(r.path))
			findings = append(findings, absent.In(l.placeOfRemote(r)))
		}
	}
	return findings
}

func (l *layer) placeOfRemote(r remote) finding.Place {
	place := l.siteOf(r.entry).Place
	if cache.WithoutCredentials(r.entry) != r.entry {
		place.Secrecy = finding.Secret
	}
	return place
}

// awaitsPull reports whether the kustomization names a repository that the cache lacks, and that kustomize would clone.
func (l *layer) awaitsPull() bool {
	return slices.ContainsFunc(l.remotes, func(r remote) bool { return !r.pulled })
}

func (l *layer) depth() int { return strings.Count(l.folder, string(filepath.Separator)) }

// repositories says which of them the kustomization is made from, and which the cache lacks.
func (l *layer) repositories() (parts []unit.Built) {
	for _, r := range l.remotes {
		if r.pulled {
			parts = append(parts, unit.Pulled(r.item))
		} else {
			parts = append(parts, stoppingOutput(unit.NotPulled(r.item, l.placeOfRemote(r), finding.Subject{})))
		}
	}
	return parts
}
