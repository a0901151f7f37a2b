package fn

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/ignore"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// commentWatch notes the files with ignore comments while the builders read them, since what they build has no comments.
type commentWatch struct {
	files.Files
	mutex sync.Mutex
	// found is by real path.
	found map[string]*yamltext.Source
}

func watchComments(from files.Files) *commentWatch {
	return &commentWatch{Files: from, found: map[string]*yamltext.Source{}}
}

func (w *commentWatch) Read(path string) ([]byte, error) {
	data, err := w.Files.Read(path)
	isYAML := slices.Contains([]string{".yaml", ".yml", ".tpl"}, strings.ToLower(filepath.Ext(path)))
	if isYAML || slices.Contains(manifest.KustomizationNames, filepath.Base(path)) {
		w.note(path, data)
	}
	return data, err
}

func (w *commentWatch) ReadNamed(path string) ([]byte, error) {
	data, err := w.Files.ReadNamed(path)
	w.note(path, data)
	return data, err
}

func (w *commentWatch) note(path string, data []byte) {
	source, err := yamltext.NewSource(path, data)
	if err != nil || !ignore.MayBeIn(source.Text) {
		return
	}
	if path != files.Stdin {
		path = w.RealPath(path)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.found[path] = source
}

// sources gives those of the files that are the user's own, each under the name that findings have.
func (w *commentWatch) sources(listed *load.Input) (sources []*yamltext.Source) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, real := range slices.Sorted(maps.Keys(w.found)) {
		source := w.found[real]
		source.Name, source.Order = listed.PathOf(real), listed.Order(real)
		if !listed.Cache.Holds(w.Files, real) && !listed.Excludes(source.Name) {
			sources = append(sources, source)
		}
	}
	return sources
}
