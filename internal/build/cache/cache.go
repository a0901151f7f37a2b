// Package cache finds what slipway pull has fetched. It writes nothing and starts no program.
//
// Each item has a folder of its own, its entry, which counts as absent unless it is complete. An entry holds
// an unpacked chart with Chart.yaml at its top, a repository's files without .git, an artifact's files, or one file.
// A range or a branch keeps the meaning that it had when it was pulled, so other entries cannot change a result.
package cache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Cache is a folder of pulled items. The zero value is the default: slipway in the user's cache folder.
type Cache struct{ folder string }

// In returns the cache in a folder, or the default cache if the folder is empty.
func In(folder string) Cache { return Cache{folder} }

// Folder returns the cache's absolute path. It is empty if no folder was given and the user has no home.
func (c Cache) Folder() string {
	if c.folder != "" {
		folder, _ := filepath.Abs(c.folder)
		return folder
	}
	userCache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(userCache, "slipway")
}

// PathOf returns where an item is, or would be. No text in the item can lead out of the cache.
func (c Cache) PathOf(item Item) string {
	key := fmt.Appendf(nil, "%q %q %q %t", item.URL, item.Name, item.Version, item.WithoutSubmodules)
	if item.Selector != (Selector{}) { // other items keep the names that earlier versions of Slipway gave them
		key = fmt.Appendf(key, " %t %t %q %q", item.IsRange, item.TakesShortTags, item.TagFilter, item.MediaType)
	}
	sum := sha256.Sum256(key)
	name := item.Name
	if item.Kind != HelmChart {
		name = strings.TrimSuffix(path.Base(Redacted(item.URL)), ".git")
	}
	entry := fmt.Sprintf("%.40s-%x", label(name+" "+item.Version), sum[:12])
	return filepath.Join(c.Folder(), string(item.Kind), entry)
}

// label keeps the letters and digits of a text, so that a person can tell the entries apart.
func label(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}

// Lookup returns the folder of an item, if it has been pulled and is still complete. It lists all the entry's files.
func (c Cache) Lookup(from files.Files, item Item) (folder string, pulled bool) {
	folder = c.PathOf(item)
	if legacy, has := item.legacy(); has && !files.IsFolder(from, folder) {
		folder = c.PathOf(legacy)
	}
	if c.Folder() == "" || !files.IsFolder(from, folder) || !isComplete(folder, item.Kind) {
		return "", false
	}
	return folder, true
}

// EntryFolders returns one folder for each kind of item. They hold nothing but entries, unlike the cache's own folder.
func (c Cache) EntryFolders() []string {
	folder := c.Folder()
	if folder == "" {
		return nil
	}
	folders := make([]string, len(kinds))
	for i, kind := range kinds {
		folders[i] = filepath.Join(folder, string(kind))
	}
	return folders
}

// EntryOf returns the real path of the entry that a path is in, or "" if it is in none.
func (c Cache) EntryOf(from files.Files, path string) string {
	for _, folder := range c.EntryFolders() {
		prefix := from.RealPath(folder) + string(filepath.Separator)
		if inside, found := strings.CutPrefix(from.RealPath(path), prefix); found {
			name, _, _ := strings.Cut(inside, string(filepath.Separator))
			return prefix + name
		}
	}
	return ""
}

// Contains reports whether a path is in the cache, and so is not the user's to change.
func (c Cache) Contains(from files.Files, path string) bool { return c.EntryOf(from, path) != "" }
