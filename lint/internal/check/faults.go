package check

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
)

// knownFaults remembers what is already known to be wrong with an object, so that one mistake is reported only once.
type knownFaults struct {
	// malformed contains the nodes that could not be decoded.
	malformed map[*yaml.Node]bool
	// hasMalformedChild contains the parents of the malformed nodes, except where the node is only a superfluous field.
	hasMalformedChild map[*yaml.Node]bool
	// misspelt contains the fields that are absent because their key has a typo.
	misspelt map[fieldRef]bool
	// reported maps each field that has an error to the index of that error in the verdict's Findings.
	reported map[fieldRef]int
	// values caches the answers of findValue, by the node that is searched.
	values map[*yaml.Node]map[string]*yaml.Node
}

// ReportFault reports a node that does not fit its type, unless that has been reported already.
// A fault without a message only records that the node was not decoded.
func (s *Subject) ReportFault(rule *finding.Rule, fault yamlnode.Fault) {
	if s.malformed[fault.Node] {
		return
	}
	if s.malformed == nil {
		s.malformed = map[*yaml.Node]bool{}
		s.hasMalformedChild = map[*yaml.Node]bool{}
		s.misspelt = map[fieldRef]bool{}
	}
	s.malformed[fault.Node] = true
	steps := s.Steps(fault.Node)
	if len(steps) > 0 {
		parent := steps[len(steps)-1].Parent
		s.misspelt[fieldRef{parent, fault.Meant}] = fault.Meant != ""
		s.hasMalformedChild[parent] = s.hasMalformedChild[parent] || !fault.Unknown || fault.Meant != ""
	}
	if _, isReported := s.reported[fieldRef{node: fault.Node}]; isReported || fault.Message == "" {
		return
	}
	switch {
	case !fault.Unknown && s.IsOpaque(fault.Node.Value):
	case s.isSignOfPartial(fault, steps):
		s.markPartial(steps, "")
	default:
		f := s.Finding(rule, fault.Node, "%s", fault.Message)
		s.Add(f.WithHelp(s.AdjustHelp(fault.Help)).WithFix(s.fixFor(fault, steps)))
	}
}

// ReportErrors reports errors of upstream's validation, each on the field of the manifest that caused it.
func (s *Subject) ReportErrors(rule *finding.Rule, errs field.ErrorList) {
	// Upstream walks maps, so its order varies.
	errs = slices.Clone(errs)
	slices.SortStableFunc(errs, func(a, b *field.Error) int {
		return strings.Compare(a.Field+a.Detail, b.Field+b.Detail)
	})
	errs = s.withoutSignsOfPartial(s.withoutWiderEnums(errs))
	first := len(s.verdict.Findings)
	for _, err := range errs {
		at := s.locate(err)
		if s.isConsequence(at, err) || s.isCausedElsewhere(at, err) || s.isCompletedByKustomize(at, err) {
			continue
		}
		if !s.mergeError(at, err, first) {
			s.addError(rule, at, err)
		}
	}
}

// mergeError folds an error into the finding that its field already has, and reports whether it could.
// The findings from index first on come from the same list of errors as err.
func (s *Subject) mergeError(at fieldRef, err *field.Error, first int) bool {
	i, isReported := s.reported[at]
	if !isReported {
		return false
	}
	earlier := &s.verdict.Findings[i]
	switch {
	case i < first:
		// A warning of another rule says something else, and must not hide an error.
		return earlier.Rule().Severity == finding.Error
	case strings.Contains(earlier.Message(), apiserver.Detail(err)):
		return true
	case len(at.node.Content) == 0:
		*earlier = earlier.WithMessage(earlier.Message() + "; " + apiserver.Detail(err))
		return true
	}
	return false
}

func (s *Subject) addError(rule *finding.Rule, at fieldRef, err *field.Error) {
	path := s.reportedPath(at, err)
	f := s.Finding(rule, at.node, "%s", s.errorMessage(err, at, path)).WithField(path)
	if at.absent == "" && isCausedByPlaceholder(at.node, err) {
		f = f.WithHelp(s.AdjustHelp(yamlnode.PlaceholderHelp))
	}
	s.Add(f)
	if s.reported == nil {
		s.reported = map[fieldRef]int{}
	}
	s.reported[at] = len(s.verdict.Findings) - 1
}

// reportedPath returns the path that a finding shows for the field of an error.
func (s *Subject) reportedPath(at fieldRef, err *field.Error) string {
	path := yamlnode.FormatPath(s.Steps(at.node))
	if at.absent != "" {
		path = strings.TrimPrefix(path+"."+at.absent, ".")
		return strings.Replace(path, ".[", "[", 1)
	}
	// YAML reads {password:value} as one key without a value, so such a key of a Secret must not be shown.
	isBareKey := yamlnode.IsNull(at.node) && err.Type == field.ErrorTypeInvalid
	if s.Kind == "Secret" && isBareKey && !strings.HasPrefix(path, "metadata") {
		return firstKey(path)
	}
	return path
}

// ReportWarning reports one of the server's warnings.
func (s *Subject) ReportWarning(rule *finding.Rule, text string) {
	at := s.locateWarning(text)
	if s.isSecretWithUnknownContent() || s.IsOpaque(yamlnode.Text(at)) {
		return
	}
	if s.Kind == "Secret" && strings.HasPrefix(text, "tls: ") {
		text, _, _ = strings.Cut(text, "; found")
		text, _, _ = strings.Cut(text, " after skipping")
	}
	s.Report(rule, at, "%s", apiserver.WithoutClutter(text))
}

// isSecretWithUnknownContent reports whether the object is a Secret whose content is encrypted, malformed or
// filled in later. The server's warnings about such content would be false.
func (s *Subject) isSecretWithUnknownContent() bool {
	return s.Kind == "Secret" && (s.CountOpaque(s.Node) > 0 || s.malformed != nil || deployer.GetsDataLater(s.Node))
}

// HasErrorAt reports whether the node is already known to be wrong.
func (s *Subject) HasErrorAt(n *yaml.Node) bool {
	_, reported := s.reported[fieldRef{node: n}]
	return reported || s.malformed[n]
}

// fixFor returns the fix for a fault, or the zero Fix unless exactly one is certain. The steps lead to its node.
func (s *Subject) fixFor(fault yamlnode.Fault, steps []yamlnode.Step) finding.Fix {
	n := fault.Node
	isAboutLabels := fault.Meant == "labels" || len(steps) > 1 && steps[1].Key() == "labels"
	switch {
	case len(steps) == 0:
	case s.Group == "rbac.authorization.k8s.io" && steps[0].Key() != "metadata":
	// A rule or a subject that starts to work grants more, and a person should decide that.
	case s.Is("rbac.authorization.k8s.io", "ClusterRole") && isAboutLabels:
		// So does a label by which other roles aggregate this one's rules.
	case fault.Unknown && fault.Meant != "" && fault.Meant == fault.OnlyTypo:
		return finding.Fix{Kind: finding.Rename, Old: steps[len(steps)-1].Key(), New: fault.Meant}
	case n.Kind != yaml.ScalarNode || yamlnode.IsNull(n):
	case fault.Wanted == yamlnode.WantString && n.Tag != yamlnode.StringTag:
		return finding.Fix{Kind: finding.Quote}
	case fault.Wanted == yamlnode.WantInt && n.Tag == yamlnode.StringTag:
		return finding.Fix{Kind: finding.Unquote}
	}
	return finding.Fix{}
}
