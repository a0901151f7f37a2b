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
func (w *workspace) BuildCheckout(edited []string, whole bool, changed []rewrite.File) ([]*unit.Unit, error) {
	tops := w.checkoutsOf(edited)
	if len(tops) == 0 || w.hasBuiltAllOf(tops) {
		return nil, nil
	}
	options := w.first.listed.Options
	options.Exclude, options.StdinName = nil, ""
	options.Charts.Values, options.Charts.Set, options.Charts.ReleaseName = nil, nil, ""
	if !whole {
		options.Focus = load.FocusOn(edited)
	}
	from, err := w.filesWith(changed)
	if err != nil {
		return nil, err
	}
	built, err := Request{Paths: tops}.readUnitsFrom(from, options)
	if excluded := w.first.listed.Exclude; errors.Is(err, files.ErrTooLarge) && len(excluded) > 0 {
		options.Exclude = excluded // that is how users keep a checkout within the limit
		built, err = Request{Paths: tops}.readUnitsFrom(from, options)
	}
	if err != nil {
		return nil, err
	}
	return built.units, nil
}

// sparingWorkspace leaves the rest of a large fleet unbuilt. Only following all of its Flux and Argo CD
// objects can tell which of them read a file, and that takes far longer than linting one folder.
type sparingWorkspace struct {
	*workspace
	hasCounted, hasSpared bool
}

// mostDeployingFiles is about what can be followed in a second.
const mostDeployingFiles = 50

func (w *sparingWorkspace) BuildCheckout(edited []string, whole bool, changed []rewrite.File) ([]*unit.Unit, error) {
	if tops := w.checkoutsOf(edited); !w.hasCounted && len(tops) > 0 {
		w.hasCounted, w.hasSpared = true, !w.hasBuiltAllOf(tops) && w.isLargeFleet(tops)
	}
	if w.hasSpared {
		return nil, nil
	}
	return w.workspace.BuildCheckout(edited, whole, changed)
}

// isLargeFleet counts only the files that the first run has not followed already.
func (w *workspace) isLargeFleet(tops []string) bool {
	options := w.first.listed.Options
	options.Exclude = nil
	all, err := load.List(options.Confine(w.files, tops), tops, options)
	return err != nil || all.CountDeployingFiles()-w.first.listed.CountDeployingFiles() > mostDeployingFiles
}

// checkoutsOf lists the top folders of the checkouts that some files lie in, and of those that have them as submodules.
func (w *workspace) checkoutsOf(edited []string) (tops []string) {
	edited = slices.DeleteFunc(slices.Clone(edited), func(file string) bool { return file == files.Stdin })
	for _, path := range slices.Concat(w.request.Paths, edited) {
		top := w.files.CheckoutOf(w.files.RealPath(path))
		if top != "" && slices.ContainsFunc(edited, func(file string) bool { return files.Holds(top, file) }) {
			tops = append(tops, w.first.listed.Typed(top))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(tops)))
}

// hasBuiltAllOf reports whether the given paths' own units are all that some checkouts have.
func (w *workspace) hasBuiltAllOf(tops []string) bool {
	isLeftOut := func(top string) bool {
		holdsTop := func(path string) bool { return files.Holds(w.files.RealPath(path), w.files.RealPath(top)) }
		return !slices.ContainsFunc(w.request.Paths, holdsTop)
	}
	listed := w.first.listed
	return len(listed.Exclude) == 0 && !listed.Charts.HasValues() && !slices.ContainsFunc(tops, isLeftOut)
}
