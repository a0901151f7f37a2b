//go:build unix

package files

import "golang.org/x/sys/unix"

// stampOf uses the inode's change time, which cp -p and rsync cannot set back.
func stampOf(path string) stamp {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return stamp{}
	}
	return stamp{
		isFolder: stat.Mode&unix.S_IFMT == unix.S_IFDIR,
		size:     stat.Size,
		inode:    stat.Ino,
		mode:     uint32(stat.Mode), //nolint:unconvert // it is narrower on macOS
		changed:  stat.Ctim.Nano(),
	}
}
