package fn

import (
	"errors"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
)

// BuildCheckout takes no heed of what the user has said of the given paths: an excluded overlay is still deployed.
func (t *trials) BuildCheckout(edited []string, whole bool, changed []rewrite.File) ([]*unit.Unit, error) {
	tops := t.checkoutsOf(edited)
	if len(tops) == 0 || t.hasBuiltAllOf(tops) {
		return nil, nil
	}
	if t.maySpare {
		t.maySpare, t.hasSpared = false, t.isLargeFleet(tops)
	}
	if t.hasSpared {
		return nil, nil
	}
	options := t.first.listed.Options
	options.Exclude, options.StdinName = nil, ""
	options.Charts.Values, options.Charts.Set, options.Charts.ReleaseName = nil, nil, ""
	if !whole {
		options.Focus = load.FocusOn(edited)
	}
	built, err := t.build(tops, options, changed)
	if excluded := t.first.listed.Exclude; errors.Is(err, files.ErrTooLarge) && len(excluded) > 0 {
		options.Exclude = excluded // that is how users keep a checkout within the limit
		built, err = t.build(tops, options, changed)
	}
	if err != nil {
		return nil, err
	}
	return built.units, nil
}

// maxDeployingFiles is about what can be followed in a second.
const maxDeployingFiles = 50

// isLargeFleet counts the files of Flux and Argo CD that the first run has not followed. Only following all of them
// can tell which units read a file, and that takes far longer than linting one folder.
func (t *trials) isLargeFleet(tops []string) bool {
	options := t.first.listed.Options
	options.Exclude = nil
	all, err := list(t.ctx, t.input, tops, options)
	return err != nil || all.CountDeployingFiles()-t.first.listed.CountDeployingFiles() > maxDeployingFiles
}

// checkoutsOf lists the top folders of the checkouts that some files lie in, and of those that have them as submodules.
func (t *trials) checkoutsOf(edited []string) (tops []string) {
	edited = slices.DeleteFunc(slices.Clone(edited), func(file string) bool { return file == files.Stdin })
	for _, path := range slices.Concat(t.request.Paths, edited) {
		top := t.input.CheckoutOf(t.input.RealPath(path))
		if top != "" && slices.ContainsFunc(edited, func(file string) bool { return files.Holds(top, file) }) {
			tops = append(tops, t.first.listed.DisplayPath(top))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(tops)))
}

// hasBuiltAllOf reports whether the given paths' own units are all that some checkouts have.
func (t *trials) hasBuiltAllOf(tops []string) bool {
	isLeftOut := func(top string) bool {
		holdsTop := func(path string) bool { return files.Holds(t.input.RealPath(path), t.input.RealPath(top)) }
		return !slices.ContainsFunc(t.request.Paths, holdsTop)
	}
	listed := t.first.listed
	return len(listed.Exclude) == 0 && !listed.Charts.HasValues() && !slices.ContainsFunc(tops, isLeftOut)
}
