package load

import (
	"github.com/slipway-krm/slipway/internal/base/files"
)

// Tree lists the files of any type that git would have in and below a folder, except the ones that the user excludes.
// Their paths are relative to the folder, with slashes, and are in the order of a walk.
func (in *Input) Tree(folder string) ([]string, error) {
	type treeAt string
	return Once(in, treeAt(in.Files.RealPath(folder)), func() (paths []string, err error) {
		if !files.IsFolder(in.Files, folder) {
			return nil, nil
		}
		// A walk changes its input, so it gets one of its own.
		scratch := &Input{
			Context:      in.Context,
			Files:        in.Files,
			patternRoots: in.patternRoots[:1:1],
			excluded:     in.excluded,
			omitted:      in.omitted,
		}
		w := newWalk(scratch, folder)
		w.Cache = in.Cache
		w.onEveryFile = func(path string) { paths = append(paths, path) }
		err = w.listFolder("", false)
		return paths, err
	})
}

// Include lets Tree find a file that Omit has kept out of the listing.
func (in *Input) Include(path string) { delete(in.omitted, in.Files.RealPath(path)) }
