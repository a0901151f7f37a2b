package unit

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// FunctionConfig is a Slipway configuration that a kustomization lists.
type FunctionConfig struct {
	// Text is what kustomize would hand to the function.
	Text string
	// Folder is the kustomization's folder. Paths in the configuration are relative to it.
	Folder string
}

// Function is a FunctionConfig as one build uses it.
type Function struct {
	Config FunctionConfig
	// Location is where the configuration starts.
	Location finding.Location
	// Scope has the objects that the function's lint settings apply to. It is nil if they apply to the whole unit.
	Scope map[finding.Resource]bool
}

// Call is one run of a function, in the middle of a build.
type Call struct {
	Function
	// Input has the objects that the function was given, and the findings of rendering them.
	Input Built
	// Output has the objects that the function returned.
	Output Built
	// OriginalConfig is the configuration as written if the top kustomization lists it under transformers, or else nil.
	OriginalConfig *manifest.Object
	// IsLast means that only kustomize's own last steps follow, so the build's objects can serve as the output.
	IsLast bool
}

func (f Function) relocate(move func(finding.Location) finding.Location) Function {
	f.Location = move(f.Location)
	return f
}

func (c Call) relocate(move func(finding.Location) finding.Location) Call {
	c.Function = c.Function.relocate(move)
	c.Input = c.Input.Relocate(move)
	c.Output = c.Output.Relocate(move)
	return c
}

// AsOf returns the unit with the objects that it had at an earlier point of its build.
func (u *Unit) AsOf(built Built) *Unit {
	built.Secret = u.Secret
	return &Unit{Built: built, Placement: u.Placement}
}
