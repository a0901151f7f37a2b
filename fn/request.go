package fn

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Request says what a run reads.
type Request struct {
	// Paths are files and folders. "-", and no path at all, stand for Stdin.
	Paths []string
	Stdin io.Reader
	// StdinName is what findings call Stdin, in place of "-". No file of that name is read.
	StdinName string
	// Omit has files in those folders that serve another purpose, such as a report.
	Omit []string
	// Base is a git revision, at which the same paths are the previous state.
	Base string
	// OnlyNew leaves out the findings that the paths had at Base too. Only Lint and Fix heed it.
	OnlyNew bool
	// Release is for the charts among the paths, and those of the previous state.
	Release Release
	// Progress is told how many documents there are, and returns what to call after each. It may be nil.
	Progress func(total int) (done func())
}

// input is what the load and units stages return.
type input struct {
	listed                    *load.Input
	units, existing, previous []*unit.Unit
	// listedBefore has the files of the previous state, if there is one.
	listedBefore *load.Input
	// findings are those of loading that concern no unit.
	findings []finding.Finding
	// commented has the files with ignore comments.
	commented []*yamltext.Source
	// base is the paths at the request's revision, if it has one. baseline has their findings, if those are left out.
	base     *input
	baseline *settle.Baseline
	progress func(total int) (done func())
	// overlays is set if files are to be edited, and kustomizations build some of them.
	overlays *overlayEdit
}

func (r Request) read(config *Config, purpose load.Purpose) (*input, error) {
	in, err := r.readUnits(r.options(config, purpose))
	if err != nil {
		return nil, err
	}
	return in, r.readContext(in, config)
}

func (r Request) options(config *Config, purpose load.Purpose) load.Options {
	omit := slices.Concat(r.Omit, r.Release.Values, config.Lint.Existing, config.Lint.Previous, cache.In(config.Lint.Cache).Shelves(), config.patchFiles())
	omit = slices.DeleteFunc(omit, func(path string) bool { return path == "" })
	return load.Options{
		Purpose:       purpose,
		StdinName:     r.StdinName,
		AbsentIsEmpty: r.Base != "",
		Exclude:       config.Lint.Exclude,
		Omit:          omit,
		Readable:      config.Lint.Readable,
		Cache:         cache.In(config.Lint.Cache),
		Charts:        r.Release.settings(config, purpose),
		Repositories:  config.Lint.Repositories,
	}
}

func (r Request) readUnits(options load.Options) (*input, error) {
	return r.readUnitsFrom(files.Disk(r.Stdin), options)
}

func (r Request) readUnitsFrom(from files.Files, options load.Options) (*input, error) {
	if r.StdinName != "" && !r.readsStdin() {
		return nil, errors.New("--stdin-filename names stdin, which is not among the paths; add - to them, or give none")
	}
	return r.build(from, options, r.Release.check)
}

// build runs the load and units stages. check may refuse what is listed.
func (r Request) build(from files.Files, options load.Options, check func(*load.Input) error) (in *input, err error) {
	in = &input{progress: r.Progress}
	options.Charts.DefinedIn = options.Confine(from, options.Charts.Definitions)
	from = options.Confine(from, r.Paths)
	watch := watchComments(from)
	if in.listed, err = load.List(watch, r.Paths, options); err != nil {
		return nil, err
	}
	if err := check(in.listed); err != nil {
		return nil, err
	}
	if options.Charts.Piped == nil { // a base revision is given what the checkout has read
		if in.listed.Charts.Piped, err = r.Release.readPiped(from); err != nil {
			return nil, err
		}
	}
	in.units, err = worklist.Build(in.listed)
	in.commented = watch.sources(in.listed)
	return in, err
}

func (r Request) readsStdin() bool { return len(r.Paths) == 0 || slices.Contains(r.Paths, files.Stdin) }

// readContext reads the objects that are consulted and not judged. Each set has the limit on input to itself.
func (r Request) readContext(in *input, config *Config) (err error) {
	existing, previous := config.Lint.Existing, config.Lint.Previous
	readers := []bool{r.readsStdin(), slices.Contains(existing, files.Stdin), slices.Contains(previous, files.Stdin)}
	if first := slices.Index(readers, true); first >= 0 && slices.Contains(readers[first+1:], true) {
		return errors.New("stdin can be only one of the input, previous and existing; name a file for the others")
	}
	options := load.Options{Cache: in.listed.Cache, Readable: config.Lint.Readable}
	if r.Base != "" {
		var uncompared []finding.Finding
		if in.base, uncompared, err = r.readBase(in.listed.Options); err != nil {
			return fmt.Errorf("base: %w", err)
		}
		in.listedBefore, in.previous = in.base.listed, in.base.units
		in.findings = append(in.findings, uncompared...)
	} else if len(previous) > 0 {
		// The previous state is this repository too, also if it is a copy without git's records.
		options := options
		options.Exclude = config.Lint.Exclude
		options.Charts = in.listed.Charts
		options.Repositories = gitops.NamesOf(in.listed)
		from := config.filesFor(previous, files.Disk(r.Stdin))
		if in.listedBefore, in.previous, err = worklist.Read(from, previous, options); err != nil {
			return fmt.Errorf("previous: %w", err)
		}
	}
	from := config.filesFor(existing, files.Disk(r.Stdin))
	if in.existing, err = worklist.ReadWhole(from, existing, options); err != nil {
		return fmt.Errorf("existing: %w", err)
	}
	return nil
}
