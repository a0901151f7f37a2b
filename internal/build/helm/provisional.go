package helm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	validation "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Some renderings are provisional: on bare defaults, under the stand-in name, or without all of their values.
// An error that the real release need not have is then only unchecked.

// reviser is the Revise of a field's place. The setting is the one that brought the field in, or nil.
func (r *rendering) reviser(f field, s *setting) func(finding.Finding) finding.Finding {
	if !r.OnDefaults && !r.lacksValues() && !r.hasStandInName() {
		return nil
	}
	return func(found finding.Finding) finding.Finding {
		switch {
		case found.Fault() == finding.OfKey:
			return found
		case r.lacksValues() && r.hidesPlaceholder(f):
			return r.asDemand(found.WithMessage(found.Message() + "; it is made from a placeholder"))
		case found.Rule().Severity != finding.Error:
			return found
		case r.hasStandInName() && isDueToStandInName(f, found):
			return forStandInName(found)
		case r.hasStandInName() && strings.Contains(strings.ToUpper(found.Message()+yamlnode.Text(f.node())), starterName):
			return found.WithRule(finding.Unchecked).WithHelp("the chart is a starter, in which helm create fills in " + starterName)
		case r.lacksValuesFile() && r.mayBeMended(f, s, found):
			return r.asDemand(found)
		case !r.OnDefaults:
			return found
		}
		if name := cmp.Or(r.blankIn(f, s), r.blankBelow(f, found.Message())); name != "" {
			return r.asDemand(found.WithMessage(found.Message() + "; " + name + " is empty"))
		}
		return found
	}
}

// asDemand makes an error that other values could mend a reason to leave the chart unchecked, if those were not given.
func (r *rendering) asDemand(f finding.Finding) finding.Finding {
	switch {
	case r.OnDefaults:
		f = f.WithRule(finding.Unchecked).WithMessage(f.Message() + "; give values with --values or --set")
		return f.WithHelp("or put them into ci/NAME-values.yaml, which lint tries by itself").Lacking(r.Chart, finding.GiveValues)
	case r.lacksValues():
		return f.WithRule(finding.Unchecked).WithHelp(cmp.Or(f.Help(), "some of its values are not at hand"))
	}
	return f
}

func (r *rendering) lacksValues() bool {
	return slices.ContainsFunc(r.Values, func(layer Layer) bool { return layer.Unknown })
}

// lacksValuesFile reports whether any value may be missing, and not only those that have placeholders.
func (r *rendering) lacksValuesFile() bool { return slices.ContainsFunc(r.Values, Layer.isUnknownFile) }

func (layer Layer) isUnknownFile() bool { return layer.Unknown && !layer.Placeholders }

// mayBeReplaced reports whether the real release may have another value than a setting.
func (r *rendering) mayBeReplaced(s *setting) bool {
	return r.isPlaceholder(s) || r.lacksValuesFile() && (!s.isGiven() || s.tree.isBelowUnknown)
}

func (r *rendering) isPlaceholder(s *setting) bool {
	return r.lacksValues() && s.isGiven() && placeholder.In(s.node().Value, placeholder.Variable)
}

// demandsBesidePlaceholders reports whether a chart demands an empty value, when all that is unknown are other values.
// A subchart may be switched on by one of those.
func (r *rendering) demandsBesidePlaceholders(failure *templates.Failure) bool {
	if r.OnDefaults || !r.lacksValues() || r.lacksValuesFile() || len(failure.Callers) == 0 {
		return false
	}
	owner := r.ownerOf(failure)
	if len(owner.keys) > 0 || !r.readsBlank(owner, failure.Callers[0]) {
		return false
	}
	names := templates.Names{}
	for _, caller := range failure.Callers {
		for n := caller; n != nil; n = n.Condition() {
			names.AddNode(n)
		}
	}
	names.AddIncluded(r.templates())
	return !slices.ContainsFunc(r.settings(), func(s *setting) bool { return r.isPlaceholder(s) && names[s.key()] })
}

// hidesPlaceholder reports whether a field is made from a placeholder, and no longer shows that, as after int or b64enc.
func (r *rendering) hidesPlaceholder(f field) bool {
	if n := f.node(); n != nil && (n.Kind != yaml.ScalarNode || placeholder.In(n.Value, placeholder.Variable)) {
		return false
	}
	q := search{rendering: r, scope: f.member.keys, names: f.names()}
	return q.best(func(s *setting, keys []string) (int, bool) { return 0, r.isPlaceholder(s) && q.names[s.key()] }) != nil
}

// names has those of the actions that wrote a field.
func (f field) names() templates.Names {
	names := templates.Names{}
	from, to := f.extent()
	for offset := from; offset < min(to, from+maxTraced); offset++ {
		trace(f.output, offset).addNames(names)
	}
	for _, nodes := range blanksIn(f.output, from, to, nil) {
		if nodes.prints() {
			names.AddNode(nodes[0])
		}
	}
	return names
}

// relations are the server's errors that rest on other fields than the one they stand on.
var relations = []validation.ErrorType{validation.ErrorTypeRequired, validation.ErrorTypeForbidden, validation.ErrorTypeNotFound}

// mayBeMended reports whether a file of values that is not at hand may take an error away.
func (r *rendering) mayBeMended(f field, s *setting, found finding.Finding) bool {
	isRelation := func(kind validation.ErrorType) bool { return strings.Contains(found.Message(), kind.String()) }
	n := f.node()
	switch {
	case slices.ContainsFunc(relations, isRelation), n != nil && n.Kind != yaml.ScalarNode && found.Fault() == finding.OfValue:
		return true
	case s != nil:
		return r.mayBeReplaced(s)
	}
	return f.names()["Values"] || r.blankIn(f, nil) != ""
}

// standInName is the name that helm template gives a release.
const standInName = "release-name"

// starterName stands for the name of the chart that is made from a starter.
const starterName = "<CHARTNAME>"

// hasStandInName is false for a kustomization's chart, whose objects do get that name.
func (r *rendering) hasStandInName() bool { return r.Name == "" && r.Location.File == "" }

// lengthLimit finds the limit in the server's messages.
var lengthLimit = lazy.Regexp(`(?:more|longer) than (\d+) (?:char|byte)`)

// cutLength is the length at which charts cut their names.
const cutLength = 63

// isDueToStandInName reports whether a name would fit without the stand-in, or has been cut because of it.
// Most charts add nothing to their own name for a release that is named after them.
func isDueToStandInName(f field, found finding.Finding) bool {
	name := yamlnode.Text(f.node())
	if !strings.Contains(name, standInName) || hasOddCharacters(name) {
		return false
	}
	if limit := lengthLimit().FindStringSubmatch(found.Message()); limit != nil {
		longest, _ := strconv.Atoi(limit[1])
		return len(name)-strings.Count(name, standInName)*len(standInName+"-") <= longest
	}
	return len(name) == cutLength || len(name) == cutLength-len("-")
}

// refusesStandInName reports whether a chart's own refusal is under a condition on the release's name.
func (r *rendering) refusesStandInName(failure *templates.Failure) bool {
	if !r.hasStandInName() || len(failure.Callers) == 0 {
		return false
	}
	names := templates.Names{}
	names.AddNode(failure.Callers[0].Condition())
	return names["Release"] && names["Name"]
}

func forStandInName(f finding.Finding) finding.Finding {
	f = f.WithRule(finding.Unchecked).WithMessage(f.Message() + "; that depends on the release's name")
	return f.WithHelp("give the real one with --release-name")
}
