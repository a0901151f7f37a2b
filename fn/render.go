package fn

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway-krm/slipway/internal/base/aging"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/render"
)

// Render builds what the request's paths deploy, renders it, and lints the result.
func (w *Workspace) Render(ctx context.Context) (*Rendered, error) {
	defer w.memo.Sweep(aging.Start())
	in, err := w.read(ctx, toPrint)
	if err != nil {
		return nil, err
	}
	return in.render(ctx, w.request.Release.forCharts(w.config, in.listed))
}

// RenderFiles is Render for the files as they were written, so that the result can be written back to them.
func (w *Workspace) RenderFiles(ctx context.Context) (*Rendered, error) {
	defer w.memo.Sweep(aging.Start())
	in, err := w.read(ctx, toEdit)
	if err != nil {
		return nil, err
	}
	if in.overlays, err = newOverlayEdit(in, w.request.Paths, w.config); err != nil {
		return nil, err
	}
	return in.render(ctx, w.config)
}

// render runs the render, lint and settle stages. It treats all units as one cluster, since they share one output.
func (in *input) render(ctx context.Context, config *Config) (*Rendered, error) {
	in.findings = append(in.findings, worklist.OffDisk(in.listed)...)
	settings := *config
	// A bad name is left for the renderer, which refuses it under its own setting.
	if len(validation.IsDNS1123Label(config.Render.Namespace)) == 0 {
		settings.Lint.DefaultNamespace = config.Render.Namespace
	}
	linter, err := newLinter(&settings)
	if err != nil {
		return nil, err
	}
	catalog := linter.Catalog()
	catalog.AddCRDs(unit.CRDs(slices.Concat(in.previous, in.existing))...)
	renderer, err := render.New(config.Render, catalog)
	if err != nil {
		return nil, err
	}
	unrendered := unit.NewCluster(in.units...).Documents
	rendering, err := renderer.Start(ctx, unrendered)
	if err != nil {
		return nil, err
	}
	if in.overlays != nil {
		return in.overlays.finish(ctx, config, linter, renderer.Start, unrendered, rendering)
	}
	cluster := &unit.Cluster{Units: in.units, Documents: rendering.Documents}
	judgement, err := in.judge(ctx, linter, in.job([]*unit.Cluster{cluster}))
	if err != nil {
		return nil, err
	}
	pieces, findings := rendering.Finish()
	validator := isValidator(config, unrendered)
	settled, err := in.settle(ctx, linter, judgement, config.located(findings, validator))
	if err != nil {
		return nil, err
	}
	if err := missingFrom(in.units); err != nil && !settled.Failed {
		return nil, err
	}
	return &Rendered{
		Report:    reportOf(settled),
		from:      in.listed.Files,
		sources:   in.sources(),
		pieces:    pieces,
		validator: validator,
	}, nil
}

// missingFrom returns an error if the output lacks a whole unit, even if the rule that says why is turned off.
func missingFrom(units []*unit.Unit) error {
	for _, u := range units {
		if u.Missing == unit.TheBuild {
			cause := u.Gaps()[0]
			return fmt.Errorf("%s: %s", cause.Location().File, cause.Message())
		}
	}
	return nil
}
