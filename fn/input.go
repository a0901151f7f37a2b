package fn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/exploring"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// input is the result of the load and units stages, to which later stages add what they find.
type input struct {
	// listed is the result of the load stage.
	listed *load.Input
	// reader records what was read for the units.
	reader *snapshot.Reader
	// units are the units to judge.
	units []*unit.Unit
	// existing holds what is already in the cluster, and previous the earlier state of the units.
	existing, previous []*unit.Unit
	// unchosen holds the units that the request leaves out. Their builds may be postponed.
	unchosen []*unit.Unit
	// listedBefore holds the files of the previous state, if there is one.
	listedBefore *load.Input
	// findings are the load stage's findings that concern no unit.
	findings []finding.Finding
	// commented holds the files that may have ignore comments.
	commented []*yamltext.Source
	// base is the same paths at the request's revision, if it has one.
	base *input
	// baseline holds the base's findings, if the report leaves them out.
	baseline *settle.Baseline
	// catalog holds the kinds by which the units were judged. It is nil until then.
	catalog *openapi.Catalog
	// explored is zero unless the run explores its charts.
	explored exploring.Result
	purpose  purpose
	progress func(total int) (done func())
	// overlays is set if files are to be edited, and kustomizations build some of them.
	overlays *overlayEdit
}

// purpose is what a command reads its input for.
type purpose int

const (
	// toJudge builds all that can be built. Where a build fails, it takes the build's input objects instead.
	toJudge purpose = iota
	// toChoose finds the same units as toJudge, but postpones the builds that lead to no further units.
	toChoose
	// toPrint builds what the paths' own tools would print, and needs each unit whole or not at all.
	toPrint
	// toEdit builds nothing, so that each object is the text of a file.
	toEdit
)

// read returns the units of the request's paths, with the previous and the existing objects.
func (w *Workspace) read(ctx context.Context, purpose purpose) (*input, error) {
	in, err := w.readUnits(ctx, purpose)
	if err != nil {
		return nil, err
	}
	return in, w.readContext(ctx, in, w.config)
}

// readUnits is the first step of each command. It drops nothing from the memo, so it may run during another command.
func (w *Workspace) readUnits(ctx context.Context, purpose purpose) (*input, error) {
	r := w.request
	if r.StdinName != "" && !r.readsStdin() {
		return nil, errors.New("--stdin-filename names stdin, which is not among the paths; " +
			"add - to them, or give none")
	}
	listed, err := list(ctx, w.input, r.Paths, w.options(purpose))
	if err != nil {
		return nil, err
	}
	// Judging a file too many does no harm, but printing or editing it does.
	if listed.IndexErr != nil && (purpose == toPrint || purpose == toEdit) {
		return nil, listed.IndexErr
	}
	if err := r.Release.check(listed.Input, purpose); err != nil {
		return nil, err
	}
	in, err := listed.build(purpose)
	in.progress = r.Progress
	return in, err
}

func (w *Workspace) options(purpose purpose) load.Options {
	r := w.request
	settings := w.config.Lint
	pulled := cache.In(settings.Cache)
	// These files serve another purpose, so they are no input even if they lie within the paths.
	omit := slices.Concat(
		r.Omit,
		r.Release.Values,
		settings.Existing,
		settings.Previous,
		pulled.EntryFolders(),
		w.config.patchFiles(),
	)
	var focus *load.Focus
	if purpose == toChoose {
		focus = load.FocusOnNames()
	}
	return load.Options{
		Focus:         focus,
		OnDiskOnly:    purpose == toEdit,
		OwnOutput:     purpose == toPrint,
		StdinName:     r.StdinName,
		AbsentIsEmpty: r.Base != "",
		Exclude:       settings.Exclude,
		Omit:          slices.DeleteFunc(omit, func(path string) bool { return path == "" }),
		Readable:      settings.Readable,
		Cache:         pulled,
		Charts:        r.Release.chartOptions(w.config, purpose),
		Repositories:  settings.Repositories,
		Base:          r.Base,
		BaseCheckout:  w.baseCheckout(),
		NewFunction:   newFunction,
		ForEditor:     w.forEditor,
		Memo:          w.memo,
	}
}

// readContext reads the previous and the existing objects, which are consulted but not judged.
func (w *Workspace) readContext(ctx context.Context, in *input, config *Config) (err error) {
	r := w.request
	existing, previous := config.Lint.Existing, config.Lint.Previous
	readers := []bool{r.readsStdin(), slices.Contains(existing, files.Stdin), slices.Contains(previous, files.Stdin)}
	if first := slices.Index(readers, true); first >= 0 && slices.Contains(readers[first+1:], true) {
		return errors.New("stdin can be only one of the input, previous and existing; name a file for the others")
	}
	options := load.Options{
		Cache:       in.listed.Cache,
		Readable:    config.Lint.Readable,
		NewFunction: newFunction,
		Memo:        w.memo,
	}
	if r.Base != "" {
		var uncompared []finding.Finding
		if in.base, uncompared, err = w.readBase(ctx, in); err != nil {
			return fmt.Errorf("base: %w", err)
		}
		in.listedBefore = in.base.listed
		in.previous = in.base.units
		in.findings = append(in.findings, uncompared...)
	} else if len(previous) > 0 {
		// The previous state is the same repository, even if it is a copy without a .git folder.
		options := options
		options.Exclude = config.Lint.Exclude
		options.Charts = in.listed.Charts
		options.Repositories = gitops.CheckoutURLs(in.listed)
		options.CopyOf = in.listed.Files.CheckoutOf(in.listed.Root())
		from := config.filesFor(previous, w.previous)
		if in.listedBefore, in.previous, err = worklist.Read(ctx, from, previous, options); err != nil {
			return fmt.Errorf("previous: %w", err)
		}
		in.findings = append(in.findings, worklist.OffDisk(in.listedBefore)...)
	}
	from := config.filesFor(existing, w.existing)
	if in.existing, err = worklist.ReadComplete(ctx, from, existing, options); err != nil {
		return fmt.Errorf("existing: %w", err)
	}
	return nil
}
