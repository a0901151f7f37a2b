package helm

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// checkForeign reports actions in the user's own text that read a field which Helm never has, such as {{ .Labels }}.
func (r *review) checkForeign() (findings []finding.Finding) {
	for _, field := range r.readable().Foreign {
		location, isOwn := r.locationOfForeign(field)
		if !isOwn || field.InDefinition || r.hasFindingAt(location) {
			continue
		}
		const message = "Helm has no field .%s here, so the action finds nothing"
		f := finding.New(finding.HelmForeignAction, message, field.Name)
		findings = append(findings, f.WithHelp(r.helpForForeign(field)).In(location))
	}
	return findings
}

// hasFindingAt reports whether the rendering already has a finding at a location.
func (r *review) hasFindingAt(location finding.Location) bool {
	isThere := func(f finding.Finding) bool { return f.Location().String() == location.String() }
	return slices.ContainsFunc(r.built.Findings, isThere)
}

func (r *review) helpForForeign(field reads.ForeignField) string {
	if r.isNamed([]string{field.Name}) || r.hasDefault([]string{field.Name}) {
		return suggest.Question(".Values." + field.Name)
	}
	// Prometheus's templates have a .Value, which is no typo of .Values.
	if meant := suggest.Nearest(field.Name, templates.RootFields); meant != "" && field.Name != "Value" {
		return suggest.Question("." + meant)
	}
	return "if it is meant for another program, put it into a string: {{`{{ ... }}`}}"
}

// locationOfForeign finds a field in a template, a data file or a value. isOwn says that the user can change it.
func (r *review) locationOfForeign(field reads.ForeignField) (_ finding.Location, isOwn bool) {
	text := field.Node.File.Text
	switch {
	case field.Node.File.Path != "":
		return r.locationInTemplate(field.Node.File, field.Offset, false), r.isOwnTemplate(field.Node.File)
	case field.File != nil:
		hasFile := func(m *member) bool { return m.isOwn() && strings.HasPrefix(field.File.Path, m.Path) }
		return locationInFile(field.File, text, field.Offset, false), slices.ContainsFunc(r.members, hasFile)
	}
	s := r.settingAt(field.Value)
	if s == nil || s.node().Value != text || !s.isGiven() && !s.tree.defaultsOf.isOwn() {
		return finding.Location{}, false
	}
	location := r.locationOfSetting(s, r.locationOfChart(), r.mayBeSecret(s))
	return location.Within(charts.NewFile("", []byte(text), "").LocationAt(field.Offset, len("."+field.Name))), true
}

func (r *review) isOwnTemplate(file *templates.File) bool {
	m, _ := r.fileOf(file)
	return file.Path != "" && m.isOwn() && m.hasTemplate(file)
}

// checkUnsorted reports the calls of keys and values whose order reaches the output.
func (r *review) checkUnsorted() (findings []finding.Finding) {
	for _, call := range r.readable().Unsorted {
		if call.Picked || !r.isOwnTemplate(call.Node.File) || isNotes(call.Node.File.Path) {
			continue
		}
		const message = "%s has no fixed order, so the output may change each time that it is rendered"
		f := finding.New(finding.HelmUnstable, message, call.Function)
		help := "add | sortAlpha, or range over the mapping itself"
		if call.Function == "values" {
			help = "range over the mapping itself, which goes in the order of its keys"
		}
		findings = append(findings, f.WithHelp(help).In(r.locationInTemplate(call.Node.File, call.Offset, false)))
	}
	return findings
}
