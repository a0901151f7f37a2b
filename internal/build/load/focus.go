package load

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
)

// Focus limits the builds of a run that needs only some of the units.
type Focus struct {
	postpones bool
	realPaths []string
	// inFocus caches the answers of IsInFocus, since many units share a file.
	inFocus lazy.Map[string, bool]
}

// FocusOn is for a run that only asks what is built from the files at the given real paths. Builders leave
// a kustomization or a chart empty if it reads none of them, and has no deployer that may lead to a unit that does.
func FocusOn(realPaths []string) *Focus { return &Focus{realPaths: realPaths} }

// FocusOnNames is for a run that finds all the units, and then chooses among them by name.
// Builders postpone each kustomization and chart, which is finished only if something turns out to need it.
func FocusOnNames() *Focus { return &Focus{postpones: true} }

// Postpones reports whether builders are to postpone their builds. See FocusOnNames.
func (in *Input) Postpones() bool { return in.Focus != nil && in.Focus.postpones }

var applicationKind = lazy.Regexp(`kind["']?: *["']?(Application|ApplicationSet)\b`)

// MayDeploy reports whether a text may contain an object of Flux or Flux Operator, or an Argo CD Application.
func MayDeploy(text []byte) bool {
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	return has("toolkit.fluxcd.io/v") ||
		has("fluxcd.controlplane.io/v") ||
		has("argoproj.io/v") && applicationKind().Match(text)
}

// IsInFocus reports whether a unit that reads a file must be built. The input must have a focus.
func (in *Input) IsInFocus(path string) bool {
	return in.Focus.inFocus.Get(in.Files.RealPath(path), func(real string) bool {
		data, _ := in.Files.Read(path) // what cannot be read leads nowhere
		return slices.Contains(in.Focus.realPaths, real) || MayDeploy(data)
	})
}

// CountDeployingFiles counts the listed files that may contain a deployer.
func (in *Input) CountDeployingFiles() (count int) {
	deploys := func(f File) bool {
		data, _ := in.Files.Read(f.Path) // its builder reports a file that cannot be read
		return MayDeploy(data)
	}
	for _, isDeploying := range parallel.Map(in.Listed, deploys) {
		if isDeploying {
			count++
		}
	}
	return count
}

// Unfocused returns the input without its focus, for a build that must be made whatever it reads.
func (in *Input) Unfocused() *Input {
	if in.Focus == nil {
		return in
	}
	other := *in
	other.Focus = nil
	return &other
}
