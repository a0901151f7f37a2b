package fn

import (
	"context"
	"errors"
	"fmt"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/gitrepo"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/settle"
)

// readBase builds the request's paths as they were at its git revision. The findings say what could not be compared.
func (w *Workspace) readBase(ctx context.Context, in *input) (*input, []finding.Finding, error) {
	r := w.request
	options := in.listed.Options
	if r.readsStdin() {
		return nil, nil, errors.New("stdin has no earlier revision; name files or folders of a git repository")
	}
	revision, err := files.AtRevision(r.Base, files.RevisionedPath(w.input, r.Paths), options.Cache.EntryFolders()...)
	if errors.Is(err, gitrepo.ErrNotFetched) {
		return nil, nil, r.notFetched("the folders")
	}
	if err != nil {
		return nil, nil, err
	}
	for _, data := range in.reader.Contents() {
		revision.Offer(data)
	}
	revision = revision.ComparedWith(w.input, r.countsAsUnchanged(w.input, revision))
	// Either side may lack a path, but one that both lack is a typo.
	for _, path := range r.Paths {
		if _, err := w.input.Stat(path); err != nil && !files.Exists(revision, path) {
			return nil, nil, err
		}
	}
	base, err := listAndBuild(ctx, w.input.Over(revision), r.Paths, options, in.purpose)
	if missing := revision.Gaps(files.PathNotFetched); len(missing) > 0 {
		return nil, nil, r.notFetched(in.listed.DisplayPaths(missing))
	}
	if err != nil {
		return nil, nil, err
	}
	return base, r.uncompared(revision, base), nil
}

// baseCheckout returns the top folder of the checkout in which the request's revision is looked up, or "".
func (w *Workspace) baseCheckout() string {
	if w.request.Base == "" || w.request.readsStdin() {
		return ""
	}
	return w.input.CheckoutOf(w.input.RealPath(files.RevisionedPath(w.input, w.request.Paths)))
}

// judgeBase sets the input's baseline. The base is judged twice, as new and as an update of itself, since each has
// findings that the other lacks. The server ignores some faults while an object is unchanged, and only an update
// gets the caveats about its earlier state.
func (in *input) judgeBase(ctx context.Context, linter *runLinter) error {
	if in.base == nil {
		return errors.New("--only-new needs --base REVISION, whose findings it leaves out")
	}
	reviews, err := in.base.review(ctx)
	if err != nil {
		return fmt.Errorf("base: %w", err)
	}
	var inputs []settle.Input
	for _, previous := range [][]*unit.Unit{nil, in.base.units} {
		base := *in.base
		base.previous = previous
		base.existing = in.existing
		base.progress = nil
		job := base.job(unit.Clusters(base.units))
		job.MoreRuns = true
		judgement, err := base.judge(ctx, linter, job)
		if err != nil {
			return fmt.Errorf("base: %w", err)
		}
		judgement.Outcomes = append(judgement.Outcomes, reviews...)
		inputs = append(inputs, base.toSettle(linter, judgement, worklist.Unchecked(base.listed, base.units)))
	}
	in.baseline = settle.NewBaseline(ctx, inputs...)
	return nil
}
