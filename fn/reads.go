package fn

import (
	"context"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// IsRead reports whether any build reads or looks for a file. It considers the builds of the request, and those of
// the whole checkout that contains the file, and runs all of them to find out.
func (w *Workspace) IsRead(ctx context.Context, path string) bool {
	// A new snapshot keeps the rest of the checkout from counting towards the input's limit on size.
	disk := snapshot.Of(files.WorkTrees(nil, files.AsOnDisk))
	real := disk.RealPath(path)
	settings := w.config.Lint
	for _, given := range slices.Concat(settings.Schemas, w.config.patchFiles()) {
		if files.Contains(disk.RealPath(given), real) {
			return true
		}
	}
	isReadFor := func(request Request) bool {
		request.Omit = append(slices.Clip(w.request.Omit), path)
		other := Workspace{config: w.config, request: request, memo: w.memo}
		listed, err := list(ctx, disk, request.Paths, other.options(toJudge))
		if err == nil {
			// A walk would read the file only to skip it, so it was omitted.
			// But a build that lists its folder must still find it.
			listed.Include(path)
			// A build that fails has read what it could, and the run itself reports the error.
			_, _ = listed.build(toJudge)
		}
		return listed.reader.HasAskedFor(real)
	}
	// Streams are left out, since the run itself could not read them a second time.
	isStream := func(path string) bool { return !files.IsFolder(disk, path) && files.IsStream(disk, path) }
	own := w.request
	own.Paths = slices.DeleteFunc(slices.Concat(own.Paths, settings.Existing, settings.Previous), isStream)
	own.Release.Values = slices.DeleteFunc(slices.Clone(own.Release.Values), isStream)
	if len(own.Paths) > 0 && files.Outside(w.options(toJudge).Confine(disk, own.Paths), path) == nil && isReadFor(own) {
		return true
	}
	top := disk.CheckoutOf(real)
	return top != "" && isReadFor(Request{Paths: []string{top}})
}
