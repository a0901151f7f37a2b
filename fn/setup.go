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

// Setup says how a run gets its configuration. The zero value reads ConfigName, if that file exists.
type Setup struct {
	// File is a configuration file that the user named instead of ConfigName.
	File string
	// Discovery limits ConfigName, if no File is named.
	Discovery Discovery
	// Flags applies the command line on top of the file's settings. It gets the files so that it can check that
	// the paths in flags exist. It may be nil.
	Flags func(*Config, files.Files) error
}

// Read returns the configuration for a run on some paths.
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
	return s.Discovery.read(from, paths)
}
