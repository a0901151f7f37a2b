package unit

import "github.com/slipway-krm/slipway/internal/kube/finding"

// FunctionConfig is a Slipway configuration that a kustomization lists.
type FunctionConfig struct {
	// Text is what kustomize would hand to the function.
	Text string
	// Folder is the kustomization's, where the configuration's paths start.
	Folder string
}

// Call is one run of such a configuration, in the middle of a build.
type Call struct {
	Config FunctionConfig
	// Place is where the configuration starts.
	Place finding.Place
	// Input has the objects that the function was given, and what rendering found. Output has those that it handed back.
	Input, Output Built
	// IsValidator says that the output is the input.
	IsValidator bool
	// IsLast says that only kustomize's own last steps follow, so that the output is as good as the build's.
	IsLast bool
}

func (c Call) relocate(move func(finding.Place) finding.Place) Call {
	c.Place = move(c.Place)
	c.Input = c.Input.Relocate(move)
	c.Output = c.Output.Relocate(move)
	return c
}

// Midway is the unit as it stood at some point of its build.
func (u *Unit) Midway(built Built) *Unit {
	built.Secret = u.Secret
	built.Placeholders = u.Placeholders
	return &Unit{Built: built, Placement: u.Placement}
}
