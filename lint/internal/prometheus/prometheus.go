// Package prometheus judges alerting and recording rules with Prometheus's own loader.
package prometheus

import (
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/prometheus/prometheus/promql/parser"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var invalidRule = &finding.Rule{
	Name: "prometheus/invalid-rule", Severity: finding.Error,
	Reason: "Prometheus refuses a rule's expression, template or form, and so none of the object's rules is loaded.",
	Remedy: "Correct the rule as the message says.",
}

// Family checks the objects that hold groups of rules.
var Family = check.Family{Rules: []*finding.Rule{invalidRule}, Check: checkRules}

// ruleKinds are the kinds whose spec is a file of rules.
var ruleKinds = []schema.GroupKind{
	{Group: "monitoring.coreos.com", Kind: "PrometheusRule"},
	{Group: "monitoring.rhobs", Kind: "PrometheusRule"},
	{Group: "monitoring.openshift.io", Kind: "AlertingRule"},
	{Group: "monitoring.googleapis.com", Kind: "Rules"},
	{Group: "monitoring.googleapis.com", Kind: "ClusterRules"},
	{Group: "monitoring.googleapis.com", Kind: "GlobalRules"},
}

// promQL enables every optional feature, since a cluster may have turned it on.
var promQL = parser.NewParser(parser.Options{
	EnableExperimentalFunctions:  true,
	ExperimentalDurationExpr:     true,
	EnableExtendedRangeSelectors: true,
	EnableBinopFillModifiers:     true,
})

func checkRules(s *check.Subject) {
	if !slices.Contains(ruleKinds, s.GroupKind()) {
		return
	}
	yamlnode.Select(s.Node, []string{"spec", "groups", "*", "rules", "*"}, func(n *yaml.Node) {
		rule := ruleOf(n)
		errs := rule.Validate(rulefmt.RuleNode{}, model.UTF8Validation, promQL)
		if len(errs) == 0 || breaksSchema(s, n) {
			return
		}
		for _, err := range errs {
			report(s, faultOf(n, err.Unwrap()))
		}
	})
}

func ruleOf(n *yaml.Node) rulefmt.Rule {
	return rulefmt.Rule{
		Record:        yamlnode.TextAt(n, "record"),
		Alert:         yamlnode.TextAt(n, "alert"),
		Expr:          yamlnode.TextAt(n, "expr"),
		For:           durationAt(n, "for"),
		KeepFiringFor: durationAt(n, "keep_firing_for"),
		Labels:        yamlnode.Strings(yamlnode.Get(n, "labels")),
		Annotations:   yamlnode.Strings(yamlnode.Get(n, "annotations")),
	}
}

func durationAt(n *yaml.Node, key string) model.Duration {
	duration, _ := model.ParseDuration(yamlnode.TextAt(n, key)) // the schema's pattern refuses any other text
	return duration
}

// breaksSchema reports whether the rule already has an error, of which Prometheus's would only be a consequence.
func breaksSchema(s *check.Subject, rule *yaml.Node) bool {
	path := yamlnode.FormatPath(s.Steps(rule))
	return s.HasErrorOn(func(field string) bool { return strings.HasPrefix(field, path) })
}

func report(s *check.Subject, f fault) {
	if placeholder.In(yamlnode.Text(f.node), placeholder.Any) {
		if !s.IsOpaque(f.node.Value) {
			s.CountUnjudged()
		}
		return
	}
	found := s.Finding(invalidRule, f.node, "%s", f.message).WithHelp(f.help).OnSubstring(f.substring)
	if language := otherLanguage(s, f); language != "" {
		found = found.WithRule(finding.Unchecked).WithHelp("")
		found = found.WithMessage("the expression is not Prometheus 3's PromQL, and was not checked as " + language)
	}
	s.Add(found)
}

// logPipeline matches what only LogQL has: a filter after a selector that names no metric, or a count of bytes.
var logPipeline = lazy.Regexp(`(?s)(^|[(\s])\{.*}\s*(\||![=~>]\s*["\x60])|\bbytes_(rate|over_time)\s*\(`)

// otherLanguage names the query language of another program that loads these objects, if the expression may be in it.
func otherLanguage(s *check.Subject, f fault) string {
	hasVictoria := func(kind string) bool {
		return len(s.Cluster.Find(schema.GroupKind{Group: "operator.victoriametrics.com", Kind: kind})) > 0
	}
	switch {
	case !f.isSyntaxError:
		return ""
	case logPipeline().MatchString(f.node.Value):
		return "Loki's LogQL"
	case strings.HasSuffix(f.message, `"holt_winters"`):
		return "that of Prometheus 2; holt_winters is now double_exponential_smoothing"
	case hasVictoria("VMAlert") || hasVictoria("VMRule"):
		return "MetricsQL, which this cluster's VictoriaMetrics reads"
	}
	return ""
}
