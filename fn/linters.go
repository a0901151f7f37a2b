package fn

import (
	"fmt"

	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint"
)

// runLinter is the linter of a run, with the configuration that the settings of single units are laid over.
type runLinter struct {
	*lint.Linter
	config *Config
}

func newLinter(config *Config) (*runLinter, error) {
	linter, err := lint.New(withoutContext(config.Lint))
	return &runLinter{linter, config}, err
}

// withoutContext leaves out the paths that the load stage reads.
func withoutContext(settings lint.Config) lint.Config {
	settings.Existing, settings.Previous = nil, nil
	return settings
}

// with gives the linter whose settings are the run's, then those of some listed configurations, and then the flags.
func (l *runLinter) with(in *load.Input, configs ...*listedConfig) (*listedLinter, error) {
	settings := l.config.Lint
	for _, c := range configs {
		settings = settings.With(c.config.Lint)
	}
	if l.config.Flags != nil {
		l.config.Flags(&settings)
	}
	return linterFor(in, settings, configs)
}

// listedLinter judges by the settings of some listed configurations, beside the objects that those name.
type listedLinter struct {
	*lint.Linter
	existing, previous []*unit.Unit
}

// linterFor gives the same value for the same settings and paths, so that units can be grouped by it.
func linterFor(in *load.Input, settings lint.Config, configs []*listedConfig) (*listedLinter, error) {
	type settingsText string
	l, key := &listedLinter{}, fmt.Sprintf("%#v", settings)
	var schemas []string
	for _, c := range configs {
		own := c.config.Lint
		key += fmt.Sprintf("%q %q %q", own.Schemas, own.Existing, own.Previous)
		schemas = append(schemas, own.Schemas...)
		l.existing = append(l.existing, c.existing...)
		l.previous = append(l.previous, c.previous...)
	}
	return load.Once(in, settingsText(key), func() (_ *listedLinter, err error) {
		if l.Linter, err = lint.New(withoutContext(settings)); err != nil {
			return nil, err
		}
		return l, l.LoadSchemas(in.Files, schemas)
	})
}

// policyWith is the run's policy as some functions change it. It is nil if they do not.
func (in *input) policyWith(linter *runLinter, functions ...unit.Function) *stage.Policy {
	configs := in.withLintSettings(functions)
	if len(configs) == 0 {
		return nil
	}
	own, err := linter.with(in.listed, configs...)
	if err != nil {
		return nil // judging by it has ended the run
	}
	return new(own.Stage().Policy())
}
