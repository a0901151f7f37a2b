// Package render sets images, namespace and pull policy, applies patches, and
// prepares install bundles. Only the bytes that were asked for change.
//
// Each object goes through the same steps: patches, drop, images, registries,
// pull policy, namespace, clean. Order comes last, over all of them.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/kindset"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// Renderer applies one Config. It is safe for concurrent use.
type Renderer struct {
	config  Config
	catalog *openapi.Catalog
	patches []patch
}

var _ kio.Filter = (*Renderer)(nil)

// New checks the configuration and reads its patch files. A nil catalog means
// the latest release and the embedded projects. CRDs among the rendered objects count besides the catalog.
func New(config Config, catalog *openapi.Catalog) (*Renderer, error) {
	err := config.validate()
	if err == nil && catalog == nil {
		catalog, err = defaultCatalog()
	}
	if err != nil {
		return nil, err
	}
	patches, err := readPatches(config.Patches)
	if err != nil {
		return nil, err
	}
	return &Renderer{config: config, catalog: catalog, patches: patches}, nil
}

func defaultCatalog() (*openapi.Catalog, error) {
	catalog, err := openapi.NewCatalog("")
	if err == nil {
		catalog.UseProjects()
	}
	return catalog, err
}

// Filter renders nodes into new ones. It fails on any error, and passes over warnings.
func (r *Renderer) Filter(nodes []*kyaml.RNode) ([]*kyaml.RNode, error) {
	var sources []*yamltext.Source
	for i, node := range nodes {
		if node.IsNil() || node.IsTaggedNull() {
			continue
		}
		text, err := node.String()
		if err != nil {
			return nil, err
		}
		sources = append(sources, &yamltext.Source{Name: fmt.Sprintf("item %d", i), Text: []byte(text)})
	}
	rendering, err := r.Start(context.Background(), manifest.NewBatch(sources...))
	if err != nil {
		return nil, err
	}
	var findings []finding.Finding
	for i := range rendering.Documents.Documents {
		findings = append(findings, rendering.Documents.Parse(i).Findings...)
	}
	pieces, ownFindings := rendering.Finish()
	if err := errorOf(append(findings, ownFindings...)); err != nil {
		return nil, err
	}
	rendered := make([]*kyaml.RNode, len(pieces))
	for i, piece := range pieces {
		if rendered[i], err = kyaml.Parse(string(piece.Body())); err != nil {
			return nil, err
		}
	}
	return rendered, nil
}

func errorOf(findings []finding.Finding) error {
	var errs []error
	for _, f := range finding.Errors(findings) {
		about := cmp.Or(f.Location().File, f.Field(), "render")
		if resource := f.Subject().Resource; resource != nil {
			about = resource.String()
		}
		errs = append(errs, fmt.Errorf("%s: %s", about, f.Message()))
	}
	return errors.Join(errs...)
}

// run is one rendering of one input.
type run struct {
	*Renderer
	catalog  *openapi.Catalog
	input    *manifest.Batch
	patchers []*patcher
	byName   patchIndex
	drop     *kindset.Set
	move     *move
	images   *imager
	results  []result
}

// result is what stays of a document once its tree is let go.
type result struct {
	done     bool
	parts    []part
	findings []finding.Finding
	// checksum is that of a SOPS document.
	checksum string
}

// Start is the render stage, as package fn runs it. Other programs use Filter.
func (r *Renderer) Start(ctx context.Context, input *manifest.Batch) (none stage.Rendering, err error) {
	run := &run{Renderer: r, input: input, catalog: r.catalog.Clone(), results: make([]result, len(input.Documents))}
	run.catalog.AddCRDs(input.CRDs()...)
	if run.drop, err = kindset.New(run.catalog, r.config.Drop...); err != nil {
		return none, fmt.Errorf("drop: %w", err)
	}
	if run.patchers, err = newPatchers(r.patches, &r.config, run.catalog); err != nil {
		return none, err
	}
	run.byName = newPatchIndex(run.patchers)
	if run.images, err = newImager(&r.config, run.catalog); err != nil {
		return none, err
	}
	if r.config.Namespace != "" {
		run.move = newMove(&r.config, run.catalog, run.survey(ctx, input))
	}
	rendered := input.Then(run.render)
	return stage.Rendering{Documents: rendered, Images: run.images, Finish: func() ([]yamltext.Piece, []finding.Finding) { return run.finish(ctx, rendered) }}, ctx.Err()
}

// smallInput is how much text is parsed once and kept, rather than parsed twice.
const smallInput = 1 << 20

// survey lists the objects as the patches leave them, since a reference may precede its target.
func (r *run) survey(ctx context.Context, input *manifest.Batch) []resident {
	size := 0
	for _, document := range input.Documents {
		size += len(document.Body())
	}
	residents := make([][]resident, len(input.Documents))
	parallel.Each(len(residents), func(i int) {
		switch {
		case ctx.Err() != nil:
		case size < smallInput:
			residents[i] = r.residentsOf(input.Keep(i))
		default:
			residents[i] = r.residentsOf(input.Parse(i))
		}
	})
	return slices.Concat(residents...)
}

func (r *run) residentsOf(tree *manifest.Parsed) (residents []resident) {
	if len(r.patchers) > 0 {
		tree = tree.Edit()
		r.patch(tree)
	}
	for _, object := range tree.Objects {
		if !object.IsLocal() {
			residents = append(residents, residentOf(object, r.drop.Has(object.GroupVersionKind)))
		}
	}
	return residents
}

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
		findings = append(findings, finding.New(finding.RenderFailed, "%v", err).In(finding.LocationOf(input.FirstSpan())))
	}
	r.results[i] = result{done: true, parts: parts, findings: findings, checksum: checksumOf(input.Root)}
	return tree
}

func (r *run) edit(object *manifest.Object) (findings []finding.Finding) {
	if object.IsLocal() {
		return nil
	}
	kind := r.catalog.Lookup(object.GroupVersionKind)
	templates := pods.Find(object, kind)
	// Images go first, so that their targets see the object as the patches' do.
	findings = r.images.apply(object, templates)
	if r.move != nil {
		findings = append(findings, r.move.apply(object, templates)...)
	}
	if r.config.Clean {
		clean(object, kind)
	}
	return findings
}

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
			findings = append(findings, unmatched(finding.UnmatchedPatch, "patches", patcher.index, "the patch for "+patcher.target.String()+" matches no object", ""))
		}
	}
	for _, err := range r.drop.Unknown() {
		// An unknown kind is an error here, since a typo would let an uninstall delete what it should spare.
		findings = append(findings, finding.New(finding.RenderFailed, "drop: %v", err).WithField("render.drop"))
	}
	return r.inOrder(), append(findings, r.images.unmatched()...)
}

// unmatched makes a finding about an entry of the configuration.
func unmatched(rule *finding.Rule, list string, index int, message, help string) finding.Finding {
	return finding.New(rule, "%s", message).WithHelp(help).WithField(fmt.Sprintf("render.%s[%d]", list, index))
}
