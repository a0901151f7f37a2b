package pull

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/slipway-krm/slipway/internal/build/cache"
)

// partialPrefix starts the name of a folder in which an entry is being made. No finished entry has this prefix.
const partialPrefix = ".partial-"

// abandonedAfter is far longer than any fetch takes, so an older partial folder was left by a killed process.
const abandonedAfter = 24 * time.Hour

// store makes an entry of the cache. It has fill write into an empty folder beside the entry, and then renames
// the folder, so nobody sees half an entry. fill may put temporary files into the folder's parent.
func store(entry string, replace bool, fill func(folder string) error) error {
	scratch, err := scratchIn(filepath.Dir(entry))
	if err != nil {
		return fmt.Errorf("the cache cannot be written: %w", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }() // a later pull removes what is left
	made := filepath.Join(scratch, "entry")
	if err := os.Mkdir(made, 0o777); err != nil {
		return err
	}
	if err := fill(made); err != nil {
		return err
	}
	if err := addChecksum(made); err != nil {
		return err
	}
	if replace {
		if err := os.Rename(entry, filepath.Join(scratch, "replaced")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	err = os.Rename(made, entry)
	if info, statErr := os.Stat(entry); statErr == nil && info.IsDir() {
		return nil // if the rename failed, another pull got there first
	}
	return err
}

func addChecksum(folder string) error {
	// The pulled files may include a link with this name, which must not be written through.
	path := filepath.Join(folder, cache.ChecksumName)
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	sum, err := cache.Checksum(folder)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(sum), 0o666)
}

func scratchIn(folder string) (string, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	removeAbandoned(folder)
	return os.MkdirTemp(folder, partialPrefix)
}

// removeAbandoned removes old partial folders. It ignores errors, since a leftover only takes up room.
func removeAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
		}
	}
}
