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

func (r *rendering) report(f finding.Finding) { r.built.Findings = append(r.built.Findings, f) }

func (r *rendering) stop(f finding.Finding) error {
	r.report(f)
	return errStopped
}

// locationOfChart stands for a release as a whole.
func (r *rendering) locationOfChart() finding.Location {
	switch {
	case r.Location.File != "":
		return r.Location
	case len(r.members) > 0:
		return r.members[0].Files[charts.MetadataName].LocationOf()
	}
	return finding.Location{File: filepath.Clean(r.Chart)}
}

// fail says why there are no objects. For those who would print them, no reason is merely unchecked.
func (r *rendering) fail(err error) {
	if !errors.Is(err, errStopped) {
		r.report(r.findingOf(err))
	}
	r.built.Missing = unit.TheBuild
	for i, f := range r.built.Findings {
		if f.Rule() == finding.Unchecked {
			r.built.Findings[i] = f.Stopping(finding.HelmRender, "")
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
	if fault, ok := errors.AsType[*charts.Fault](err); ok {
		return r.findingOfFault(fault)
	}
	if failure, ok := errors.AsType[*templates.Failure](err); ok {
		return r.findingOfFailure(failure)
	}
	return finding.New(finding.HelmRender, doesNotRender, err).In(r.locationOfChart())
}

// outside is the finding for a file beyond the boundary. Helm would read it, and a controller would not.
func (r *rendering) outside(refusal *files.OutsideError) finding.Finding {
	if r.ByController {
		return unit.NotInSource(refusal.Path, refusal)
	}
	return unit.NotRead(refusal.Path, refusal)
}

// findingOfFault prefers what Slipway's own parser says of a file, which names the line.
func (r *rendering) findingOfFault(fault *charts.Fault) finding.Finding {
	if r.input.Cache.Holds(r.input.Files, fault.File.Path) {
		return r.findingOf(fmt.Errorf("%s: %s", filepath.Base(fault.File.Path), fault.Message))
	}
	if flaws := fault.File.Flaws(); len(flaws) > 0 {
		return flaws[0].WithRule(finding.HelmRender).OnSecret()
	}
	return finding.New(finding.HelmRender, doesNotRender, fault.Message).In(fault.File.LocationOf(fault.Path...)).OnSecret()
}

func (r *rendering) findingOfFailure(failure *templates.Failure) finding.Finding {
	location := r.locationOfFailure(failure)
	for _, caller := range failure.Callers[min(1, len(failure.Callers)):] {
		location = location.Via(r.stepTo("included by", caller.File, caller.Offset(), false))
		if secret.MayBeIn([]byte(caller.File.Text)) {
			location.Secrecy = finding.Secret
		}
	}
	message := r.maskedMessage(failure)
	f := finding.New(finding.HelmRender, doesNotRender, strings.Join(strings.Fields(message), " ")).WithHelp(failure.Help)
	isDemand := failure.Kind == templates.Demand
	if isDemand {
		f = f.WithMessage("the chart refuses its values: " + message)
	}
	wanted, spelling := r.failsForWant(failure)
	restsOnCluster, withoutCluster := r.wantOfCluster(failure)
	f = f.WithHelp(cmp.Or(spelling, withoutCluster, f.Help()))
	switch {
	case restsOnCluster && (!isDemand || !r.OnDefaults):
		const help = "that depends on the cluster: lookup finds nothing here, and only the CRDs at hand are served; give others with --schemas"
		f = f.WithRule(finding.Unchecked).WithHelp(help)
	case isDemand && r.refusesStandInName(failure):
		f = forStandInName(f)
	case isDemand && r.demandsBesidePlaceholders(failure):
	case isDemand, wanted != "", failure.Kind == templates.Execution && r.lacksValues():
		f = r.asDemand(f)
	}
	return f.In(location)
}

// wantOfCluster reports whether a real cluster might cure a failure. If the real release does not ask its cluster either, help says so.
func (r *rendering) wantOfCluster(failure *templates.Failure) (isCurable bool, help string) {
	switch forKinds, forObjects := failure.AsksCluster(); {
	case forKinds && !r.OnlyAPIVersions, forObjects && !r.WithoutCluster:
		return true, ""
	case forKinds:
		return false, "the source's apiVersions take the place of the cluster's, so they must list all that the chart asks for"
	case forObjects:
		return false, "the chart is rendered as by helm template, without a cluster, so lookup finds nothing"
	}
	return false, ""
}

// locationOfFailure is the template's line, unless the text that failed is a value or the template is not the user's.
func (r *rendering) locationOfFailure(failure *templates.Failure) finding.Location {
	location := r.locationInTemplate(failure.File, failure.Offset, false)
	owner, _ := r.fileOf(failure.File)
	q := search{rendering: r, names: templates.Names{}}
	if owner.pulled && len(failure.Callers) > 0 {
		q.scope = owner.keys
		q.names.AddNode(failure.Callers[0])
	}
	cause := q.best(func(s *setting, keys []string) (int, bool) {
		if text := s.node().Value; strings.Contains(text, "{{") && strings.Contains(failure.Text, text) {
			return equalPoints, s.isUsers()
		}
		points, _ := q.named(keys)
		return points, points == len(keys) && s.isUsers() && !yamlnode.IsMapping(s.node())
	})
	if cause == nil && len(failure.Callers) > 0 && (failure.Kind == templates.Execution || failure.Kind == templates.Demand) {
		cause = r.emptiedOnLine(owner, failure.File, failure.Offset)
	}
	if cause == nil && failure.Kind == templates.Demand {
		cause = r.lackingForSubchart(failure)
	}
	if cause == nil {
		return location
	}
	inValues := r.locationOfSetting(cause, location, r.mayBeSecret(cause))
	inValues.Exact = false
	return inValues.Via(r.stepTo("it is used by", failure.File, failure.Offset, false))
}
