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

// Some renderings are provisional: they use bare defaults, the stub for the release's name, or only some of the
// values. An error that the real release may not have is then only unchecked.

// reviser returns the Revise function for a field's location. s is the setting that the field comes from, or nil.
func (r *rendering) reviser(f field, s *setting) func(finding.Finding) finding.Finding {
	if !r.OnDefaults && !r.lacksValues() && !r.hasStubName() {
		return nil
	}
	return func(found finding.Finding) finding.Finding {
		switch {
		case found.FaultyPart() == finding.OfKey:
			return found
		case r.lacksValues() && r.hidesPlaceholder(f):
			return r.uncheckedIfValuesMissing(found.WithMessage(found.Message() + "; it is made from a placeholder"))
		case found.Rule().Severity != finding.Error:
			return found
		case r.hasStubName() && isDueToStubName(f, found):
			return uncheckedForStubName(found)
		case r.hasStubName() && mentionsStarter(f, found):
			const help = "the chart is a starter, in which helm create fills in " + starterName
			return found.WithRule(finding.Unchecked).WithHelp(help)
		case r.lacksValuesFile() && r.mayBeFixedByValues(f, s, found):
			return r.uncheckedIfValuesMissing(found)
		case !r.OnDefaults:
			return found
		}
		if name := cmp.Or(r.blankIn(f, s), r.blankBelow(f, found.Message())); name != "" {
			return r.uncheckedIfValuesMissing(found.WithMessage(found.Message() + "; " + name + " is empty"))
		}
		return found
	}
}

// uncheckedIfValuesMissing takes an error that other values could fix. If values are missing, it makes it unchecked.
func (r *rendering) uncheckedIfValuesMissing(f finding.Finding) finding.Finding {
	switch {
	case r.OnDefaults:
		f = f.WithRule(finding.Unchecked).WithMessage(f.Message() + "; give values with --values or --set")
		f = f.WithHelp("or put them into ci/NAME-values.yaml, which lint tries by itself")
		return f.WithMissingInput(r.Chart, finding.GiveValues)
	case r.lacksValues():
		return f.WithRule(finding.Unchecked).WithHelp(cmp.Or(f.Help(), "some of its values are not at hand"))
	}
	return f
}

// lacksValues reports whether some of the release's values are not known.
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

// refusesKnownValue reports whether a chart refuses an empty value for a reason that no placeholder has a part in.
// That is never certain for a subchart, since a placeholder may decide whether it is enabled.
func (r *rendering) refusesKnownValue(failure *templates.Failure) bool {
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

// hidesPlaceholder reports whether a field is made from a placeholder that no longer shows in it,
// as after int or b64enc.
func (r *rendering) hidesPlaceholder(f field) bool {
	if n := f.node(); n != nil && (n.Kind != yaml.ScalarNode || placeholder.In(n.Value, placeholder.Variable)) {
		return false
	}
	q := settingSearch{rendering: r, scope: f.member.keys, names: f.names()}
	isSource := func(s *setting, _ []string) (int, bool) { return 0, r.isPlaceholder(s) && q.names[s.key()] }
	return q.best(isSource) != nil
}

// crossFieldErrors are the API server's errors that depend on other fields than the one they are reported at.
var crossFieldErrors = []validation.ErrorType{
	validation.ErrorTypeRequired,
	validation.ErrorTypeForbidden,
	validation.ErrorTypeNotFound,
}

// mayBeFixedByValues reports whether a values file that is not available may remove an error.
func (r *rendering) mayBeFixedByValues(f field, s *setting, found finding.Finding) bool {
	isReported := func(kind validation.ErrorType) bool { return strings.Contains(found.Message(), kind.String()) }
	n := f.node()
	isAboutCollection := n != nil && n.Kind != yaml.ScalarNode && found.FaultyPart() == finding.OfValue
	switch {
	case isAboutCollection || slices.ContainsFunc(crossFieldErrors, isReported):
		return true
	case s != nil:
		return r.mayBeReplaced(s)
	}
	return f.names()["Values"] || r.blankIn(f, nil) != ""
}

// stubName is the name that helm template gives a release.
const stubName = "release-name"

// starterName is the placeholder in a starter chart that helm create replaces with the new chart's name.
const starterName = "<CHARTNAME>"

func mentionsStarter(f field, found finding.Finding) bool {
	return strings.Contains(strings.ToUpper(found.Message()+yamlnode.Text(f.node())), starterName)
}

// hasStubName reports whether the release only has stubName because nobody has named it yet.
// It is false for a kustomization's chart, whose objects really do get that name.
func (r *rendering) hasStubName() bool { return r.Name == "" && r.Location.File == "" }

// lengthLimit finds the limit in the server's messages.
var lengthLimit = lazy.Regexp(`(?:more|longer) than (\d+) (?:char|byte)`)

// cutLength is the length at which charts cut their names.
const cutLength = 63

// isDueToStubName reports whether a name would be short enough without stubName, or has been cut because of it.
// Most charts add no prefix to their own name if the release is named after them.
func isDueToStubName(f field, found finding.Finding) bool {
	name := yamlnode.Text(f.node())
	if !strings.Contains(name, stubName) || hasOddCharacters(name) {
		return false
	}
	if limit := lengthLimit().FindStringSubmatch(found.Message()); limit != nil {
		longest, _ := strconv.Atoi(limit[1])
		return len(name)-strings.Count(name, stubName)*len(stubName+"-") <= longest
	}
	return len(name) == cutLength || len(name) == cutLength-len("-")
}

// refusesStubName reports whether a chart's own refusal is under a condition on the release's name.
func (r *rendering) refusesStubName(failure *templates.Failure) bool {
	if !r.hasStubName() || len(failure.Callers) == 0 {
		return false
	}
	names := templates.Names{}
	names.AddNode(failure.Callers[0].Condition())
	return names["Release"] && names["Name"]
}

func uncheckedForStubName(f finding.Finding) finding.Finding {
	f = f.WithRule(finding.Unchecked).WithMessage(f.Message() + "; that depends on the release's name")
	return f.WithHelp("give the real one with --release-name")
}
