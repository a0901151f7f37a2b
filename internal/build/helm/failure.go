package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const doesNotRender = "the chart does not render: %s"

// report adds a finding to the build.
func (r *rendering) report(f finding.Finding) { r.built.Findings = append(r.built.Findings, f) }

// stop reports a finding, and returns the error that ends the rendering.
func (r *rendering) stop(f finding.Finding) error {
	r.report(f)
	return errStopped
}

// locationOfChart returns the location for a finding about the release as a whole.
func (r *rendering) locationOfChart() finding.Location {
	switch {
	case r.Location.File != "":
		return r.Location
	case len(r.members) > 0:
		return r.members[0].Files[charts.MetadataName].LocationOf()
	}
	return finding.Location{File: filepath.Clean(r.Chart)}
}

// fail records why the release has no objects.
// For a command that prints objects, each reason that is otherwise only unchecked becomes an error.
func (r *rendering) fail(err error) {
	if !errors.Is(err, errStopped) {
		r.report(r.findingOf(err))
	}
	r.built.Missing = unit.TheBuild
	for i, f := range r.built.Findings {
		if f.Rule() == finding.Unchecked {
			r.built.Findings[i] = f.BlockingOutput(finding.HelmRender, "")
		}
	}
}

func (r *rendering) findingOf(err error) finding.Finding {
	if refusal, ok := errors.AsType[*files.OutsideError](err); ok {
		return r.outside(refusal).In(r.locationOfChart())
	}
	if f, ok := unit.Unavailable(err, r.input.DisplayPath); ok {
		return f
	}
	if loadErr, ok := errors.AsType[*charts.LoadError](err); ok {
		return r.findingOfLoadError(loadErr)
	}
	if failure, ok := errors.AsType[*templates.Failure](err); ok {
		return r.findingOfFailure(failure)
	}
	return finding.New(finding.HelmRender, doesNotRender, err).In(r.locationOfChart())
}

// outside returns the finding for a file outside the readable folders. Helm would read it, but a controller would not.
func (r *rendering) outside(refusal *files.OutsideError) finding.Finding {
	if r.ByController {
		return unit.NotInSource(refusal.Path, refusal)
	}
	return unit.NotRead(refusal.Path, refusal)
}

// findingOfLoadError prefers the finding of Slipway's own parser, which names the line, to Helm's message.
func (r *rendering) findingOfLoadError(loadErr *charts.LoadError) finding.Finding {
	if r.input.Cache.Contains(r.input.Files, loadErr.File.Path) {
		return r.findingOf(fmt.Errorf("%s: %s", filepath.Base(loadErr.File.Path), loadErr.Message))
	}
	if flaws := loadErr.File.Flaws(); len(flaws) > 0 {
		return flaws[0].WithRule(finding.HelmRender).OnSecret()
	}
	f := finding.New(finding.HelmRender, doesNotRender, loadErr.Message)
	return f.In(loadErr.File.LocationOf(loadErr.Path...)).OnSecret()
}

func (r *rendering) findingOfFailure(failure *templates.Failure) finding.Finding {
	location := r.locationOfFailure(failure)
	for _, caller := range failure.Callers[min(1, len(failure.Callers)):] {
		location = location.WithNotes(r.noteOnLine("included by", caller.File, caller.Offset(), false))
		if secret.MayBeIn([]byte(caller.File.Text)) {
			location.Secrecy = finding.Secret
		}
	}
	message := r.maskedMessage(failure)
	f := finding.New(finding.HelmRender, doesNotRender, strings.Join(strings.Fields(message), " "))
	isRefusal := failure.Kind == templates.Refusal
	if isRefusal {
		f = f.WithMessage("the chart refuses its values: " + message)
	}
	missing, typoHelp := r.missingValueOf(failure)
	dependsOnCluster, clusterHelp := r.needsCluster(failure)
	f = f.WithHelp(cmp.Or(typoHelp, clusterHelp, failure.Help))
	switch {
	case dependsOnCluster && (!isRefusal || !r.OnDefaults):
		const help = "that depends on the cluster: lookup finds nothing here, " +
			"and only the CRDs at hand are served; give others with --schemas"
		f = f.WithRule(finding.Unchecked).WithHelp(help)
	case isRefusal && r.refusesStubName(failure):
		f = uncheckedForStubName(f)
	case isRefusal && r.refusesKnownValue(failure): // it stays an error
	case isRefusal, missing != "", failure.Kind == templates.Execution && r.lacksValues():
		f = r.uncheckedIfValuesMissing(f)
	}
	return f.In(location)
}

// needsCluster reports whether a failure might not happen with a real cluster.
// If the template asks for something that the real release does not get from its cluster either, help says so.
func (r *rendering) needsCluster(failure *templates.Failure) (needs bool, help string) {
	switch forKinds, forObjects := failure.AsksCluster(); {
	case forKinds && !r.OnlyAPIVersions, forObjects && !r.WithoutCluster:
		return true, ""
	case forKinds:
		return false, "the source's apiVersions take the place of the cluster's, " +
			"so they must list all that the chart asks for"
	case forObjects:
		return false, "the chart is rendered as by helm template, without a cluster, so lookup finds nothing"
	}
	return false, ""
}

// locationOfFailure returns the template's line that failed. It prefers the line of a setting that caused the failure:
// a text that failed in tpl, an emptied value, or a value that is passed to a template which is not the user's.
func (r *rendering) locationOfFailure(failure *templates.Failure) finding.Location {
	location := r.locationInTemplate(failure.File, failure.Offset, false)
	owner, _ := r.fileOf(failure.File)
	q := settingSearch{rendering: r, names: templates.Names{}}
	if owner.pulled && len(failure.Callers) > 0 {
		q.scope = owner.keys
		q.names.AddNode(failure.Callers[0])
	}
	cause := q.best(func(s *setting, keys []string) (int, bool) {
		if text := s.node().Value; strings.Contains(text, "{{") && strings.Contains(failure.Text, text) {
			return equalPoints, s.isEditable()
		}
		points, _ := q.scoreNames(keys)
		return points, points == len(keys) && s.isEditable() && !yamlnode.IsMapping(s.node())
	})
	if cause == nil && len(failure.Callers) > 0 && failure.DependsOnValues() {
		cause = r.emptiedOnLine(owner, failure.File, failure.Offset)
	}
	if cause == nil && failure.Kind == templates.Refusal {
		cause = r.mappingToComplete(failure)
	}
	if cause == nil {
		return location
	}
	inValues := r.locationOfSetting(cause, location, r.mayBeSecret(cause))
	inValues.Exact = false
	return inValues.WithNotes(r.noteOnLine("it is used by", failure.File, failure.Offset, false))
}
