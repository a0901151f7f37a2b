//go:build unix

package rewrite

import (
	"io/fs"
	"os"
	"syscall"
)

func isLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// keepOwner gives a file the owner and group of another. That matters when root, as in a container, rewrites files.
func keepOwner(file *os.File, of fs.FileInfo) {
	stat := of.Sys().(*syscall.Stat_t)
	// Only root may set the owner, but any member of the group may set the group. So each is tried alone.
	_ = file.Chown(int(stat.Uid), -1)
	_ = file.Chown(-1, int(stat.Gid))
}
