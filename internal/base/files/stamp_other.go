//go:build !unix

package files

import "os"

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{
		isFolder: info.IsDir(),
		size:     info.Size(),
		mode:     uint32(info.Mode()),
		changed:  info.ModTime().UnixNano(),
	}
}
