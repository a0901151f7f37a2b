package lint

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// This file is a shortcut through the stages, for programs that embed the linter and have text to check.
// The command uses package fn instead, which loads the existing and previous objects itself.

// loadContext reads what Config.Existing and Config.Previous name.
func (l *Linter) loadContext(config Config) (err error) {
	disk := snapshot.Of(files.Disk(os.Stdin))
	options := load.Options{Cache: cache.In(config.Cache), Readable: config.Readable}
	if _, l.previous, err = worklist.Read(context.Background(), disk, config.Previous, options); err != nil {
		return fmt.Errorf("previous: %w", err)
	}
	if l.existing, err = worklist.ReadComplete(context.Background(), disk, config.Existing, options); err != nil {
		return fmt.Errorf("existing: %w", err)
	}
	return nil
}

// Lint judges YAML or JSON text. The findings have name as their file.
func (l *Linter) Lint(name string, text []byte) (*Report, error) {
	if len(text) > files.MaxInput {
		return nil, files.ErrTooLarge
	}
	source, err := yamltext.NewSource(cmp.Or(name, files.Stdin), bytes.Clone(text)) // the memo keeps it
	if err != nil {
		return nil, err
	}
	units := []*unit.Unit{{
		Placement: unit.Placement{Name: source.Name},
		Built:     unit.Built{Sources: []*yamltext.Source{source}},
	}}
	job := stage.Job{Clusters: unit.Clusters(units), Existing: l.existing, Previous: l.previous}
	defer l.engine.Sweep(aging.Start())
	judgement, err := l.engine.Judge(context.Background(), job)
	if err != nil {
		return nil, err
	}
	settled, err := settle.Settle(context.Background(), settle.Input{
		Units:     units,
		Commented: units[0].Sources,
		Judgement: judgement,
		Policy:    l.engine.Policy(),
	})
	return &Report{Findings: settled.Findings, Summary: settled.Summary, Failed: settled.Failed}, err
}
