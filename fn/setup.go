package fn

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// ConfigName is the configuration file that a run finds in its working folder.
const ConfigName = ".slipway.yaml"

// Setup says how a run comes by its configuration. The zero value takes ConfigName, if that is there.
type Setup struct {
	// File is one that the user named in its place.
	File string
	// Found has what else the user gave.
	Found Found
	// Flags lays the command line over the file's settings, and may look for the paths that it names. It may be nil.
	Flags func(*Config, files.Files) error
}

// Read gives the configuration of a run on some paths.
func (s Setup) Read(paths []string) (*Config, error) { return s.read(files.Disk(nil), paths) }

func (s Setup) read(from files.Files, paths []string) (*Config, error) {
	config, err := s.readFile(from, paths)
	if err != nil {
		return nil, inFile(s.file(), err)
	}
	if s.Flags != nil {
		err = s.Flags(config, from)
	}
	config.anchorCache(from)
	return config, err
}

func (s Setup) file() string { return cmp.Or(s.File, ConfigName) }

func (s Setup) readFile(from files.Files, paths []string) (*Config, error) {
	if s.File != "" {
		return readConfig(from, s.File, filepath.Dir(s.File))
	}
	if _, err := from.Stat(ConfigName); errors.Is(err, fs.ErrNotExist) {
		return &Config{}, nil
	}
	return s.Found.read(from, paths)
}
