package kustomize

import (
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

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
	built, err := p.print(root)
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
