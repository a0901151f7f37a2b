package kustomize

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// view is the file system that kustomize is shown. Whatever it does not
// override, such as writing, goes to an empty file system in memory.
type view struct {
	filesys.FileSystem
	build *build
	from  files.Files
	// stubs is nil if resources are shown as they are.
	stubs *stubSet
	// withoutVars hides the vars of all kustomizations, so that none is filled in yet.
	withoutVars bool
}

func newView(b *build, from files.Files) *view {
	return &view{FileSystem: filesys.MakeEmptyDirInMemory(), build: b, from: from}
}

// IsDir implements filesys.FileSystem.
func (v *view) IsDir(path string) bool { return files.IsFolder(v.from, path) }

// Exists implements filesys.FileSystem.
func (v *view) Exists(path string) bool { return files.Exists(v.from, path) }

// CleanedAbs implements filesys.FileSystem.
func (v *view) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, isAlias := v.build.downloadAt(path); isAlias {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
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

// ReadFile implements filesys.FileSystem.
func (v *view) ReadFile(real string) ([]byte, error) {
	real = v.build.withoutAlias(real)
	text, err := v.from.Read(real)
	text = v.stubs.insert(real, text)
	if v.build.releaseAt(real) != nil {
		return markGenerated(text)
	}
	if v.withoutVars && slices.ContainsFunc(v.build.layers, func(l *layer) bool { return l.real == real }) {
		return dropVars(text)
	}
	return text, err
}

func dropVars(kustomization []byte) ([]byte, error) {
	var k types.Kustomization
	if err := k.Unmarshal(kustomization); err != nil {
		return nil, err
	}
	k.Vars = nil
	k.MetaData = &types.ObjectMeta{} // it may have had nothing else, and kustomize refuses an empty one
	return json.Marshal(k)
}

// substitutes returns the files that kustomize must not see as they are written, by their real paths.
func (b *build) substitutes(withOrigins bool) map[string]files.Change {
	shown := map[string]files.Change{}
	for _, f := range b.resources() {
		if f.faults() != nil || b.releaseAt(f.real) != nil {
			shown[f.real] = files.Change{Data: f.validText()}
		}
	}
	// If several kustomizations are links to one file, the deepest goes last: its paths into the cache work for all.
	byDepth := func(a, b *layer) int { return a.depth() - b.depth() }
	for _, l := range slices.SortedStableFunc(slices.Values(b.layers), byDepth) {
		isRewritten := len(l.rewritten)+len(l.missing) > 0 || l.hasCharts() || l.added != nil || l.strictErr != nil
		addsOrigins := withOrigins && l == b.root
		if addsOrigins || isRewritten {
			text, _ := json.Marshal(b.rewrite(l, addsOrigins)) // it was decoded from the same form
			shown[l.real] = files.Change{Data: text}
		}
	}
	return shown
}

// rewrite returns the kustomization that kustomize is shown for a layer.
// It has no entry that kustomize would fetch, and it lists each chart's output as a resource file.
func (b *build) rewrite(l *layer, withOrigins bool) types.Kustomization {
	shown := l.Kustomization
	if len(l.missing) > 0 {
		shown = l.withoutMissing(shown)
	}
	if withOrigins {
		shown.BuildMetadata = append(slices.Clip(shown.BuildMetadata), types.OriginAnnotations)
	}
	rewrite := func(entry *string) { *entry = cmp.Or(l.rewritten[*entry], *entry) }
	editEach(&shown.Resources, rewrite)
	editEach(&shown.Components, rewrite)
	editEach(&shown.Generators, rewrite)
	editEach(&shown.Transformers, rewrite)
	editEach(&shown.Validators, rewrite)
	l.aliasFiles(&shown)
	shown.HelmCharts = nil
	for _, r := range b.releases {
		if r.layer == l {
			shown.Resources = append(shown.Resources, filepath.Base(r.file.real))
		}
	}
	return shown
}
