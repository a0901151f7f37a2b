package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

const chartMetadata = "Chart.yaml"

// IsBuildFile reports whether a file's name makes its folder a kustomization or a chart.
func IsBuildFile(path string) bool {
	name := filepath.Base(path)
	return name == chartMetadata || slices.Contains(manifest.KustomizationNames, name)
}

// KustomizationIn returns the path of a folder's kustomization, or "". The path may be a link that cannot be read.
func KustomizationIn(from files.Files, folder string) string {
	if !files.IsFolder(from, folder) {
		return ""
	}
	for _, name := range manifest.KustomizationNames {
		if path := filepath.Join(folder, name); files.MayBeFile(from, path) {
			return path
		}
	}
	return ""
}

// DidYouMean returns a "did you mean" hint for a path that does not exist, from the names in the same folder.
func DidYouMean(from files.Files, path string) string {
	siblings, _ := from.List(filepath.Dir(path)) // without them there is only no hint
	var names []string
	for _, sibling := range siblings {
		names = append(names, sibling.Name())
	}
	return suggest.DidYouMean(filepath.Base(path), names)
}

// MainFile returns the file that best represents a path, or "".
// For a folder that is the kustomization, the Chart.yaml or else the first manifest.
func MainFile(from files.Files, path string) string {
	for _, file := range []string{path, KustomizationIn(from, path), filepath.Join(path, chartMetadata)} {
		if file != "" && files.IsFile(from, file) {
			return file
		}
	}
	entries, _ := from.List(path) // what cannot be listed has no file to show
	var folders []string
	for _, entry := range entries {
		switch child := filepath.Join(path, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			folders = append(folders, child)
		case manifest.HasExtension(child) && files.IsFile(from, child):
			return child
		}
	}
	for _, folder := range folders {
		if file := MainFile(from, folder); file != "" {
			return file
		}
	}
	return ""
}

// CanOpen reports whether an editor can open a file.
// It cannot if the file is virtual, in an archive, only in git or beyond the boundary.
func (in *Input) CanOpen(path string) bool {
	info, err := in.Files.Stat(path)
	isOnDisk := err == nil && files.PresenceOf(info) == files.Present && !in.Mounts.Contains(path)
	return isOnDisk && info.Mode().IsRegular()
}
