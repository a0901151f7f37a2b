package helm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// executions memoizes the slow part of a rendering. It does not depend on where the values were written,
// so a result is reused for a release whose text has only moved.
var executions = snapshot.Func[[sha256.Size]byte, execution]{Name: "chart"}

type execution struct {
	// violations has an entry for each member whose values were validated against a schema, by its index.
	violations map[int][]charts.Violation
	result     *templates.Result
}

// errSubchartValues says that Helm cannot merge the values.
var errSubchartValues = errors.New("the values of a subchart are no mapping")

// compatibleCapabilities returns the capabilities, or stops if they do not meet the chart's kubeVersion.
func (r *rendering) compatibleCapabilities() (*common.Capabilities, error) {
	root := r.members[0]
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	wanted := root.Helm.Metadata.KubeVersion
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, capabilities.KubeVersion.String()) {
		location := root.editable(root.Files[charts.MetadataName].LocationOf(yamlnode.PathElement{Key: "kubeVersion"}))
		const message = "the chart needs Kubernetes %s, and not %s"
		f := finding.New(finding.HelmRender, message, wanted, capabilities.KubeVersion.Version)
		return nil, r.stop(f.WithHelp("give the cluster's version with --kubernetes-version").In(public(location)))
	}
	return capabilities, nil
}

func (r *rendering) execute(stubs templates.Stubs) (*templates.Result, error) {
	capabilities, err := r.compatibleCapabilities()
	if err != nil {
		return nil, err
	}
	done, err := load.Memoize(r.input, executions, r.key(capabilities, stubs), func(files.Files) (execution, error) {
		return r.runTemplates(capabilities, stubs)
	})
	if r.reportViolations(done.violations) {
		return nil, errStopped
	}
	if errors.Is(err, errSubchartValues) {
		return nil, r.stopOnSubchartValues()
	}
	return done.result, err
}

// options returns the options of a run. A release that lacks values goes on without them, so that the rest is judged.
func (r *rendering) options(stubs templates.Stubs) templates.Options {
	options := templates.Options{Stubs: stubs, Lenient: r.lacksValues(), Trace: r.trace}
	if r.lacksValuesFile() {
		options.Required = HiddenValue
	}
	return options
}

// key hashes all that runTemplates depends on. A chart's ID represents all its files.
func (r *rendering) key(capabilities *common.Capabilities, stubs templates.Stubs) [sha256.Size]byte {
	text := fmt.Appendf(nil, "%q %q %q ", r.Name, r.Namespace, r.Stamp.Metadata)
	text = fmt.Appendf(text, "%t %t %v\n", r.SkipDefaults, r.SkipSchema, r.options(stubs))
	text = fmt.Appendf(text, "%q %q\n", capabilities.KubeVersion, capabilities.APIVersions)
	for _, m := range r.members {
		text = fmt.Appendf(text, "%d %q\n", m.ID, m.keys)
	}
	return sha256.Sum256(append(text, r.mergedFrom...))
}

func (r *rendering) runTemplates(capabilities *common.Capabilities, stubs templates.Stubs) (done execution, _ error) {
	root := r.members[0].processed
	options := common.ReleaseOptions{
		Name:      r.releaseName(),
		Namespace: r.releaseNamespace(),
		Revision:  1,
		IsInstall: true,
	}
	values, err := util.ToRenderValuesWithSchemaValidation(root, r.merged, options, capabilities, true)
	if err != nil {
		return done, errSubchartValues
	}
	if stubs == templates.FirstStubs && !r.SkipSchema {
		if done.violations, err = r.checkSchemas(values["Values"].(common.Values)); err != nil {
			return done, err
		}
	}
	scope, err := templates.Scope(root, values)
	if err != nil {
		return done, err
	}
	var entries []templates.Entry
	for _, m := range r.members {
		entries = append(entries, m.entries(scope)...)
	}
	var failure *templates.Failure
	if done.result, failure = templates.Run(r.input.Context, entries, r.options(stubs)); failure != nil {
		return done, failure
	}
	return done, nil
}

// reportStubs renders again with other stubs, and returns a finding if that changes the output.
func (r *rendering) reportStubs(first *templates.Result) []finding.Finding {
	second, failed := r.executeAgain(templates.SecondStubs)
	if failed != nil {
		return failed
	}
	for _, name := range slices.Sorted(maps.Keys(first.Outputs)) {
		if isNotes(name) || second.Outputs[name] == nil || first.Outputs[name].Text == second.Outputs[name].Text {
			continue
		}
		// The call may be in another file, which has stored its result in the values.
		isInFile := func(c templates.StubbedCall) bool { return c.Entry == name }
		call := first.StubbedCalls[max(0, slices.IndexFunc(first.StubbedCalls, isInFile))]
		const message = "%s depends on %s, which gives another result on each run"
		const help = "give the value yourself, or render with Helm; a stub could be a password that anyone can predict"
		f := finding.New(finding.HelmRender, message, name, call.Function).WithHelp(help)
		return []finding.Finding{f.In(r.locationInTemplate(call.Node.File, call.Node.Offset(), false))}
	}
	return nil
}

// executeAgain executes the templates with other stubs, or returns the findings that say why that fails.
func (r *rendering) executeAgain(stubs templates.Stubs) (second *templates.Result, failed []finding.Finding) {
	again := *r
	again.built = unit.Built{}
	second, err := again.execute(stubs)
	if err != nil {
		again.fail(err)
		return nil, again.built.Findings
	}
	return second, nil
}
