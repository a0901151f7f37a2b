package gitrepo

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"

	gitbinary "github.com/go-git/go-git/v5/utils/binary"
)

// Index has the sorted paths of the files that a checkout tracks. They start at its top folder, and have slashes.
type Index []string

// The layout of the index. An entry starts with fields of a fixed size, of which the flags are the last two bytes.
const (
	indexHeaderSize = 12
	entryFieldsSize = 62
	hasMoreFlags    = 0x40
	// compactVersion leaves out padding, and the start that a path shares with the one before it.
	compactVersion = 4
)

// IndexOf reads the index of the checkout in a top folder, as far as it is sound.
// It takes only the paths, since go-git's decoder would cost more than a small run.
func IndexOf(checkout string) (paths Index) {
	text := textOf(filepath.Join(gitFolderOf(checkout), "index"))
	if len(text) < indexHeaderSize || !strings.HasPrefix(text, "DIRC") {
		return nil
	}
	version, count := binary.BigEndian.Uint32([]byte(text[4:8])), binary.BigEndian.Uint32([]byte(text[8:12]))
	path, rest := "", text[indexHeaderSize:]
	for range count {
		var isSound bool
		if path, rest, isSound = cutEntry(rest, path, version); !isSound {
			break
		}
		paths = append(paths, path)
	}
	return paths
}

func cutEntry(text, previous string, version uint32) (path, rest string, isSound bool) {
	start := entryFieldsSize
	if len(text) < start+2 {
		return "", "", false
	}
	if text[start-2]&hasMoreFlags != 0 {
		start += 2
	}
	if version != compactVersion {
		path, _, isSound = strings.Cut(text[start:], "\x00")
		padded := (start + len(path) + 8) / 8 * 8
		return path, text[min(padded, len(text)):], isSound
	}
	reader := strings.NewReader(text[start:])
	dropped, err := gitbinary.ReadVariableWidthInt(reader)
	if err != nil || dropped < 0 || dropped > int64(len(previous)) {
		return "", "", false
	}
	end, rest, isSound := strings.Cut(text[len(text)-reader.Len():], "\x00")
	return previous[:len(previous)-int(dropped)] + end, rest, isSound
}

// Has reports whether a path is that of a tracked file, or of a folder above one.
func (paths Index) Has(path string) bool {
	_, isFile := slices.BinarySearch(paths, path)
	next, _ := slices.BinarySearch(paths, path+"/")
	return isFile || next < len(paths) && strings.HasPrefix(paths[next], path+"/")
}
