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

// build is a kustomization with all that it includes, and what comes of them.
type build struct {
	*project
	root *layer
	// isOfConfigs says that the root is a folder of plugins' configurations.
	// Kustomize takes those as they are before the steps that end a build.
	isOfConfigs bool
	// skipsMissing says that the entries which name nothing are left out.
	skipsMissing bool
	// layers has the root and what it includes, bases first.
	layers   []*layer
	releases []*renderedChart
	// needs are those of the releases.
	needs []need
	// excess is set if the build takes in so much that its bases are not built either.
	excess []finding.Finding

	// result has what "kustomize build" prints, or why there is nothing.
	result unit.Built
	// err is set if the files are more than the whole input may be.
	err error
}

// buildOf builds a kustomization once, however many ask.
func (p *project) buildOf(root *layer) *build {
	return p.builds.Get(root, func(*layer) *build { return p.newBuild(root, false) })
}

func (p *project) newBuild(root *layer, isOfConfigs bool) *build {
	b := &build{project: p, root: root, isOfConfigs: isOfConfigs, layers: root.all()}
	b.result, b.err = b.run()
	b.result = stoppingOutput(b.result)
	return b
}

func (b *build) run() (unit.Built, error) {
	if err := b.load(); err != nil || b.excess != nil {
		return unit.Failed(b.excess...), err
	}
	if lacking := flatMap(b.layers, b.unavailable); lacking != nil {
		return unit.Failed(lacking...), nil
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
	built := unit.Merge(calls, unit.Mapped(source, newSourceMap(b, printed, func(whole output) output { return whole })))
	lost := flatMap(flatMap(b.layers, (*layer).manifests), (*file).lostDocuments)
	built.Findings = append(unreadable, lost...)
	if unreadable != nil {
		built.Missing = unit.SomeObjects
	}
	return built, nil
}

// load reads the files and renders the charts, unless they are too much. It fails only if the input is over its limit.
func (b *build) load() error {
	if err := b.checkSize(b.layers); err != nil {
		return err
	}
	if b.excess = b.tooLarge(); b.excess != nil {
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
	b.excess = b.tooLarge()
	return err
}

// resources lists the files of objects, with the output of the charts.
func (b *build) resources() []*file {
	return append(flatMap(b.layers, func(l *layer) []*file { return l.resources }), b.rendered()...)
}

// obstacles are the reasons not to run kustomize. Each check takes for granted that those before it found nothing.
func (b *build) obstacles() []finding.Finding {
	faults := func() []finding.Finding {
		if b.skipsMissing {
			return flatMap(b.layers, b.obstaclesIn)
		}
		return append(flatMap(b.layers, b.obstaclesIn), flatMap(b.layers, b.missingEntries)...)
	}
	for _, check := range []func() []finding.Finding{faults, b.beyondLimits, b.spreadsTooMuch} {
		if found := check(); found != nil {
			return found
		}
	}
	if b.root.Kind == types.ComponentKind && !b.buildsComponents {
		return []finding.Finding{b.root.componentAlone()}
	}
	needs := slices.Concat(flatMap(b.layers, func(l *layer) []need { return l.needs }), b.needs, b.functionNeeds())
	if len(needs) > 0 {
		return []finding.Finding{b.root.unbuildable(needs...)}
	}
	pluginFaults := flatMap(b.layers, func(l *layer) []finding.Finding { return l.pluginFaults })
	return append(pluginFaults, flatMap(b.functions(), b.faultsOf)...)
}

// lacksParts reports whether a repository or a file is not pulled or a chart has failed. Each gives its own reason.
func (b *build) lacksParts() bool {
	return slices.ContainsFunc(b.layers, (*layer).awaitsPull) ||
		slices.ContainsFunc(b.releases, func(r *renderedChart) bool { return r.built.Missing == unit.TheBuild })
}

// builtOf builds as much of a kustomization as the input's focus asks for.
func (p *project) builtOf(root *layer) (unit.Built, error) {
	switch {
	case p.input.Postpones():
		return p.postponed(root)
	case !p.isInFocus(root):
		return unit.Built{}, nil
	}
	return p.wholeOf(root)
}

// wholeOf builds a kustomization, and adds all that its charts and its remote bases have to say.
func (p *project) wholeOf(root *layer) (unit.Built, error) {
	b := p.buildOf(root)
	if b.err != nil {
		return unit.Built{}, b.err
	}
	parts := []unit.Built{b.result, {Findings: flatMap(b.layers, (*layer).duplicateKeys), Functions: b.scopedFunctions()}}
	parts = append(parts, unit.Built{Findings: b.looseFaults()}, b.reviewSettings())
	parts = append(parts, unit.Built{Inputs: []func(string) bool{root.reads}})
	for _, r := range b.releases {
		parts = append(parts, r.built.WithoutObjects())
	}
	if b.result.Missing == unit.TheBuild {
		parts = append(parts, b.remainder()...)
	} else {
		parts = append(parts, unit.Built{Secret: unit.SecretValues{CopySearches: b.copySearches()}})
	}
	return b.hideQueries(b.relocatePulled(unit.Merge(append(parts, flatMap(b.layers, (*layer).pulledItems)...)...))), nil
}

// reads reports whether the layer, or one that it includes, has the file with a real path.
func (l *layer) reads(real string) bool {
	return slices.ContainsFunc(flatMap(l.all(), (*layer).files), func(f *file) bool { return f.real == real })
}

// flatMap joins the lists that a function gives for some items.
func flatMap[Item, Part any](items []Item, partsOf func(Item) []Part) (all []Part) {
	for _, item := range items {
		all = append(all, partsOf(item)...)
	}
	return all
}
