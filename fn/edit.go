package fn

import (
	"context"
	"errors"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/promote"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

// overlayEdit is an in-place rendering of files that kustomizations build. It is judged not by those files,
// but by what the kustomizations would build from them once they are edited.
type overlayEdit struct {
	in       *input
	paths    []string
	overlays []*kustomize.Overlay
	// isResource holds the real paths of the files that the overlays build.
	isResource map[string]bool
	// isEditable holds the real paths of the files within the given paths.
	isEditable map[string]bool
}

func changesImages(config render.Config) bool { return len(config.Images)+len(config.Registries) > 0 }

// newOverlayEdit returns nil if there is no kustomization, or no reason to build one.
// It adds findings to the input about what the edit cannot reach.
func newOverlayEdit(in *input, paths []string, config *Config) (_ *overlayEdit, err error) {
	e := &overlayEdit{in: in, paths: paths, isResource: map[string]bool{}, isEditable: map[string]bool{}}
	for _, f := range in.listed.Listed {
		e.isEditable[f.Real] = true
	}
	if e.overlays, err = e.read(in.listed.Files); err != nil {
		return nil, err
	}
	in.findings = append(in.findings, in.unreached(config.Render, e.overlays, e.isEditable)...)
	if len(e.overlays) == 0 || config.Lint.Disabled && !changesImages(config.Render) {
		return nil, nil
	}
	for _, overlay := range e.overlays {
		for path := range overlay.Resources {
			e.isResource[path] = true
		}
	}
	return e, nil
}

func (e *overlayEdit) read(from files.Files) ([]*kustomize.Overlay, error) {
	listed, err := load.List(e.in.listed.Context, from, e.paths, e.in.listed.Options)
	if err != nil {
		return nil, err
	}
	return kustomize.Overlays(listed), nil
}

func (e *overlayEdit) buildAll(overlays []*kustomize.Overlay) ([]*unit.Unit, error) {
	var tasks []unit.Task
	for _, overlay := range overlays {
		tasks = append(tasks, overlay.Task)
	}
	return worklist.Run(e.in.listed, tasks)
}

// finish renders the files, edits the images entries, and judges the builds that would result.
// The batch original holds the documents before rendering.
func (e *overlayEdit) finish(
	ctx context.Context,
	config *Config,
	linter *runLinter,
	renderer stage.Renderer,
	original *manifest.Batch,
	rendering stage.Rendering,
) (*Rendered, error) {
	before, err := e.presentBuilds(config.Render)
	if err != nil {
		return nil, err
	}
	promotion := e.plan(config.Render, rendering.Images, before)
	rendering.Images.Exempt(promotion.IsExempt)
	pieces, findings := rendering.Finish()
	result, err := e.preview(pieces, promotion)
	if err == nil && promotion.Correct(result.built) {
		result, err = e.preview(pieces, promotion)
	}
	if err != nil {
		return nil, err
	}
	unreached, err := e.unreachedInBuilds(config.Render, renderer, before, result.built)
	if err != nil {
		return nil, err
	}
	unreached = append(unreached, e.lostTargets(config.Render.Namespace, original, rendering.Documents)...)
	// The files that no overlay builds are judged as they are rendered, in a cluster of their own.
	unbuilt := &unit.Cluster{Units: e.in.units, Documents: rendering.Documents.Map(e.withoutResources)}
	clusters := append(unit.Clusters(result.built), unbuilt)
	judged := *e.in
	judged.units = slices.Concat(e.in.units, result.built)
	judgement, err := judged.judge(ctx, linter, e.in.job(clusters))
	if err != nil {
		return nil, err
	}
	// The builds have these findings too, and also find such images in bases and patches.
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return f.Rule() == finding.ImageStays && e.isBuilt(f.Location().File)
	})
	findings = slices.Concat(config.located(findings, false), result.findings, promotion.Check(result.built), unreached)

	settled, err := judged.settle(ctx, linter, judgement, findings)
	if err != nil {
		return nil, err
	}
	report := reportOf(settled)
	result.moveToPresentLines(e.in.listed.Files, report.Findings)
	return &Rendered{Report: report, from: e.in.listed.Files, sources: result.sources, pieces: result.pieces}, nil
}

// presentBuilds builds the overlays as they are, if the settings need that.
func (e *overlayEdit) presentBuilds(config render.Config) ([]*unit.Unit, error) {
	if !changesImages(config) && !changesMoreThanImages(config) {
		return nil, nil
	}
	return e.buildAll(e.overlays)
}

// plan returns an empty promotion if no setting changes images.
func (e *overlayEdit) plan(config render.Config, images stage.Images, built []*unit.Unit) *promote.Promotion {
	if !changesImages(config) {
		return promote.Plan(promote.Input{Files: e.in.listed.Files})
	}
	in := promote.Input{
		Files:    e.in.listed.Files,
		Overlays: e.overlays,
		Built:    built,
		Images:   images,
		ImagesOf: e.imagesOf,
		Named:    map[string]bool{},
		Editable: map[string]bool{},
	}
	for _, path := range e.paths {
		in.Named[in.Files.RealPath(path)] = true
	}
	for _, source := range e.in.sources() {
		in.Editable[in.Files.RealPath(source.Name)] = true
	}
	for _, rule := range config.Images {
		if rule.Name != "" && rule.Container == "" && rule.Target == nil {
			in.Names = append(in.Names, rule.Name)
		}
	}
	return promote.Plan(in)
}

// imagesOf starts a call's rendering again, to get at its image rules. It cannot fail, since the build has run it.
func (e *overlayEdit) imagesOf(call unit.Call) stage.Images {
	c, _ := readFunctionConfig(e.in.listed, call.Config)
	rendering, _ := c.renderer.Start(context.Background(), manifest.NewBatch(call.Input.Sources...))
	return rendering.Images
}

// editedFiles are the files with all edits, and what the overlays build from them.
type editedFiles struct {
	sources  []*yamltext.Source
	pieces   []yamltext.Piece
	findings []finding.Finding
	changed  []rewrite.File
	built    []*unit.Unit
}

// preview builds the overlays from the edited files, without writing the files.
func (e *overlayEdit) preview(rendered []yamltext.Piece, promotion *promote.Promotion) (*editedFiles, error) {
	sources, pieces, findings := promotion.Edits()
	result := &editedFiles{
		sources:  append(e.in.sources(), sources...),
		pieces:   slices.Concat(rendered, pieces),
		findings: findings,
	}
	result.changed = rewrite.Changed(result.sources, result.pieces)
	changes, err := rewrite.Changes(result.changed, e.in.listed.Files.RealPath)
	if err != nil {
		return nil, err
	}
	overlays, err := e.read(e.in.listed.With(changes).Files)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(overlays, e.overlays, func(a, b *kustomize.Overlay) bool { return a.Folder == b.Folder }) {
		return nil, errors.New("the edit would change which kustomizations include each other, so nothing was changed")
	}
	result.built, err = e.buildAll(overlays)
	return result, err
}

// moveToPresentLines moves findings to their lines in the unedited files, since the edits may never be written.
func (r *editedFiles) moveToPresentLines(from files.Files, findings []lint.Finding) {
	isBuilt := map[string]bool{}
	changed := map[string]rewrite.File{}
	for _, u := range r.built {
		isBuilt[u.Name] = true
	}
	for _, file := range r.changed {
		changed[from.RealPath(file.Name())] = file
	}
	for i, f := range findings {
		if file, isChanged := changed[from.RealPath(f.File)]; isChanged && isBuilt[f.Unit] && f.Line > 0 {
			findings[i].Line = file.PresentLine(f.Line)
			findings[i].Display.Line = findings[i].Line
		}
	}
}

func (e *overlayEdit) isBuilt(path string) bool {
	return e.isResource[e.in.listed.Files.RealPath(path)]
}

// withoutResources empties the documents that are judged as part of a build.
func (e *overlayEdit) withoutResources(_ int, document *manifest.Parsed) *manifest.Parsed {
	if e.isBuilt(document.Document.Source.Name) {
		return &manifest.Parsed{Tree: document.Tree}
	}
	return document
}
