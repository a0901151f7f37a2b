//go:build unix

package rewrite

import (
	"io/fs"
	"os"
	"syscall"
)

func isLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// keepOwner matters when root, as in a container, rewrites a user's files.
func keepOwner(file *os.File, of fs.FileInfo) {
	stat := of.Sys().(*syscall.Stat_t)
	// Only root may give a file away, but any member of its group may keep that.
	_ = file.Chown(int(stat.Uid), -1)
	_ = file.Chown(-1, int(stat.Gid))
}
