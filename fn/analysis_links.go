package fn

import "github.com/slipway-krm/slipway/internal/base/files"

// canOpen is false for a path that is only made up, such as one within an archive or at another git ref.
func (in *input) canOpen(file string) bool {
	return files.IsFile(in.listed.Files, file) && !in.listed.Mounts.Holds(file)
}
