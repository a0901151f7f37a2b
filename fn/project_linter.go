package fn

import (
	"bytes"
	"reflect"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/lint"
)

// projectLinter is a linter, or the failure to make one, with all the inputs that it was made from.
// A project keeps it for as long as those stay the same, since it remembers its verdicts.
type projectLinter struct {
	*runLinter
	err error

	settings lint.Config
	changes  map[string]files.Change
	// watch watches only the files that the linter has read, which are its schemas.
	watch files.Watch
}

func newProjectLinter(folder string, config Config, changes map[string]files.Change) *projectLinter {
	l := &projectLinter{settings: config.Lint, changes: changes}
	config.Lint.Files = files.With(l.watch.Disk(folder), changes)
	l.runLinter, l.err = newLinter(&config)
	return l
}

// serves reports whether the linter is the one that a configuration and some unsaved texts would give.
func (l *projectLinter) serves(config *Config, changes map[string]files.Change) bool {
	return reflect.DeepEqual(l.settings, config.Lint) && l.agrees(l.changes, changes) && l.agrees(changes, l.changes)
}

// agrees reports whether each change in some that concerns the linter is also in others.
func (l *projectLinter) agrees(some, others map[string]files.Change) bool {
	for real, change := range some {
		other, found := others[real]
		differs := !found || !bytes.Equal(change.Data, other.Data)
		if differs && (l.err != nil || l.watch.DependsOn(real)) { // any text may be the schema that was missing
			return false
		}
	}
	return true
}
