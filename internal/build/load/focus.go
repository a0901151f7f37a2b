package load

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// Focus is for a run that only asks what is built from some files. Builders leave a kustomization
// or a chart empty if it reads none of them, and has no object that may lead to a unit that does.
type Focus struct {
	realPaths []string
	// matters remembers the answers of IsInFocus, since many units share a file.
	matters lazy.Map[string, bool]
}

// FocusOn takes real paths.
func FocusOn(realPaths []string) *Focus { return &Focus{realPaths: realPaths} }

// deployingGroups are those of the objects that name more to build.
var deployingGroups = [][]byte{[]byte("fluxcd.io"), []byte("argoproj.io")}

// IsInFocus reports whether a unit that reads a file must be built. The input must have a focus.
func (in *Input) IsInFocus(path string) bool {
	return in.Focus.matters.Get(in.Files.RealPath(path), func(real string) bool {
		data, _ := in.Files.Read(path) // what cannot be read leads nowhere
		mentions := func(group []byte) bool { return bytes.Contains(data, group) }
		return slices.Contains(in.Focus.realPaths, real) || slices.ContainsFunc(deployingGroups, mentions)
	})
}

// Unfocused is the same input, for a build that must be made whatever it reads.
func (in *Input) Unfocused() *Input {
	if in.Focus == nil {
		return in
	}
	other := *in
	other.Focus = nil
	return &other
}
