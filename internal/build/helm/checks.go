package helm

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// checkSchemas holds each member's part of the values against its values.schema.json.
func (r *rendering) checkSchemas(values map[string]any) (breaches map[int][]charts.Breach, stopped error) {
	breaches = map[int][]charts.Breach{}
	for i, m := range r.members {
		schema, err := m.Schema()
		if err != nil {
			return breaches, err
		}
		if own := mappingAt(values, m.keys); schema != nil && own != nil {
			breaches[i] = schema.Check(own)
		}
		if len(breaches[i]) > 0 && !r.lacksValues() {
			stopped = errStopped
		}
	}
	return breaches, stopped
}

// reportBreaches also says whether one of them is an error.
func (r *rendering) reportBreaches(breaches map[int][]charts.Breach) (isRefused bool) {
	for _, i := range slices.Sorted(maps.Keys(breaches)) {
		m := r.members[i]
		if schema, _ := m.Schema(); schema.Partial && !m.pulled { // it has been used
			const message = "the parts of " + charts.SchemaName + " that refer to other documents were not checked"
			r.report(finding.New(finding.Unchecked, message).WithHelp("copy them into its $defs").In(finding.Location{File: m.Files[charts.SchemaName].Path}))
		}
		for _, breach := range breaches[i] {
			if s := r.settingAt(slices.Concat(m.keys, breach.Path)); s != nil && r.isPlaceholder(s) {
				continue
			}
			f := r.findingOfBreach(m, breach)
			r.report(f)
			isRefused = isRefused || f.Rule() != finding.Unchecked
		}
	}
	return isRefused
}

func mappingAt(values map[string]any, keys []string) map[string]any {
	for _, key := range keys {
		values, _ = values[key].(map[string]any)
	}
	return values
}

func (r *rendering) findingOfBreach(m *member, breach charts.Breach) finding.Finding {
	path := slices.Concat(m.keys, breach.Path)
	name := "the whole of the values"
	if len(path) > 0 {
		name = "the value " + strings.Join(path, ".")
	}
	f := finding.New(finding.HelmValues, "%s %s", name, breach.Message).WithHelp("the chart's " + charts.SchemaName + " says so")
	s := r.settingAt(path)
	location := r.locationOfGivenValues(m)
	if s != nil {
		location = r.locationOfSetting(s, location, r.mayBeSecret(s))
	}
	// A mapping may be refused for what it lacks.
	wanting := breach.Absent || s == nil || isBlank(s.node()) || yamlnode.IsMapping(s.node()) && len(s.path) == len(path) && breach.OfForm
	if wanting || r.mayBeReplaced(s) {
		f = r.asDemand(f)
	}
	return f.In(location)
}

func isBlank(n *yaml.Node) bool {
	return yamlnode.IsEmpty(n) || n.Kind == yaml.ScalarNode && n.Value == ""
}

// locationOfGivenValues stands for a value that no file has.
func (r *rendering) locationOfGivenValues(m *member) finding.Location {
	for _, tree := range slices.Backward(r.given) {
		if tree.locate != nil && r.Location.File == "" {
			location := tree.locate(nil)
			location.Exact, location.Secrecy = false, finding.Secret
			return location
		}
	}
	if r.Location.File != "" {
		return r.Location
	}
	return m.own(m.Files[charts.SchemaName].LocationAt(0, 1))
}

// stopOnSubchartValues is for the one thing that Helm cannot merge: values for a subchart that are no mapping.
func (r *rendering) stopOnSubchartValues() error {
	for _, m := range r.members[1:] {
		if s := r.settingAt(m.keys); s != nil && len(s.path) == len(m.keys) && !yamlnode.IsMapping(s.node()) {
			f := finding.New(finding.HelmRender, "the values of the subchart %q must be a mapping, not %s", s.key(), yamlnode.Describe(s.node()))
			return r.stop(f.In(r.locationOfSetting(s, r.locationOfChart(), r.mayBeSecret(s))))
		}
	}
	return r.stop(finding.New(finding.HelmRender, "%s", errSubchartValues).In(r.locationOfChart()))
}

func startsWith(path, start []string) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}
