// Package worklist runs the builders over an input until nothing is left to build.
package worklist

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/argocd"
	"github.com/slipway-krm/slipway/internal/build/bootstrap"
	"github.com/slipway-krm/slipway/internal/build/flux"
	"github.com/slipway-krm/slipway/internal/build/fluxoperator"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/nonmanifest"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// builder takes its own files out of the input, and returns a task for each unit in them.
type builder func(*load.Input) ([]unit.Task, error)

// builders are asked for their files in this order, so plain files are whatever the others leave.
var builders = []builder{
	kustomize.Claim,
	helm.Claim,
	plain.Claim,
}

// controllers build what the objects of other units name.
var controllers = slices.Concat(flux.Controllers, fluxoperator.Controllers, argocd.Controllers)

// Build makes the units of an input. Their order depends on the input alone.
func Build(input *load.Input) ([]*unit.Unit, error) {
	if !input.OwnOutput && !input.NoFollow {
		nonmanifest.Mark(input)
	}
	tasks, err := claim(input, builders...)
	if err != nil {
		return nil, err
	}
	for i, task := range tasks {
		tasks[i].Build = wrapBuild(input, task)
	}
	if input.OwnOutput || input.NoFollow {
		return Run(input, tasks)
	}
	units, err := gitops.Follow(input, controllers, tasks)
	if err != nil {
		return nil, err
	}
	units = separateUnlisted(input, units)
	isSynced := func(kind, namespace, name string) bool {
		_, exists := bootstrap.Find(input, kind, namespace, name)
		return exists
	}
	isBootstrapped := func(kind, name string) bool { return bootstrap.IsBootstrapped(input, kind, name) }
	for _, u := range units {
		u.Findings = u.FinalFindings(u.Findings)
		u.IsSynced = isSynced
		u.IsBootstrapped = isBootstrapped
	}
	return inOrderOf(input, units), nil
}

// wrapBuild returns a task's build, adapted for an editor or for printing if the input asks for that.
func wrapBuild(input *load.Input, task unit.Task) func() (unit.Built, error) {
	build := task.Build
	if input.ForEditor {
		build = unit.RecoverPanics(task.Name, func() finding.Location { return finding.Location{} }, build)
	}
	if !input.OwnOutput {
		return build
	}
	return func() (unit.Built, error) {
		built, err := build()
		return built.ForOutput(), err
	}
}

// AsWritten makes one unit of the input's files without building anything, so that each object is the text of a file.
// It leaves out kustomizations, patches and other settings.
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

// Finish builds the postponed units in full, and returns all the units in their order.
func Finish(input *load.Input, units []*unit.Unit) ([]*unit.Unit, error) {
	finished, err := parallel.Try(input.Context, units, (*unit.Unit).Finished)
	if err != nil {
		return nil, err
	}
	for i, u := range units {
		if finished[i] != u { // keep the placement, of which more is known than when the unit was postponed
			finished[i] = &unit.Unit{Built: finished[i].Built, Placement: u.Placement}
			finished[i].Findings = u.FinalFindings(finished[i].Findings)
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

// Unchecked returns findings for whatever the input may deploy besides the units that were built from it.
func Unchecked(input *load.Input, units []*unit.Unit) []finding.Finding {
	findings := slices.Concat(
		plain.Unchecked(input, units),
		gitops.Unfollowed(input, controllers, units),
		OffDisk(input),
	)
	if input.IndexErr != nil {
		const help = "so all ignored files were read too; leave out those that are not deployed with --exclude"
		findings = append(findings, finding.New(finding.Unchecked, "%s", input.IndexErr).WithHelp(help))
	}
	return findings
}

// OffDisk returns a finding if a walk has skipped files outside a sparse checkout.
func OffDisk(input *load.Input) []finding.Finding {
	if len(input.OffDisk) == 0 {
		return nil
	}
	rule := finding.Unchecked
	message := "git has not fetched what is outside the sparse checkout, so %s could not be read"
	switch {
	case input.OnDiskOnly:
		rule = finding.UnmatchedSetting
		message = "what is outside the sparse checkout stays as it is: %s"
	case input.OwnOutput:
		rule = finding.LeftOut
	}
	f := finding.New(rule, message, input.DisplayPaths(input.OffDisk))
	return []finding.Finding{f.WithHelp(files.OutsideSparseCheckout.Help)}
}

// PathsOf lists the fields of a deployer that name files, whichever controller handles its kind.
func PathsOf(input *load.Input, deployer gitops.Object, others []*unit.Unit) []unit.FileField {
	return gitops.FileFieldsOf(input, controllers, deployer, others)
}
