package kustomize

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// view is the files as kustomize is to see them. Whatever it does not
// override, such as writing, goes to an empty file system in memory.
type view struct {
	filesys.FileSystem
	from    files.Files
	project *project
	root    *layer
	// origins asks kustomize to annotate each object with the file that it came from.
	origins bool
	// standIns is nil if resources are shown as they are.
	standIns *standIns
	// adjusted has the kustomizations that are not shown as they were written, by their files.
	adjusted map[*file]*layer
}

func newView(p *project, root *layer, from files.Files, standIns *standIns) *view {
	madeUp := map[string]files.Change{}
	for _, r := range root.releases {
		madeUp[filepath.Join(r.layer.folder, r.entry)] = files.Change{} // ReadFile gives the text
	}
	if len(madeUp) > 0 {
		from = files.With(from, madeUp)
	}
	v := &view{FileSystem: filesys.MakeEmptyDirInMemory(), from: from, project: p, root: root, standIns: standIns}
	v.adjusted = map[*file]*layer{}
	for _, l := range root.all() {
		differs := len(l.remotes)+len(l.charts)+len(l.likeURLs) > 0 || l.added != nil
		// Where links give several one file, the paths of the deepest into the cache are right for all.
		if other := v.adjusted[l.file]; differs && (other == nil || other.depth() < l.depth()) {
			v.adjusted[l.file] = l
		}
	}
	return v
}

func (v *view) IsDir(path string) bool { return files.IsFolder(v.from, path) }

func (v *view) Exists(path string) bool { return files.Exists(v.from, path) }

func (v *view) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	info, err := v.from.Stat(path)
	if err != nil {
		return "", "", err
	}
	real := v.from.RealPath(path)
	if info.IsDir() {
		return filesys.ConfirmedDir(real), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(real)), filepath.Base(real), nil
}

func (v *view) ReadFile(real string) ([]byte, error) {
	if r := v.root.releaseAt(real); r != nil {
		return markGenerated(v.standIns.insert(r.file, r.file.soundText()))
	}
	f := v.project.files[real]
	text, err := v.read(f, real)
	return v.standIns.insert(f, text), err
}

// read takes a nil file for one that no kustomization is known to name.
func (v *view) read(f *file, real string) ([]byte, error) {
	switch {
	case v.adjusted[f] != nil:
		return json.Marshal(v.adjust(v.adjusted[f]))
	case f == v.root.file && v.origins:
		return json.Marshal(v.adjust(v.root))
	case f != nil && f.resource && f.faults() != nil:
		return f.soundText(), nil
	}
	return v.from.Read(real)
}

// adjust asks the root to record origins, spells each entry so that kustomize cannot take it for a repository
// to clone, and has files in place of charts.
func (v *view) adjust(l *layer) types.Kustomization {
	shown := l.Kustomization
	if v.origins && l.file == v.root.file {
		shown.BuildMetadata = append(slices.Clip(shown.BuildMetadata), types.OriginAnnotations)
	}
	for _, entries := range []*[]string{&shown.Resources, &shown.Components, &shown.Generators, &shown.Transformers, &shown.Validators} {
		*entries = l.inCache(*entries)
		for i, entry := range *entries {
			if slices.Contains(l.likeURLs, entry) {
				(*entries)[i] = "./" + entry
			}
		}
	}
	shown.HelmCharts = nil
	for _, r := range v.root.releases {
		if r.layer == l {
			shown.Resources = append(shown.Resources, r.entry)
		}
	}
	return shown
}
