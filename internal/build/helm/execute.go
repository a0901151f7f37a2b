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

// executions are the slow part of renderings. They know nothing of where the values were written,
// so a result also serves a release whose text has only moved.
var executions = snapshot.Func[[sha256.Size]byte, execution]{Name: "chart"}

type execution struct {
	// breaches has an entry for each member whose values were held against a schema, by its index.
	breaches map[int][]charts.Breach
	result   *templates.Result
}

// errSubchartValues says that Helm cannot merge the values.
var errSubchartValues = errors.New("the values of a subchart are no mapping")

// capabilitiesThatFit stops a chart that asks for another version of Kubernetes.
func (r *rendering) capabilitiesThatFit() (*common.Capabilities, error) {
	root := r.members[0]
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	if wanted := root.Helm.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, capabilities.KubeVersion.String()) {
		location := root.own(root.Files[charts.MetadataName].LocationOf(yamlnode.PathElement{Key: "kubeVersion"}))
		refusal := finding.New(finding.HelmRender, "the chart needs Kubernetes %s, and not %s", wanted, capabilities.KubeVersion.Version)
		return nil, r.stop(refusal.WithHelp("give the cluster's version with --kubernetes-version").In(public(location)))
	}
	return capabilities, nil
}

func (r *rendering) execute(draw templates.Draw) (*templates.Result, error) {
	capabilities, err := r.capabilitiesThatFit()
	if err != nil {
		return nil, err
	}
	done, err := load.Memoize(r.input, executions, r.key(capabilities, draw), func(files.Files) (execution, error) {
		return r.runTemplates(capabilities, draw)
	})
	if r.reportBreaches(done.breaches) {
		return nil, errStopped
	}
	if errors.Is(err, errSubchartValues) {
		return nil, r.stopOnSubchartValues()
	}
	return done.result, err
}

// options let a release that lacks values go on without them, so that the rest of it is judged.
func (r *rendering) options(draw templates.Draw) templates.Options {
	options := templates.Options{Draw: draw, Lenient: r.lacksValues(), Trace: r.trace}
	if r.lacksValuesFile() {
		options.Required = Hidden
	}
	return options
}

// key covers all that runTemplates depends on. A chart's ID stands for all its files.
func (r *rendering) key(capabilities *common.Capabilities, draw templates.Draw) [sha256.Size]byte {
	text := fmt.Appendf(nil, "%q %q %q %t %t %v\n", r.Name, r.Namespace, r.Stamp.Metadata, r.SkipDefaults, r.SkipSchema, r.options(draw))
	text = fmt.Appendf(text, "%q %q\n", capabilities.KubeVersion, capabilities.APIVersions)
	for _, m := range r.members {
		text = fmt.Appendf(text, "%d %q\n", m.ID, m.keys)
	}
	return sha256.Sum256(append(text, r.mergedFrom...))
}

func (r *rendering) runTemplates(capabilities *common.Capabilities, draw templates.Draw) (done execution, _ error) {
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
	if draw == templates.FirstDraw && !r.SkipSchema {
		if done.breaches, err = r.checkSchemas(values["Values"].(common.Values)); err != nil {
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
	if done.result, failure = templates.Run(r.input.Context, entries, r.options(draw)); failure != nil {
		return done, failure
	}
	return done, nil
}

// reportStandIns renders again with other stand-ins, and has a finding if that gives another output.
func (r *rendering) reportStandIns(first *templates.Result) []finding.Finding {
	second, failed := r.drawAgain(templates.SecondDraw)
	if failed != nil {
		return failed
	}
	for _, name := range slices.Sorted(maps.Keys(first.Outputs)) {
		if isNotes(name) || second.Outputs[name] == nil || first.Outputs[name].Text == second.Outputs[name].Text {
			continue
		}
		// One file may keep what it drew in the values, for another to write.
		chance := first.Chances[max(0, slices.IndexFunc(first.Chances, func(c templates.Chance) bool { return c.Entry == name }))]
		refusal := finding.New(finding.HelmRender, "%s depends on %s, which gives another result on each run", name, chance.Function)
		const help = "give the value yourself, or render with Helm; a stand-in could be a password that anyone can predict"
		location := r.locationInTemplate(chance.Node.File, chance.Node.Offset(), false)
		return []finding.Finding{refusal.WithHelp(help).In(location)}
	}
	return nil
}

// drawAgain executes the templates with other stand-ins, or says why that fails.
func (r *rendering) drawAgain(draw templates.Draw) (second *templates.Result, failed []finding.Finding) {
	again := *r
	again.built = unit.Built{}
	second, err := again.execute(draw)
	if err != nil {
		again.fail(err)
		return nil, again.built.Findings
	}
	return second, nil
}
