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

// faults is what keeps one fault from being reported twice.
type faults struct {
	// malformed has the nodes that could not be decoded. orphaned has their parents.
	malformed, orphaned map[*yaml.Node]bool
	// misspelt has the absent fields that an unknown one was meant to be.
	misspelt map[place]bool
	// reported has the index in Findings of each place's error.
	reported map[place]int
	// values has the answers of findValue, by the node that is searched.
	values map[*yaml.Node]map[string]*yaml.Node
}

// ReportFault reports a node that does not fit its type, unless it is known not to.
// A fault without a message only says that the node was not decoded.
func (s *Subject) ReportFault(rule *finding.Rule, fault yamlnode.Fault) {
	if s.malformed[fault.Node] {
		return
	}
	if s.malformed == nil {
		s.malformed, s.orphaned, s.misspelt = map[*yaml.Node]bool{}, map[*yaml.Node]bool{}, map[place]bool{}
	}
	s.malformed[fault.Node] = true
	steps := s.Steps(fault.Node)
	if len(steps) > 0 {
		parent := steps[len(steps)-1].Parent
		s.misspelt[place{parent, fault.Meant}] = fault.Meant != ""
		s.orphaned[parent] = s.orphaned[parent] || !fault.Unknown || fault.Meant != ""
	}
	if _, twice := s.reported[place{node: fault.Node}]; twice || fault.Message == "" {
		return
	}
	switch {
	case !fault.Unknown && s.IsOpaque(fault.Node.Value):
	case s.isGap(fault, steps):
		s.takeAsPartial(steps, "")
	default:
		s.Add(s.Finding(rule, fault.Node, "%s", fault.Message).WithHelp(s.FitHelp(fault.Help)).WithFix(s.fixFor(fault, steps)))
	}
}

// ReportErrors reports errors in upstream's style on the manifest's own fields.
func (s *Subject) ReportErrors(rule *finding.Rule, errs field.ErrorList) {
	// Upstream walks maps, so its order varies.
	errs = slices.Clone(errs)
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field+a.Detail, b.Field+b.Detail) })
	errs = s.withoutGaps(s.withoutWiderLists(errs))
	first := len(s.verdict.Findings)
	for _, err := range errs {
		at := s.locate(err)
		if s.follows(at, err) || s.followsElsewhere(at, err) || s.isFilledInLater(at, err) {
			continue
		}
		path := yamlnode.FormatPath(s.Steps(at.node))
		if at.rest != "" {
			path = strings.TrimPrefix(path+"."+at.rest, ".")
			path = strings.Replace(path, ".[", "[", 1)
		}
		if s.Kind == "Secret" && at.rest == "" && yamlnode.IsNull(at.node) && err.Type == field.ErrorTypeInvalid && !strings.HasPrefix(path, "metadata") {
			path, _, _ = strings.Cut(strings.ReplaceAll(path, "[", "."), ".") // {password:value} is a key without a value
		}
		message := s.word(err, at, path)
		i, twice := s.reported[at]
		// A warning of another rule says something else, and must not hide an error.
		twice = twice && (i >= first || s.verdict.Findings[i].Rule().Severity == finding.Error)
		switch {
		case twice && (i < first || strings.Contains(s.verdict.Findings[i].Message(), apiserver.Detail(err))):
		case twice && len(at.node.Content) == 0:
			own := &s.verdict.Findings[i]
			*own = own.WithMessage(own.Message() + "; " + apiserver.Detail(err))
		default:
			f := s.Finding(rule, at.node, "%s", message).WithField(path)
			if at.rest == "" && isCausedByPlaceholder(at.node, err) {
				f = f.WithHelp(s.FitHelp(yamlnode.PlaceholderHelp))
			}
			s.Add(f)
			if s.reported == nil {
				s.reported = map[place]int{}
			}
			s.reported[at] = len(s.verdict.Findings) - 1
		}
	}
}

// follows reports whether an error is only the consequence of a malformed or opaque value.
func (s *Subject) follows(at place, err *field.Error) bool {
	if err.Type == field.ErrorTypeTooLong && err.Field == "" {
		return false // The size of the whole object does not rest on one value.
	}
	if value, ok := err.BadValue.(string); ok && s.IsOpaque(value) {
		return true
	}
	if strings.HasPrefix(err.Field, "data[") && deployer.GetsDataLater(s.Node) {
		return true
	}
	missing := at.rest != "" && err.Type == field.ErrorTypeRequired
	if !missing && (s.IsOpaque(at.node.Value) || !isScalar(err.BadValue) && s.CountOpaque(at.node) > 0 && err.Type != field.ErrorTypeForbidden) {
		return true
	}
	if s.malformed == nil {
		return false
	}
	absent, _, _ := strings.Cut(strings.ReplaceAll(at.rest, "[", "."), ".")
	if s.misspelt[place{at.node, absent}] || s.orphaned[at.node] && !missing {
		return true
	}
	return s.malformed[s.Node] || slices.ContainsFunc(s.Steps(at.node), func(step yamlnode.Step) bool { return s.malformed[step.Node()] })
}

// ReportWarning reports one of the server's warnings, on the field that it starts with if it does.
func (s *Subject) ReportWarning(rule *finding.Rule, text string) {
	at := s.Get("metadata", "name")
	if path, _, _ := strings.Cut(text, " "); strings.HasSuffix(path, ":") || strings.HasPrefix(path, "spec.") || strings.HasPrefix(path, "metadata.") {
		if reached, _ := s.follow(strings.TrimSuffix(path, ":")); reached != s.Node {
			at = reached
		}
	} else if quoted := quotedText().FindStringSubmatch(text); quoted != nil {
		if named := s.findValue(s.Node, quoted[1]); named != nil {
			at = named
		}
	}
	// A warning about a Secret's content would be false if the content is encrypted, a placeholder or malformed.
	hasUnknownContent := s.Kind == "Secret" && (s.CountOpaque(s.Node) > 0 || s.malformed != nil || deployer.GetsDataLater(s.Node))
	if hasUnknownContent || s.IsOpaque(yamlnode.Text(at)) {
		return
	}
	if s.Kind == "Secret" && strings.HasPrefix(text, "tls: ") {
		text, _, _ = strings.Cut(text, "; found")
		text, _, _ = strings.Cut(text, " after skipping")
	}
	s.Report(rule, at, "%s", apiserver.WithoutClutter(text))
}

// HasErrorAt reports whether the node is already known to be wrong.
func (s *Subject) HasErrorAt(n *yaml.Node) bool {
	_, reported := s.reported[place{node: n}]
	return reported || s.malformed[n]
}

// fixFor gives the one certain remedy of a fault, if it has one. The steps lead to its node.
func (s *Subject) fixFor(fault yamlnode.Fault, steps []yamlnode.Step) finding.Fix {
	n := fault.Node
	switch {
	case len(steps) == 0:
	case s.Group == "rbac.authorization.k8s.io" && steps[0].Key() != "metadata":
		// A rule or a subject that starts to work grants more, and a person should decide that.
	case s.Is("rbac.authorization.k8s.io", "ClusterRole") && (fault.Meant == "labels" || len(steps) > 1 && steps[1].Key() == "labels"):
		// So does a label by which other roles take in this one's rules.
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
