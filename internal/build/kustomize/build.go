package kustomize

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// buildResult is what comes of one kustomization.
type buildResult struct {
	// source has what "kustomize build" prints. It is nil if there is no build.
	source    *yamltext.Source
	sourceMap unit.SourceMap
	missing   unit.Missing
	findings  []finding.Finding
	// tooLarge says that the build takes in so much that its bases are not built either.
	tooLarge bool
	// overLimit is set if the files are more than the whole input may be.
	overLimit error
}

func (p *project) build(root *layer) buildResult {
	root.building.Do(func() { root.built = p.buildOnce(root) })
	return root.built
}

func (p *project) buildOnce(root *layer) buildResult {
	layers := root.all()
	if err := p.checkSize(layers); err != nil {
		return buildResult{missing: unit.TheBuild, overLimit: err}
	}
	if refusal := p.tooLarge(root); refusal != nil {
		return buildResult{missing: unit.TheBuild, tooLarge: true, findings: stoppingOutput(refusal)}
	}
	var obstacles, unreadable []finding.Finding
	var needs []placedNeed
	for _, l := range layers {
		if err := l.refusedRead(); err != nil {
			return buildResult{missing: unit.TheBuild, overLimit: err}
		}
		obstacles = slices.Concat(obstacles, l.obstacles(), p.outsideObstacles(l))
		for _, f := range l.resources {
			unreadable = append(unreadable, f.faults()...)
		}
		for _, n := range l.needs {
			needs = append(needs, placedNeed{n, l})
		}
	}
	releases, needsOfCharts, err := p.renderCharts(root)
	if err != nil {
		return buildResult{missing: unit.TheBuild, overLimit: err}
	}
	root.releases, needs = releases, append(needs, needsOfCharts...)
	if refusal := p.tooLarge(root, releases...); refusal != nil {
		return buildResult{missing: unit.TheBuild, tooLarge: true, findings: stoppingOutput(refusal)}
	}
	for _, r := range releases {
		unreadable = append(unreadable, r.file.faults()...)
	}
	failed := func(findings ...finding.Finding) buildResult {
		return buildResult{missing: unit.TheBuild, findings: findings}
	}
	if obstacles == nil {
		obstacles = beyondLimits(layers)
	}
	if obstacles == nil {
		obstacles = root.spreadsTooMuch()
	}
	obstacles, unreadable = stoppingOutput(obstacles), stoppingOutput(unreadable)
	switch {
	case obstacles != nil:
		return failed(append(obstacles, unreadable...)...)
	case root.Kind == types.ComponentKind && !p.buildsComponents:
		return failed(append(unreadable, root.componentAlone())...)
	case needs != nil:
		return failed(append(unreadable, unbuildable(root, needs...))...)
	case slices.ContainsFunc(layers, (*layer).awaitsPull):
		return failed(unreadable...) // remotesOf gives the reason
	case slices.ContainsFunc(releases, func(r *release) bool { return r.built.Missing == unit.TheBuild }):
		return failed(unreadable...) // the release has the reason
	}
	built, err := p.write(root, newStandIns(p.input, root))
	if err != nil { // a stand-in may be the cause, or be quoted
		built, err = p.write(root, nil)
	}
	switch {
	case errors.Is(err, files.ErrTooLarge):
		return buildResult{missing: unit.TheBuild, overLimit: files.ErrTooLarge}
	case err != nil && unreadable != nil:
		return failed(unreadable...) // the error is likely caused by a document that is reported already
	case err != nil:
		return failed(stoppingOutput([]finding.Finding{p.failure(root, err)})...)
	case unreadable != nil:
		built.findings, built.missing = unreadable, unit.SomeObjects
	}
	for _, l := range layers {
		for _, f := range slices.Concat(l.resources, l.settings) {
			built.findings = append(built.findings, stoppingOutput(f.lostDocuments())...)
		}
	}
	return built
}

// componentAlone says why a component is not judged as built: its patches and references need the objects of its parent.
func (l *layer) componentAlone() finding.Finding {
	const message = "only the resources of this component were checked, since no kustomization in the input uses it"
	f := finding.New(finding.Unchecked, message)
	return f.WithHelp("run slipway lint on a kustomization that does").At(l.siteOf(types.ComponentKind))
}

// stoppingOutput makes faults a failed build for those who would print it.
func stoppingOutput(findings []finding.Finding) []finding.Finding {
	for i, f := range findings {
		if !f.StopsOutput() {
			findings[i] = f.Stopping(finding.KustomizeBuild, "")
		}
	}
	return findings
}

// run calls kustomize.
func (v *view) run() (_ resmap.ResMap, err error) {
	root, request := v.root, v.project.request
	defer holdGlobals(root)()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize crashes: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // the order that the kustomize command uses
	if request != nil && request.Boundary != "" {
		options.LoadRestrictions = types.LoadRestrictionsNone // the boundary has been checked
	}
	// An absolute path cannot be taken for a repository's URL.
	return krusty.MakeKustomizer(options).Run(v, root.folder)
}

// managedBy is what the kustomize program of the linked release writes. Its library would write the version of Slipway's own build.
const managedBy = "kustomize-v5.8.1"

// write gives what "kustomize build" prints.
func (p *project) write(root *layer, standIns *standIns) (buildResult, error) {
	resources, err := newView(p, root, standIns).run()
	if err != nil {
		return buildResult{}, err
	}
	source := &yamltext.Source{Name: root.path, SortsAs: p.input.Files.RealPath(root.path)}
	sourceMap := newSourceMap(p, root)
	if err := p.restoreOrigins(root, resources); err != nil {
		return buildResult{}, err
	}
	for i, resource := range resources.Resources() {
		if slices.Contains(root.BuildMetadata, types.ManagedByLabelOption) {
			if err := resource.PipeE(kyaml.SetLabel(konfig.ManagedbyLabelKey, managedBy)); err != nil {
				return buildResult{}, err
			}
		}
		text, origin, err := standIns.print(resource)
		if err != nil {
			return buildResult{}, err
		}
		if i > 0 {
			source.Text = append(source.Text, "---\n"...)
		}
		sourceMap.indices[len(source.Text)] = i
		sourceMap.recorded = append(sourceMap.recorded, origin)
		source.Text = append(source.Text, text...)
	}
	return buildResult{source: source, sourceMap: sourceMap}, nil
}
