// Package worklist runs the builders over an input until nothing is left to build.
package worklist

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/argocd"
	"github.com/slipway-krm/slipway/internal/build/aside"
	"github.com/slipway-krm/slipway/internal/build/flux"
	"github.com/slipway-krm/slipway/internal/build/fluxoperator"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/syncs"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// builder takes its own files out of the input, and gives a task for each unit in them.
type builder func(*load.Input) ([]unit.Task, error)

// builders are asked for their files in this order, so plain files are whatever the others leave.
var builders = []builder{
	kustomize.Claim,
	helm.Claim,
	plain.Claim,
}

// followers build what the objects of other units name.
var followers = slices.Concat(flux.Followers, fluxoperator.Followers, argocd.Followers)

// Build makes the units of an input. Their order depends on the input alone.
func Build(input *load.Input) ([]*unit.Unit, error) {
	if !input.OwnOutput && !input.Unfollowed {
		aside.Mark(input)
	}
	tasks, err := claim(input, builders...)
	if err != nil {
		return nil, err
	}
	if input.IsEdited {
		for i, task := range tasks {
			tasks[i].Build = unit.Guarded(task.Name, func() finding.Location { return finding.Location{} }, task.Build)
		}
	}
	if input.OwnOutput {
		for i, task := range tasks {
			tasks[i].Build = func() (unit.Built, error) {
				built, err := task.Build()
				return built.ForOutput(), err
			}
		}
	}
	if input.OwnOutput || input.Unfollowed {
		return Run(input, tasks)
	}
	units, err := gitops.Follow(input, followers, tasks)
	if err != nil {
		return nil, err
	}
	units = setAsideUnlisted(input, units)
	isSynced := func(kind, namespace, name string) bool {
		_, exists := syncs.Find(input, kind, namespace, name)
		return exists
	}
	isSetUp := func(kind, name string) bool { return syncs.IsSetUp(input, kind, name) }
	for _, u := range units {
		u.Findings, u.IsSynced = u.Concluded(u.Findings), isSynced
		u.IsSetUp = isSetUp
	}
	return inOrderOf(input, units), nil
}

// AsWritten builds nothing, so that each object is the text of a file. It leaves out patches and other settings.
func AsWritten(input *load.Input) ([]*unit.Unit, error) {
	kustomize.ClaimSettings(input)
	tasks, err := claim(input, plain.Claim)
	if err != nil {
		return nil, err
	}
	return Run(input, tasks)
}

func claim(input *load.Input, builders ...builder) (tasks []unit.Task, _ error) {
	for _, claimOwn := range builders {
		own, err := claimOwn(input)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, own...)
	}
	return tasks, nil
}

// Run makes a unit of each task.
func Run(input *load.Input, tasks []unit.Task) ([]*unit.Unit, error) {
	units, err := parallel.Try(input.Context, tasks, unit.Task.Run)
	if err != nil {
		return nil, err
	}
	return inOrderOf(input, units), nil
}

// Finish builds those of some units that a focus has postponed.
func Finish(input *load.Input, units []*unit.Unit) ([]*unit.Unit, error) {
	finished, err := parallel.Try(input.Context, units, (*unit.Unit).Finished)
	if err != nil {
		return nil, err
	}
	for i, u := range units {
		if finished[i] != u { // what is known of its place has grown since it was postponed
			finished[i] = &unit.Unit{Built: finished[i].Built, Placement: u.Placement}
			finished[i].Findings = u.Concluded(finished[i].Findings)
		}
	}
	return finished, nil
}

func inOrderOf(input *load.Input, units []*unit.Unit) []*unit.Unit {
	for _, u := range units {
		u.Order = input.Order
	}
	return units
}

// Unchecked says what the input may deploy besides the units that were built of it.
func Unchecked(input *load.Input, units []*unit.Unit) []finding.Finding {
	findings := slices.Concat(plain.Unchecked(input, units), gitops.Unfollowed(input, followers, units), OffDisk(input))
	if input.IndexErr != nil {
		f := finding.New(finding.Unchecked, "%s", input.IndexErr)
		findings = append(findings, f.WithHelp("so all ignored files were read too; leave out those that are not deployed with --exclude"))
	}
	return findings
}

// OffDisk has a finding if a walk has passed over files outside a sparse checkout.
func OffDisk(input *load.Input) []finding.Finding {
	if len(input.OffDisk) == 0 {
		return nil
	}
	rule, message := finding.Unchecked, "git has not fetched what is outside the sparse checkout, so %s could not be read"
	switch {
	case input.OnDiskOnly:
		rule, message = finding.UnmatchedSetting, "what is outside the sparse checkout stays as it is: %s"
	case input.OwnOutput:
		rule = finding.LeftOut
	}
	return []finding.Finding{finding.New(rule, message, input.Some(input.OffDisk)).WithHelp(files.OutsideSparseCheckout.Help)}
}

// PathsOf is gitops.PathsOf for all the followers.
func PathsOf(input *load.Input, deployer gitops.Object, others []*unit.Unit) []unit.FileField {
	return gitops.PathsOf(input, followers, deployer, others)
}
