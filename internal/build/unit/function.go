package unit

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// FunctionConfig is a Slipway configuration that a kustomization lists.
type FunctionConfig struct {
	// Text is what kustomize would hand to the function.
	Text string
	// Folder is the kustomization's, where the configuration's paths start.
	Folder string
}

// Function is such a configuration within one build.
type Function struct {
	Config FunctionConfig
	// Location is where the configuration starts.
	Location finding.Location
	// Scope has the objects that its lint settings hold for. It is nil if they hold for the whole unit.
	Scope map[finding.Resource]bool
}

// Call is one run of a function, in the middle of a build.
type Call struct {
	Function
	// Input has the objects that the function was given, and what rendering found. Output has those that it handed back.
	Input, Output Built
	// Own is the configuration as it is written, if the top kustomization lists it under transformers. Otherwise it is nil.
	Own *manifest.Object
	// IsLast says that only kustomize's own last steps follow, so that the build's objects stand for the output.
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

// AsOf is the unit with the objects that it had at some point of its build.
func (u *Unit) AsOf(built Built) *Unit {
	built.Secret = u.Secret
	return &Unit{Built: built, Placement: u.Placement}
}
