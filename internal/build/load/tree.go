package load

import "github.com/slipway-krm/slipway/internal/base/files"

// Unomit lets Tree find a file that Omit has kept out of the listing.
func (in *Input) Unomit(path string) { delete(in.omitted, in.Files.RealPath(path)) }

// Tree lists the files of every sort that git would have in and below a folder, less those that the user excludes.
// Their paths start at the folder and have slashes. They are sorted as a walk meets them.
func (in *Input) Tree(folder string) ([]string, error) {
	type treeAt string
	return Once(in, treeAt(in.Files.RealPath(folder)), func() (paths []string, err error) {
		if !files.IsFolder(in.Files, folder) {
			return nil, nil
		}
		w := newWalk(&Input{Context: in.Context, Files: in.Files, starts: in.starts[:1:1], excluded: in.excluded, omitted: in.omitted}, folder)
		w.takeAll = func(path string) { paths = append(paths, path) }
		err = w.folder("", false)
		return paths, err
	})
}
