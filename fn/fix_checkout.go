package fn

import (
	"errors"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
)

// BuildCheckout implements fix.Workspace. It ignores the user's excludes and chart values, which are meant for the
// given paths: an excluded overlay is still deployed.
func (fw *fixWorkspace) BuildCheckout(edited []string, whole bool, changed []rewrite.File) ([]*unit.Unit, error) {
	tops := fw.checkoutsOf(edited)
	if len(tops) == 0 || fw.hasBuiltAllOf(tops) {
		return nil, nil
	}
	if fw.maySkipFleet {
		fw.maySkipFleet = false
		fw.skipsFleet = fw.isLargeFleet(tops)
	}
	if fw.skipsFleet {
		return nil, nil
	}
	options := fw.first.listed.Options
	options.Exclude = nil
	options.StdinName = ""
	options.Charts.Values = nil
	options.Charts.Set = nil
	options.Charts.ReleaseName = ""
	if !whole {
		options.Focus = load.FocusOn(edited)
	}
	built, err := fw.build(tops, options, changed)
	if excluded := fw.first.listed.Exclude; errors.Is(err, files.ErrTooLarge) && len(excluded) > 0 {
		options.Exclude = excluded // that is how users keep a checkout within the limit
		built, err = fw.build(tops, options, changed)
	}
	if err != nil {
		return nil, err
	}
	return built.units, nil
}

// maxDeployingFiles is about as many files of Flux and Argo CD objects as can be followed in a second.
const maxDeployingFiles = 50

// isLargeFleet reports whether the checkouts have many Flux and Argo CD files that the first run has not followed.
// Only following all of them can tell which units read a file, and that takes far longer than linting one folder.
func (fw *fixWorkspace) isLargeFleet(tops []string) bool {
	options := fw.first.listed.Options
	options.Exclude = nil
	all, err := list(fw.ctx, fw.input, tops, options)
	return err != nil || all.CountDeployingFiles()-fw.first.listed.CountDeployingFiles() > maxDeployingFiles
}

// checkoutsOf lists the top folders of the checkouts that contain the edited files, directly or in a submodule.
func (fw *fixWorkspace) checkoutsOf(edited []string) (tops []string) {
	edited = slices.DeleteFunc(slices.Clone(edited), func(file string) bool { return file == files.Stdin })
	for _, path := range slices.Concat(fw.request.Paths, edited) {
		top := fw.input.CheckoutOf(fw.input.RealPath(path))
		if top != "" && slices.ContainsFunc(edited, func(file string) bool { return files.Contains(top, file) }) {
			tops = append(tops, fw.first.listed.DisplayPath(top))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(tops)))
}

// hasBuiltAllOf reports whether the first run has already built every unit of the checkouts.
func (fw *fixWorkspace) hasBuiltAllOf(tops []string) bool {
	isLeftOut := func(top string) bool {
		holdsTop := func(path string) bool { return files.Contains(fw.input.RealPath(path), fw.input.RealPath(top)) }
		return !slices.ContainsFunc(fw.request.Paths, holdsTop)
	}
	listed := fw.first.listed
	return len(listed.Exclude) == 0 && !listed.Charts.HasValues() && !slices.ContainsFunc(tops, isLeftOut)
}
