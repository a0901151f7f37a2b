package unit

import (
	"runtime"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Task is a unit that is yet to be built. Tasks run in parallel.
type Task struct {
	Placement
	// Build returns a user's fault as a finding. An error, such as input over the limit, ends the whole run.
	Build func() (Built, error)
	// Finish is like Build, but ignores the input's focus. It is set if Build may be postponed.
	Finish func() (Built, error)
	// Draft returns the files that the build would start from. It is set if a controller
	// may turn out to build the unit in its own way, so that Build is never needed.
	Draft func() []*yamltext.Source
	// Environments returns a task for each values-NAME.yaml beside a chart that may write Flux or Argo CD objects.
	// It may be nil.
	Environments func() []Task
}

// Run builds the unit.
func (t Task) Run() (*Unit, error) {
	built, err := t.Build()
	u := &Unit{Placement: t.Placement, Built: built}
	if built.IsPostponed() {
		u = u.WithFinisher(Task{Placement: t.Placement, Build: t.Finish}.Run)
	}
	return u, err
}

// RecoverPanics wraps a build so that a panic becomes a finding at a location, and the other units are still judged.
func RecoverPanics(name string, location func() finding.Location, build func() (Built, error)) func() (Built, error) {
	return func() (built Built, err error) {
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			f := finding.New(finding.Unchecked, "Slipway crashes on building %s, so that was not checked", name)
			if fault, isSafe := cause.(runtime.Error); isSafe { // any other cause may quote a Secret
				f = f.WithMessage(f.Message() + ": " + fault.Error())
			}
			f = f.WithHelp("this is a fault of Slipway's; slipway lint shows more")
			built, err = Failed(f.In(location())), nil
		}()
		return build()
	}
}
