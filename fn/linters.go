package fn

import (
	"fmt"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint"
)

// runLinter is the linter of a run, with its configuration, on top of which a unit's own settings are applied.
type runLinter struct {
	*lint.Linter
	config *Config
}

func newLinter(config *Config) (*runLinter, error) {
	linter, err := lint.New(withoutContext(config.Lint))
	return &runLinter{linter, config}, err
}

// withoutContext clears the paths of the previous and the existing objects, since the load stage reads those.
func withoutContext(settings lint.Config) lint.Config {
	settings.Existing = nil
	settings.Previous = nil
	return settings
}

// with returns a linter that applies the run's settings, then those of some functions, and then the flags.
func (l *runLinter) with(in *load.Input, configs ...*functionConfig) (*functionLinter, error) {
	settings := l.config.Lint
	for _, c := range configs {
		settings = settings.With(c.config.Lint)
	}
	if l.config.Flags != nil {
		l.config.Flags(&settings)
	}
	return linterFor(in, settings, configs)
}

// functionLinter judges by the settings of some functions, with the previous and existing objects that those name.
type functionLinter struct {
	*lint.Linter
	existing, previous []*unit.Unit
}

// linterFor returns the same pointer for the same settings and paths, so that units can be grouped by their linter.
func linterFor(in *load.Input, settings lint.Config, configs []*functionConfig) (*functionLinter, error) {
	type settingsText string
	l := &functionLinter{}
	key := fmt.Sprintf("%#v", settings)
	var schemas []string
	for _, c := range configs {
		own := c.config.Lint
		key += fmt.Sprintf("%q %q %q", own.Schemas, own.Existing, own.Previous)
		schemas = append(schemas, own.Schemas...)
		l.existing = append(l.existing, c.existing...)
		l.previous = append(l.previous, c.previous...)
	}
	return load.Once(in, settingsText(key), func() (_ *functionLinter, err error) {
		if l.Linter, err = lint.New(withoutContext(settings)); err != nil {
			return nil, err
		}
		return l, l.LoadSchemas(in.Files, schemas)
	})
}

// policyWith returns the run's policy as some functions change it, or nil if they have no lint settings.
func (in *input) policyWith(linter *runLinter, functions ...unit.Function) *stage.Policy {
	configs := in.withLintSettings(functions)
	if len(configs) == 0 {
		return nil
	}
	own, err := linter.with(in.listed, configs...)
	if err != nil {
		return nil // the lint stage has already failed on this error
	}
	return new(own.Stage().Policy())
}
