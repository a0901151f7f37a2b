package files

import (
	"io"
	"os"
)

// Head gives at most the first size bytes of a regular file. On the disk it
// reads no more than that, so a look at many files costs nothing of the limit.
func Head(from Files, path string, size int) ([]byte, error) {
	if within, isConfined := from.(*confined); isConfined && within.refusal(path) == nil {
		from = within.Files
	}
	if _, onDisk := from.(*disk); !onDisk || !IsFile(from, path) {
		data, err := from.Read(path)
		return data[:min(size, len(data))], err
	}
	file, err := os.Open(from.RealPath(path))
	if err != nil {
		return nil, cannotRead(path, err)
	}
	defer func() { _ = file.Close() }()
	head, err := io.ReadAll(io.LimitReader(file, int64(size)))
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return head, nil
}
