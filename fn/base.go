package fn

import (
	"context"
	"errors"
	"fmt"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// readBase builds the request's paths as they were at its git revision. The findings say what that lacks.
func (w *Workspace) readBase(ctx context.Context, in *input) (*input, []finding.Finding, error) {
	r, options := w.request, in.listed.Options
	if r.readsStdin() {
		return nil, nil, errors.New("stdin has no earlier revision; name files or folders of a git repository")
	}
	revision, err := files.AtRevision(r.Base, files.RevisionedPath(w.input, r.Paths), options.Cache.Shelves()...)
	if err != nil {
		return nil, nil, err
	}
	for _, data := range in.reader.Contents() {
		revision.Offer(data)
	}
	// Either side may lack a path, but one that both lack is a typo.
	for _, path := range r.Paths {
		if _, err := w.input.Stat(path); err != nil && !files.Exists(revision, path) {
			return nil, nil, err
		}
	}
	base, err := listAndBuild(ctx, w.input.Over(revision), r.Paths, options, in.purpose)
	if err != nil {
		return nil, nil, err
	}
	return base, r.uncompared(revision, base.listed), nil
}

// baseCheckout is the top of the checkout in which the request's revision is looked up, or "".
func (w *Workspace) baseCheckout() string {
	if w.request.Base == "" || w.request.readsStdin() {
		return ""
	}
	return w.input.CheckoutOf(w.input.RealPath(files.RevisionedPath(w.input, w.request.Paths)))
}

// uncompared reports the files whose past the revision does not have.
func (r Request) uncompared(revision *files.Revision, listed *load.Input) (findings []finding.Finding) {
	for _, path := range r.Paths {
		if !revision.Covers(path) {
			f := finding.New(finding.Unchecked, "%s is not in the checkout that has %s, so it counts as unchanged", path, r.Base)
			findings = append(findings, f.WithHelp("to check what has changed there, give it a run of its own"))
		}
	}
	for _, folder := range revision.MissingSubmodules() {
		const message = "git does not have the submodule %s as it was at %s, so all that it brings counts as new"
		f := finding.New(finding.Unchecked, message, listed.Typed(folder), r.Base)
		findings = append(findings, f.WithHelp("fetch the submodule's history, as with git submodule foreach git fetch --unshallow"))
	}
	return findings
}

// judgeBase makes the baseline. The base is judged as new, and as an update of itself:
// the server says nothing of some faults while an object is unchanged, and only an update is doubted for its earlier state.
func (in *input) judgeBase(ctx context.Context, linter *runLinter) error {
	if in.base == nil {
		return errors.New("--only-new needs --base REVISION, whose findings it leaves out")
	}
	var ways []settle.Input
	for _, previous := range [][]*unit.Unit{nil, in.base.units} {
		base := *in.base
		base.previous, base.existing, base.progress = previous, in.existing, nil
		job := base.job(unit.Clusters(base.units))
		job.MoreRuns = true
		judgement, err := base.judge(ctx, linter, job)
		if err != nil {
			return fmt.Errorf("base: %w", err)
		}
		ways = append(ways, base.toSettle(linter, judgement, worklist.Unchecked(base.listed, base.units)))
	}
	in.baseline = settle.NewBaseline(ctx, ways...)
	return nil
}
