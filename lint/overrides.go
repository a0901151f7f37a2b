package lint

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/stage"
)

// Override sets severities for the findings in some files.
type Override struct {
	// Paths are patterns as in .gitignore. They are relative to Folder, or to the working folder if that is empty.
	Paths  []string `json:"paths"`
	Folder string   `json:"-"`
	// Rules has the form of Config.Rules, and takes precedence over it.
	Rules map[string]Severity `json:"rules"`
}

func compileOverrides(overrides []Override, disk files.Files) (compiled []stage.Override, err error) {
	for i, override := range overrides {
		next, invalid := override.compile(disk)
		if invalid != nil {
			err = errors.Join(err, fmt.Errorf("overrides[%d]: %w", i, invalid))
		}
		compiled = append(compiled, next)
	}
	return compiled, err
}

func (o Override) compile(disk files.Files) (stage.Override, error) {
	if len(o.Paths) == 0 {
		return stage.Override{}, errors.New("paths is empty, so it would hold for no file")
	}
	patterns := &gitignore.Matcher{}
	for _, pattern := range o.Paths {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(pattern), "./"); ok {
			pattern = "/" + rest
		}
		patterns.AddPatterns([]byte(pattern), "")
	}
	if errs := patterns.Errors(); len(errs) > 0 {
		return stage.Override{}, errs[0]
	}
	covers := func(file string) bool {
		// Only the folder is resolved, so a file that is itself a link is matched by the name in the report.
		folder, err := filepath.Rel(disk.RealPath(filepath.Clean(o.Folder)), disk.RealPath(filepath.Dir(file)))
		return err == nil && patterns.MatchPath(filepath.ToSlash(filepath.Join(folder, filepath.Base(file))), false)
	}
	chosen := map[string]Severity{}
	return stage.Override{Covers: covers, Severities: chosen}, setSeverities(chosen, o.Rules)
}
