package kustomize

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Kustomize downloads any file that it is given by an http or https URL, and its client cannot be replaced.
// So it is shown an alias in place of each URL: a name in the kustomization's folder that leads to the cache's copy.

const aliasPrefix = "(pulled "

func isURL(entry string) bool {
	address, err := url.Parse(entry)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

// urlKind is what a URL seems to name, judging by its text. Kustomize itself tries a download, and then a clone.
type urlKind int

const (
	repositoryURL urlKind = iota
	fileURL
	ambiguousURL
)

func classifyURL(entry string) urlKind {
	address, _ := url.Parse(entry) // it is a URL
	hasRef := address.Query().Has("ref") || address.Query().Has("version")
	withSlash := strings.TrimSuffix(address.Path, "/") + "/"
	hasAny := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(withSlash, mark) })
	}
	isRaw := hasAny("/raw/") || strings.HasPrefix(address.Host, "raw.") || hasAny("/releases/") && hasAny("/download/")
	isLikeFile := manifest.HasExtension(address.Path) || isRaw
	isLikeRepository := hasRef || hasAny("//", ".git/", "/_git/")
	switch {
	case isLikeFile == isLikeRepository:
		return ambiguousURL
	case isLikeFile:
		return fileURL
	}
	return repositoryURL
}

// resolveFileOrURL is like resolveFile, but also follows a URL to its pulled file.
// It is only for fields of the kustomization itself, since only there can a URL be replaced by an alias.
func (p *project) resolveFileOrURL(l *layer, entry string) []*file {
	if !isURL(entry) {
		return p.resolveFile(l, entry)
	}
	r := remote{entry: entry, item: cache.File(entry)}
	var folder string
	if folder, r.pulled = p.input.Pulled(r.item); !r.pulled {
		l.remotes = append(l.remotes, r)
		return nil
	}
	r.file = p.fileAt(filepath.Join(folder, cache.FileName))
	l.remotes = append(l.remotes, r)
	alias := aliasPrefix + filepath.Base(folder) + ")"
	l.rewritten[entry] = alias
	l.filesByEntry[entry] = r.file
	l.filesByEntry[alias] = r.file
	return []*file{r.file}
}

// downloadAt finds the entry whose alias a path ends with.
func (b *build) downloadAt(path string) (r remote, found bool) {
	name := filepath.Base(path)
	if !strings.HasPrefix(name, aliasPrefix) {
		return r, false
	}
	for _, l := range b.layers {
		for _, r := range l.remotes {
			if r.file != nil && l.rewritten[r.entry] == name {
				return r, true
			}
		}
	}
	return r, false
}

// withoutAlias returns the real path of the pulled file for an alias, and any other path as it is.
func (b *build) withoutAlias(path string) string {
	if r, isAlias := b.downloadAt(path); isAlias {
		return r.file.real
	}
	return path
}

// withURLs puts the URLs back into a message of kustomize's, without their credentials.
func (b *build) withURLs(message string) string {
	for _, l := range b.layers {
		for _, r := range l.remotes {
			if r.file != nil {
				message = strings.ReplaceAll(message, l.rewritten[r.entry], cache.Redacted(r.entry))
			}
		}
	}
	return message
}

// aliasFiles replaces URLs with aliases in the fields that name only files. It copies whatever k shares with the layer.
func (l *layer) aliasFiles(k *types.Kustomization) {
	alias := func(entry *string) {
		if isURL(*entry) {
			*entry = cmp.Or(l.rewritten[*entry], *entry)
		}
	}
	aliasSource := func(source *string) {
		entry := withoutKey(*source)
		switch key, _, hasKey := strings.Cut(*source, "="); {
		case !isURL(entry):
		case strings.Contains(entry, "="):
			*source = "==" // kustomize cannot use such a source, and this makes it say so without a download
		case hasKey:
			*source = key + "=" + l.rewritten[entry]
		default:
			*source = path.Base(entry) + "=" + l.rewritten[entry]
		}
	}
	aliasGenerator := func(args *types.GeneratorArgs) {
		editEach(&args.EnvSources, alias)
		editEach(&args.FileSources, aliasSource)
	}
	editEach(&k.Configurations, alias)
	editEach(&k.Crds, alias)
	editEach(&k.PatchesStrategicMerge, func(patch *types.PatchStrategicMerge) { alias((*string)(patch)) })
	editEach(&k.Patches, func(patch *types.Patch) { alias(&patch.Path) })
	editEach(&k.PatchesJson6902, func(patch *types.Patch) { alias(&patch.Path) })
	editEach(&k.Replacements, func(replacement *types.ReplacementField) { alias(&replacement.Path) })
	editEach(&k.ConfigMapGenerator, func(args *types.ConfigMapArgs) { aliasGenerator(&args.GeneratorArgs) })
	editEach(&k.SecretGenerator, func(args *types.SecretArgs) { aliasGenerator(&args.GeneratorArgs) })
	if schema := k.OpenAPI["path"]; isURL(schema) {
		k.OpenAPI = maps.Clone(k.OpenAPI)
		k.OpenAPI["path"] = l.rewritten[schema]
	}
}
