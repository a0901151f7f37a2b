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

// build is a root kustomization with all that it includes, and the result of building it.
type build struct {
	*project
	root *layer
	// isPluginConfigs means that the root is a folder of plugin configurations.
	// Kustomize reads such objects before the steps that end a build.
	isPluginConfigs bool
	// skipsMissing means that entries which name no existing file are left out.
	skipsMissing bool
	// layers has the root and what it includes, bases first.
	layers   []*layer
	releases []*renderedChart
	// requirements has the features that the releases require and that only the kustomize program has.
	requirements []requirement
	// sizeFaults is set if the build is over a limit on its size. Then its bases are not built alone either.
	sizeFaults []finding.Finding

	// result has what "kustomize build" prints, or why there is nothing.
	result unit.Built
	// err is set if the files take the whole input over its size limit.
	err error
}

// buildOf builds a kustomization once, however many callers ask.
func (p *project) buildOf(root *layer) *build {
	return p.builds.Get(root, func(*layer) *build { return p.newBuild(root, false) })
}

func (p *project) newBuild(root *layer, isPluginConfigs bool) *build {
	b := &build{project: p, root: root, isPluginConfigs: isPluginConfigs, layers: root.all()}
	b.result, b.err = b.run()
	b.result = markFatalForOutput(b.result)
	return b
}

func (b *build) run() (unit.Built, error) {
	if err := b.load(); err != nil || b.sizeFaults != nil {
		return unit.Failed(b.sizeFaults...), err
	}
	if unavailable := flatMap(b.layers, b.unavailable); unavailable != nil {
		return unit.Failed(unavailable...), nil
	}
	unreadable := flatMap(b.resources(), (*file).faults)
	if reasons := b.obstacles(); reasons != nil || b.lacksParts() {
		return unit.Failed(append(reasons, unreadable...)...), nil
	}
	printed, err := b.print()
	calls := unit.Built{Calls: b.callsOf(printed)}
	switch {
	case errors.Is(err, files.ErrTooLarge):
		return unit.Failed(), files.ErrTooLarge
	case err != nil && unreadable != nil:
		return unit.Failed(unreadable...), nil // the error is likely caused by a document that is reported already
	case err != nil && b.isPreprocessed():
		return unit.Failed(), nil
	case err != nil:
		return unit.Merge(calls, unit.Failed(b.failure(err))), nil
	}
	source := &yamltext.Source{Name: b.root.path, SortsAs: b.root.real, Text: printed.text}
	locations := newSourceMap(b, printed, func(whole output) output { return whole })
	built := unit.Merge(calls, unit.FromSource(source, locations))
	lost := flatMap(flatMap(b.layers, (*layer).manifests), (*file).lostDocuments)
	built.Findings = append(unreadable, lost...)
	if unreadable != nil {
		built.Missing = unit.SomeObjects
	}
	return built, nil
}

// load reads the files and renders the charts, unless the build is too large.
// It fails only if the whole input is over its limit.
func (b *build) load() error {
	if err := b.checkSize(b.layers); err != nil {
		return err
	}
	if b.sizeFaults = b.tooLarge(); b.sizeFaults != nil {
		return nil
	}
	for _, f := range flatMap(b.layers, (*layer).parsedFiles) {
		if err := f.content().err; errors.Is(err, files.ErrTooLarge) {
			return err // it no longer fits, after all that other builds have read
		}
	}
	if !slices.ContainsFunc(b.layers, (*layer).hasCharts) {
		return nil
	}
	err := b.renderCharts()
	b.sizeFaults = b.tooLarge()
	return err
}

// resources lists the resource files, including the output of the charts.
func (b *build) resources() []*file {
	return append(flatMap(b.layers, func(l *layer) []*file { return l.resources }), b.rendered()...)
}

// obstacles returns the reasons not to run kustomize. Each check assumes that the earlier checks found nothing.
func (b *build) obstacles() []finding.Finding {
	faults := func() []finding.Finding {
		if b.skipsMissing {
			return flatMap(b.layers, b.obstaclesIn)
		}
		return append(flatMap(b.layers, b.obstaclesIn), flatMap(b.layers, b.missingEntries)...)
	}
	for _, check := range []func() []finding.Finding{faults, b.beyondLimits, b.checkFanOut} {
		if found := check(); found != nil {
			return found
		}
	}
	if b.root.Kind == types.ComponentKind && !b.buildsComponents {
		return []finding.Finding{b.root.componentAlone()}
	}
	requirements := slices.Concat(
		flatMap(b.layers, func(l *layer) []requirement { return l.requirements }),
		b.requirements,
		b.functionRequirements(),
	)
	if len(requirements) > 0 {
		return []finding.Finding{b.root.unbuildable(requirements...)}
	}
	pluginFaults := flatMap(b.layers, func(l *layer) []finding.Finding { return l.pluginFaults })
	return append(pluginFaults, flatMap(b.functions(), b.faultsOf)...)
}

// lacksParts reports whether a repository or a file is not pulled, or a chart has failed. Each reports its own reason.
func (b *build) lacksParts() bool {
	return slices.ContainsFunc(b.layers, (*layer).awaitsPull) ||
		slices.ContainsFunc(b.releases, func(r *renderedChart) bool { return r.built.Missing == unit.TheBuild })
}

// buildInFocus builds as much of a kustomization as the input's focus asks for.
func (p *project) buildInFocus(root *layer) (unit.Built, error) {
	switch {
	case p.input.Postpones():
		return p.postponed(root)
	case !p.isInFocus(root):
		return unit.Built{}, nil
	}
	return p.buildInFull(root)
}

// buildInFull builds a kustomization, and adds the findings and records of its charts and its remote bases.
func (p *project) buildInFull(root *layer) (unit.Built, error) {
	b := p.buildOf(root)
	if b.err != nil {
		return unit.Built{}, b.err
	}
	parts := []unit.Built{
		b.result,
		{Findings: flatMap(b.layers, (*layer).duplicateKeys), Functions: b.scopedFunctions()},
		{Findings: b.lenientFaults()},
		b.reviewSettings(),
		{Inputs: []func(string) bool{root.reads}},
	}
	for _, r := range b.releases {
		parts = append(parts, r.built.WithoutObjects())
	}
	if b.result.Missing == unit.TheBuild {
		parts = append(parts, b.salvage()...)
	} else {
		parts = append(parts, unit.Built{Secret: unit.SecretValues{CopySearches: b.copySearches()}})
	}
	parts = append(parts, flatMap(b.layers, (*layer).pulledItems)...)
	built := b.relocatePulled(unit.Merge(parts...))
	return b.hideQueries(built), nil
}
