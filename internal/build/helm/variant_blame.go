package helm

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Blame says where a fault of a variant comes from.
// It is much less work than a finding.Location, for which secrets must be looked for.
type Blame struct {
	// Template is the file that fails, or whose output has the fault. It is nil for other faults of the build.
	Template *templates.File
	// Line names the line that wrote the faulty text, which may be in a named template.
	Line string
	// IsCopied says that an action wrote the field's key too, as toYaml does. One such line writes many fields.
	IsCopied bool
	// FromValues says that the field is a copy of a value. Setting is the variant's setting with that value, or nil.
	// It is also nil if the template has split that value up by wrong indentation.
	FromValues bool
	Setting    *explore.Setting
	// IsExcused says that the fault is in a chart that is not the user's, or is due to a value or a name that the
	// user has yet to give.
	IsExcused bool
}

// Blame says where a finding of the variant's build, or of one of its objects, comes from.
func (v *Variant) Blame(found finding.Finding) Blame {
	r := v.rendering
	at := found.NodeLocation()
	if at.Span.Document == nil || !v.Unit.IsBuilt(at.Span.Document.Source) {
		return Blame{Line: at.String()}
	}
	f := r.fieldAt(unit.FieldOf(found, manifest.Parse(at.Span.Document)))
	s, _ := r.causeOf(f)
	writer := r.toBlame(f).writer()
	blame := Blame{Template: f.template(), IsCopied: writer.isAction(), FromValues: s != nil, Setting: s.explored()}
	if f.isSplitFrom(s) {
		blame.Setting = nil
	}
	if writer.piece != nil {
		blame.Line = r.nameOfLine(writer.file(), writer.offsetInFile())
	}
	revise := r.reviser(f, s)
	isProvisional := revise != nil && revise(found).Rule() != found.Rule()
	blame.IsExcused = r.isThirdParty(writer.file()) || isProvisional || r.awaitsValue(f, s, found)
	return blame
}

// isSplitFrom reports whether a later entry of a mapping ended up at the top of its object, without the first entry.
// That is the result of toYaml without indent, whatever the entries are.
func (f field) isSplitFrom(s *setting) bool {
	if s == nil || s.parent == nil || s.isItem() || len(f.Steps) != 1 {
		return false
	}
	first := slices.Min(yamlnode.Keys(s.step.Parent)) // toYaml sorts them
	return yamlnode.Get(f.Steps[0].Parent, first) == nil
}

// ifCopyOf returns s, or nil if s is a default mapping or list and the field is not an exact copy of it.
// The fault is then reported at the template's line, and not in values.yaml.
func (f field) ifCopyOf(s *setting) *setting {
	isDefaultCollection := s != nil && !s.isGiven() && s.node().Kind != yaml.ScalarNode
	if isDefaultCollection && !f.IsAboutKey() && !yamlnode.Equal(f.node(), s.node()) {
		return nil
	}
	return s
}

// isThirdParty reports whether a template belongs to a dependency that was pulled, or that is in an archive.
func (r *rendering) isThirdParty(template *templates.File) bool {
	owner, _ := r.fileOf(template)
	return owner.pulled || owner.Packed != r.members[0].Packed
}

// toBlame returns the text or the action where a variant's fault should be fixed.
func (r *rendering) toBlame(f field) origin {
	written := f.originAt(f.Span.From)
	if include, ok := f.shallowInclude(written); ok {
		return include
	}
	return r.pastHelpers(written)
}

// shallowInclude finds an include that is indented too little. Its keys end up beside the key that they belong
// below, which is left without a value.
func (f field) shallowInclude(written origin) (_ origin, ok bool) {
	if f.Object == nil || len(f.Steps) == 0 || !f.IsAboutKey() {
		return origin{}, false
	}
	last := f.Steps[len(f.Steps)-1]
	entries := last.Parent.Content
	for i := slices.Index(entries, last.Label()) - 2; i >= 0; i -= 2 {
		earlier := f.originOf(entries[i])
		for o := written; o.piece != nil && o.outer.piece != nil; o = *o.outer {
			if earlier.output == o.outer.output {
				return *o.outer, yamlnode.IsNull(entries[i+1])
			}
		}
	}
	return origin{}, false
}

// pastHelpers leads from a third-party helper that only prints a value to the action that includes and indents it.
func (r *rendering) pastHelpers(o origin) origin {
	for writer := o.writer(); writer.isAction() && r.isThirdParty(writer.file()); writer = o.writer() {
		rest := writer.output.Text[:writer.piece.From] + writer.output.Text[writer.piece.To:]
		if strings.TrimSpace(rest) != "" || writer.outer.piece == nil {
			break
		}
		o = *writer.outer
	}
	return o
}

func (d *document) template() *templates.File {
	return d.member.Templates[d.name[len(d.member.processed.ChartFullPath()+"/"):]]
}

// awaitsValue reports whether a field is faulty because a value is still empty, as a host is when only its
// ingress is turned on.
func (r *rendering) awaitsValue(f field, s *setting, found finding.Finding) bool {
	name := cmp.Or(r.blankIn(f, s), r.blankBelow(f, found.Message()))
	if name == "" || found.FaultyPart() == finding.OfKey {
		return false
	}
	inValues, isNamed := strings.CutPrefix(name, ".Values.")
	path := slices.Concat(f.member.keys, strings.Split(inValues, "."))
	wanted := r.settingAt(path)
	isDeclared := isNamed && wanted != nil && len(wanted.path) == len(path)
	switch {
	case isDeclared && wanted.explored() != nil && wanted.explored().Value == false: // false is not missing
		return false
	case found.Rule() == finding.Syntax: // the user can fill in only what the chart asks for
		return isDeclared || !isNamed
	case found.Rule().Name == "server/apply-dependent": // an empty list is not missing, and must not become a null
		return isDeclared && (wanted.node().Kind == yaml.ScalarNode || f.isAllOfSpec())
	}
	return true
}

// isAllOfSpec reports whether a field is the only one in its object's spec, like the groups of a PrometheusRule.
func (f field) isAllOfSpec() bool {
	return len(f.Steps) == 2 && len(yamlnode.Keys(f.Steps[1].Parent)) == 1
}

// explored returns the variant's setting that s is, or is a part of. It returns nil for any other value.
func (s *setting) explored() *explore.Setting {
	if s == nil {
		return nil
	}
	for _, candidate := range slices.Backward(s.tree.explored) {
		if startsWith(s.path, candidate.Path) {
			return &candidate
		}
	}
	return nil
}

// BlameFailure says where the failure of the variant's templates comes from. It is not ok if they did not fail.
func (v *Variant) BlameFailure() (_ Blame, ok bool) {
	r := v.rendering
	failure := v.Outcome.Failure
	if failure == nil {
		return Blame{}, false
	}
	dependsOnCluster, _ := r.needsCluster(failure)
	isLoopTooLong := failure.Kind == templates.OverLimit && slices.ContainsFunc(v.Changes.Settings, isMadeUpNumber)
	isExcused := r.isThirdParty(failure.File) || dependsOnCluster || r.asksForValue(failure) ||
		r.isDueToSample(failure) || isLoopTooLong
	return Blame{Template: failure.File, Line: r.nameOfLine(failure.File, failure.Offset), IsExcused: isExcused}, true
}

// isMadeUpNumber reports whether a setting may have made a loop longer than any user would.
func isMadeUpNumber(s explore.Setting) bool {
	_, isNumber := s.Value.(float64)
	return isNumber && s.Kind == explore.MadeUp
}

// FindingOfFailure returns the finding for the failure. Masking its message is slow, so call it only to report that.
func (v *Variant) FindingOfFailure() finding.Finding {
	return v.rendering.findingOfFailure(v.Outcome.Failure)
}

// asksForValue reports whether a failure only asks for a value: by required or fail, by giving
// a function one that is absent, or by reading below one that is left empty for the user to fill in.
// To read below a key that the values do not have at all is a fault.
func (r *rendering) asksForValue(failure *templates.Failure) bool {
	name, typoHelp := r.missingValueOf(failure)
	switch {
	case failure.Kind == templates.Refusal:
		return true
	case !failure.BelowNil:
		return typoHelp == "" && (failure.OnNil || name != "")
	}
	return name != "" && slices.ContainsFunc(failure.Callers[0].Paths(), func(path []string) bool {
		at := slices.Index(path, "Values")
		s := r.settingAt(slices.Concat(r.ownerOf(failure).keys, path[at+1:]))
		return at >= 0 && s != nil && isBlank(s.node())
	})
}

// isDueToSample reports whether a string that the search has set causes a failure: the message quotes a made-up
// string, or an example for tpl reads another value that the user would set along with it.
func (r *rendering) isDueToSample(failure *templates.Failure) bool {
	for _, tree := range r.given {
		if tree.explored == nil {
			continue
		}
		for _, s := range tree.settings() {
			text := s.node().Value
			isText := s.node().Tag == yamlnode.StringTag && len(text) > minPart
			isNamed := isText && s.explored().Kind == explore.MadeUp && strings.Contains(failure.Message, text)
			if isNamed || failure.OnNil && failure.Text != "" && strings.Contains(text, "{{") {
				return true
			}
		}
	}
	return false
}

// Replaced returns the value that a path has without the variant, or nil.
func (v *Variant) Replaced(path []string) *yaml.Node {
	for _, s := range v.rendering.settings() {
		if s.tree.explored == nil && slices.Equal(s.path, path) {
			return s.node()
		}
	}
	return nil
}
