package fn

import (
	"io/fs"
	"slices"
	"sync/atomic"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// IsRead reports whether any build reads a file: one of the request's, or one of the checkout that holds the file.
// It builds all of those to find out.
func IsRead(config *Config, request Request, path string) bool {
	disk := files.Disk(nil)
	watch := &fileWatch{Files: disk, real: disk.RealPath(path)}
	for _, given := range slices.Concat(config.Lint.Schemas, config.patchFiles()) {
		if files.Holds(disk.RealPath(given), watch.real) {
			return true
		}
	}
	// A stream could not be read again by the run itself.
	isStream := func(path string) bool { return !files.IsFolder(disk, path) && files.IsStream(disk, path) }
	request.Paths = slices.DeleteFunc(slices.Concat(request.Paths, config.Lint.Existing, config.Lint.Previous), isStream)
	request.Release.Values = slices.DeleteFunc(slices.Clone(request.Release.Values), isStream)
	request.Omit = append(slices.Clip(request.Omit), path)

	// A walk would read the file only to pass it over. A build that lists its folder must still find it.
	offerToBuilds := func(listed *load.Input) error {
		listed.Unomit(path)
		return nil
	}
	options := request.options(config, load.ToJudge)
	// A build that fails has read what it could, and the run itself reports the error.
	if len(request.Paths) > 0 && files.Outside(options.Confine(disk, request.Paths), path) == nil {
		_, _ = request.build(watch, options, offerToBuilds)
	}
	if top := disk.CheckoutOf(watch.real); top != "" && !watch.wanted.Load() {
		whole := Request{Paths: []string{top}, Omit: request.Omit}
		_, _ = whole.build(watch, whole.options(config, load.ToJudge), offerToBuilds)
	}
	return watch.wanted.Load()
}

// fileWatch notes whether one file is wanted. Looking for it counts, since a build may fail before it reads.
type fileWatch struct {
	files.Files
	real   string
	wanted atomic.Bool
}

func (w *fileWatch) note(path string) {
	if w.RealPath(path) == w.real {
		w.wanted.Store(true)
	}
}

func (w *fileWatch) Read(path string) ([]byte, error) {
	w.note(path)
	return w.Files.Read(path)
}

func (w *fileWatch) Stat(path string) (fs.FileInfo, error) {
	w.note(path)
	return w.Files.Stat(path)
}
