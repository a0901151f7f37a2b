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
	// Template is the one that fails, or whose output has the fault. It is nil for other faults of the build.
	Template *templates.File
	// Line names the line that wrote the faulty text, which may be in a named template.
	Line string
	// IsCopied says that an action wrote the field's key too, as toYaml does. One such line writes many fields.
	IsCopied bool
	// FromValues says that the field is a copy of a value. Setting is the variant's own that has that value, or nil.
	// It is nil too if the template has torn that value apart.
	FromValues bool
	Setting    *explore.Setting
	// IsExcused says that the fault is in a foreign chart, or is for want of a value or a name that the
	// user has yet to give.
	IsExcused bool
}

// Blame takes a finding of the variant's build, or of one of its objects.
func (v *Variant) Blame(found finding.Finding) Blame {
	site, r := found.NodeLocation(), v.rendering
	if site.Span.Document == nil || !v.Unit.IsBuilt(site.Span.Document.Source) {
		return Blame{Line: site.String()}
	}
	f := r.fieldAt(unit.FieldOf(found, manifest.Parse(site.Span.Document)))
	s, _ := r.causeOf(f)
	writer := r.toBlame(f).writer()
	blame := Blame{Template: f.template(), IsCopied: writer.isAction(), FromValues: s != nil, Setting: s.explored()}
	if f.isTornFrom(s) {
		blame.Setting = nil
	}
	if writer.piece != nil {
		blame.Line = r.nameOfLine(writer.file(), writer.offsetInFile())
	}
	revise := r.reviser(f, s)
	isProvisional := revise != nil && revise(found).Rule() != found.Rule()
	blame.IsExcused = r.isForeign(writer.file()) || isProvisional || r.awaitsValue(f, s, found)
	return blame
}

// isTornFrom reports whether a later entry of a mapping stands at the top of its object without the first one.
// That comes of toYaml without indent, whatever the entries are.
func (f field) isTornFrom(s *setting) bool {
	if s == nil || s.parent == nil || s.isItem() || len(f.Steps) != 1 {
		return false
	}
	first := slices.Min(yamlnode.Keys(s.step.Parent)) // toYaml sorts them
	return yamlnode.Get(f.Steps[0].Parent, first) == nil
}

// ifCopyOf gives nil for a default mapping or list from which a template has made another field than a copy.
// The fault then stands on the template's line, and not on that of values.yaml.
func (f field) ifCopyOf(s *setting) *setting {
	isDefaultCollection := s != nil && !s.isGiven() && s.node().Kind != yaml.ScalarNode
	if isDefaultCollection && !f.IsAboutKey() && !yamlnode.Equal(f.node(), s.node()) {
		return nil
	}
	return s
}

// isForeign reports whether a template is that of a dependency which was pulled, or lies in an archive.
func (r *rendering) isForeign(template *templates.File) bool {
	owner, _ := r.fileOf(template)
	return owner.pulled || owner.Packed != r.members[0].Packed
}

// toBlame gives the text or the action that a variant's fault is to be mended at.
func (r *rendering) toBlame(f field) origin {
	written := f.originAt(f.Span.From)
	if include, ok := f.shallowInclude(written); ok {
		return include
	}
	return r.pastHelpers(written)
}

// shallowInclude finds an include that is indented too little: its keys stand beside the one that they belong below,
// which is left without a value.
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

// pastHelpers leads from a foreign helper that only prints a value to the action that includes it, and indents it.
func (r *rendering) pastHelpers(o origin) origin {
	for writer := o.writer(); writer.isAction() && r.isForeign(writer.file()); writer = o.writer() {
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
	if name == "" || found.Fault() == finding.OfKey {
		return false
	}
	inValues, isNamed := strings.CutPrefix(name, ".Values.")
	path := slices.Concat(f.member.keys, strings.Split(inValues, "."))
	wanted := r.settingAt(path)
	isDeclared := isNamed && wanted != nil && len(wanted.path) == len(path)
	switch {
	case isDeclared && wanted.explored() != nil && wanted.explored().Value == false: // off is a whole answer
		return false
	case found.Rule() == finding.Syntax: // the user can fill in only what the chart asks for
		return isDeclared || !isNamed
	case found.Rule().Name == "server/apply-dependent": // an empty list is a whole answer, and must not become a null
		return isDeclared && (wanted.node().Kind == yaml.ScalarNode || f.isAllOfSpec())
	}
	return true
}

// isAllOfSpec reports whether an object has nothing else to say, as a PrometheusRule has only its groups.
func (f field) isAllOfSpec() bool {
	return len(f.Steps) == 2 && len(yamlnode.Keys(f.Steps[1].Parent)) == 1
}

// explored gives the setting of a variant that a value is, or is a part of. It is nil for any other value.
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

// BlameFailure is for the failure of the variant's templates. It is not ok if they have not failed.
func (v *Variant) BlameFailure() (_ Blame, ok bool) {
	failure, r := v.Outcome.Failure, v.rendering
	if failure == nil {
		return Blame{}, false
	}
	restsOnCluster, _ := r.wantOfCluster(failure)
	isExcused := r.isForeign(failure.File) || restsOnCluster || r.isRefusal(failure) || r.isOfTriedText(failure) ||
		failure.Kind == templates.OverLimit && slices.ContainsFunc(v.Changes.Settings, isMadeUpNumber)
	return Blame{Template: failure.File, Line: r.nameOfLine(failure.File, failure.Offset), IsExcused: isExcused}, true
}

// isMadeUpNumber reports whether a setting may have made a loop longer than any user would.
func isMadeUpNumber(s explore.Setting) bool {
	_, isNumber := s.Value.(float64)
	return isNumber && s.Origin == explore.MadeUp
}

// FindingOfFailure is only for a failure that is reported, since its message takes long to mask.
func (v *Variant) FindingOfFailure() finding.Finding {
	return v.rendering.findingOfFailure(v.Outcome.Failure)
}

// isRefusal reports whether a failure only asks for a value: by required or fail, by giving
// a function one that is absent, or by reading below one that is left empty for the user to fill in.
// To read below a key that the values do not have at all is a fault.
func (r *rendering) isRefusal(failure *templates.Failure) bool {
	name, spelling := r.failsForWant(failure)
	switch {
	case failure.Kind == templates.Demand:
		return true
	case !failure.BelowNil:
		return spelling == "" && (failure.OnNil || name != "")
	}
	return name != "" && slices.ContainsFunc(failure.Callers[0].Paths(), func(path []string) bool {
		at := slices.Index(path, "Values")
		s := r.settingAt(slices.Concat(r.ownerOf(failure).keys, path[at+1:]))
		return at >= 0 && s != nil && isBlank(s.node())
	})
}

// isOfTriedText reports whether a failure is the doing of a text that was tried: it names a made-up one,
// or it is that of an example for tpl which reads a value that goes with it.
func (r *rendering) isOfTriedText(failure *templates.Failure) bool {
	for _, tree := range r.given {
		if tree.explored == nil {
			continue
		}
		for _, s := range tree.settings() {
			text := s.node().Value
			isText := s.node().Tag == yamlnode.StringTag && len(text) > minPart
			isNamed := isText && s.explored().Origin == explore.MadeUp && strings.Contains(failure.Message, text)
			if isNamed || failure.OnNil && failure.Text != "" && strings.Contains(text, "{{") {
				return true
			}
		}
	}
	return false
}

// Replaced gives the value that a path has without the variant, or nil.
func (v *Variant) Replaced(path []string) *yaml.Node {
	for _, s := range v.rendering.settings() {
		if s.tree.explored == nil && slices.Equal(s.path, path) {
			return s.node()
		}
	}
	return nil
}
