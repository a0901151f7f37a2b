package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/kindset"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// run is one rendering of one input.
type run struct {
	*Renderer
	catalog  *openapi.Catalog
	input    *manifest.Batch
	patchers []*patcher
	byName   patchIndex
	drop     *kindset.Set
	move     *move
	images   *imageEditor
	results  []result
}

// result is what is kept of a rendered document after its tree has been released.
type result struct {
	done     bool
	parts    []part
	findings []finding.Finding
	// checksum is the document's SOPS checksum, or "" if it is not encrypted.
	checksum string
}

// Start begins the render stage for package fn. Each document is rendered when it is first parsed.
// Other programs use Filter.
func (r *Renderer) Start(ctx context.Context, input *manifest.Batch) (none stage.Rendering, err error) {
	run := &run{
		Renderer: r,
		input:    input,
		catalog:  r.catalog.Clone(),
		results:  make([]result, len(input.Documents)),
	}
	run.catalog.AddCRDs(input.CRDs()...)
	if run.drop, err = kindset.New(run.catalog, r.config.Drop...); err != nil {
		return none, fmt.Errorf("drop: %w", err)
	}
	if run.patchers, err = newPatchers(r.patches, &r.config, run.catalog); err != nil {
		return none, err
	}
	run.byName = newPatchIndex(run.patchers)
	if run.images, err = newImageEditor(&r.config, run.catalog); err != nil {
		return none, err
	}
	if r.config.Namespace != "" {
		run.move = newMove(&r.config, run.catalog, run.survey(ctx, input))
	}
	rendered := input.Map(run.render)
	return stage.Rendering{
		Documents: rendered,
		Images:    run.images,
		Finish:    func() ([]yamltext.Piece, []finding.Finding) { return run.finish(ctx, rendered) },
	}, ctx.Err()
}

// smallInput is the size in bytes below which the survey keeps the parsed trees, so that they are not parsed twice.
const smallInput = 1 << 20

// survey lists all objects as they are after patching. A move needs this first, since a reference may come
// before its target.
func (r *run) survey(ctx context.Context, input *manifest.Batch) []inputObject {
	size := 0
	for _, document := range input.Documents {
		size += len(document.Body())
	}
	objects := make([][]inputObject, len(input.Documents))
	parallel.Each(len(objects), func(i int) {
		switch {
		case ctx.Err() != nil:
		case size < smallInput:
			objects[i] = r.inputObjectsOf(input.Keep(i))
		default:
			objects[i] = r.inputObjectsOf(input.Parse(i))
		}
	})
	return slices.Concat(objects...)
}

func (r *run) inputObjectsOf(tree *manifest.Parsed) (objects []inputObject) {
	if len(r.patchers) > 0 {
		tree = tree.Edit()
		r.patch(tree)
	}
	for _, object := range tree.Objects {
		if !object.IsLocal() {
			objects = append(objects, inputObjectOf(object, r.drop.Has(object.GroupVersionKind)))
		}
	}
	return objects
}

// render renders the input's document i, records its result, and returns the edited tree.
func (r *run) render(i int, input *manifest.Parsed) *manifest.Parsed {
	tree := input.Edit()
	seals := sealsOf(input, tree)
	findings := r.patch(tree)
	tree.Remove(func(o *manifest.Object) bool { return r.drop.Has(o.GroupVersionKind) && !o.IsLocal() })
	output := tree
	if slices.ContainsFunc(tree.Objects, isInKustomize) {
		output = r.forKustomize(tree)
	}
	findings = append(findings, slices.Concat(parallel.Map(tree.Objects, r.edit)...)...)
	parts, err := r.write(output, input)
	findings = append(findings, brokenSeals(seals, tree)...)
	if err != nil {
		at := finding.LocationOf(input.FirstSpan())
		findings = append(findings, finding.New(finding.RenderFailed, "%v", err).In(at))
	}
	r.results[i] = result{done: true, parts: parts, findings: findings, checksum: checksumOf(input.Root)}
	return tree
}

// edit applies the steps that follow patches and drop to one object.
func (r *run) edit(object *manifest.Object) (findings []finding.Finding) {
	if object.IsLocal() {
		return nil
	}
	kind := r.catalog.Lookup(object.GroupVersionKind)
	templates := pods.Find(object, kind)
	// Images go first, so that their targets match the namespace before the move, as the targets of patches do.
	findings = r.images.apply(object, templates)
	if r.move != nil {
		findings = append(findings, r.move.apply(object, templates)...)
	}
	if r.config.Clean {
		clean(object, kind)
	}
	return findings
}

// finish renders the documents that nobody has asked for yet, and returns the output and all findings.
func (r *run) finish(ctx context.Context, rendered *manifest.Batch) ([]yamltext.Piece, []finding.Finding) {
	parallel.Each(len(r.results), func(i int) {
		if !r.results[i].done && ctx.Err() == nil {
			rendered.Parse(i)
		}
	})
	var findings []finding.Finding
	for _, result := range r.results {
		findings = append(findings, result.findings...)
	}
	findings = append(findings, r.brokenFiles()...)
	for _, patcher := range r.patchers {
		if !patcher.matched.Load() {
			message := "the patch for " + patcher.target.String() + " matches no object"
			findings = append(findings, unmatched(finding.UnmatchedPatch, "patches", patcher.index, message))
		}
	}
	for _, err := range r.drop.Unknown() {
		// An unknown kind is an error here, since a typo would let an uninstall delete what it should spare.
		findings = append(findings, finding.New(finding.RenderFailed, "drop: %v", err).WithField("render.drop"))
	}
	return r.inOrder(), append(findings, r.images.unmatched()...)
}

// unmatched returns a finding about the entry render.LIST[INDEX] of the configuration.
func unmatched(rule *finding.Rule, list string, index int, message string) finding.Finding {
	return finding.New(rule, "%s", message).WithField(fmt.Sprintf("render.%s[%d]", list, index))
}
