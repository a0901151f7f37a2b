package helm

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// checkSchemas validates each member's part of the values against its values.schema.json.
// The violations are keyed by the member's index.
func (r *rendering) checkSchemas(values map[string]any) (violations map[int][]charts.Violation, stopped error) {
	violations = map[int][]charts.Violation{}
	for i, m := range r.members {
		schema, err := m.Schema()
		if err != nil {
			return violations, err
		}
		if own := mappingAt(values, m.keys); schema != nil && own != nil {
			violations[i] = schema.Check(own)
		}
		if len(violations[i]) > 0 && !r.lacksValues() {
			stopped = errStopped
		}
	}
	return violations, stopped
}

// reportViolations adds a finding for each violation, and reports whether one of them is an error.
func (r *rendering) reportViolations(violations map[int][]charts.Violation) (isRefused bool) {
	for _, i := range slices.Sorted(maps.Keys(violations)) {
		m := r.members[i]
		if schema, _ := m.Schema(); schema.Partial && !m.pulled { // checkSchemas has compiled it
			const message = "the parts of " + charts.SchemaName + " that refer to other documents were not checked"
			f := finding.New(finding.Unchecked, message).WithHelp("copy them into its $defs")
			r.report(f.In(finding.Location{File: m.Files[charts.SchemaName].Path}))
		}
		for _, violation := range violations[i] {
			if s := r.settingAt(slices.Concat(m.keys, violation.Path)); s != nil && r.isPlaceholder(s) {
				continue
			}
			f := r.findingOfViolation(m, violation)
			r.report(f)
			isRefused = isRefused || f.Rule() != finding.Unchecked
		}
	}
	return isRefused
}

func (r *rendering) findingOfViolation(m *member, violation charts.Violation) finding.Finding {
	path := slices.Concat(m.keys, violation.Path)
	name := "the whole of the values"
	if len(path) > 0 {
		name = "the value " + strings.Join(path, ".")
	}
	f := finding.New(finding.HelmValues, "%s %s", name, violation.Message)
	f = f.WithHelp("the chart's " + charts.SchemaName + " says so")
	s := r.settingAt(path)
	location := r.locationOfGivenValues(m)
	if s != nil {
		location = r.locationOfSetting(s, location, r.mayBeSecret(s))
	}
	isMissing := violation.Absent || s == nil || isBlank(s.node())
	mayLackKey := !isMissing && violation.FailsAlternatives && yamlnode.IsMapping(s.node()) && len(s.path) == len(path)
	if isMissing || mayLackKey || r.mayBeReplaced(s) {
		f = r.uncheckedIfValuesMissing(f)
	}
	return f.In(location)
}

// locationOfGivenValues returns the location for a finding about a value that no file contains.
func (r *rendering) locationOfGivenValues(m *member) finding.Location {
	for _, tree := range slices.Backward(r.given) {
		if tree.locate != nil && r.Location.File == "" {
			location := tree.locate(nil)
			location.Exact = false
			location.Secrecy = finding.Secret
			return location
		}
	}
	if r.Location.File != "" {
		return r.Location
	}
	return m.editable(m.Files[charts.SchemaName].LocationAt(0, 1))
}
