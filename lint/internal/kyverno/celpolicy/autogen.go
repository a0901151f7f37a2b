package celpolicy

import (
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// controllers lists the pod controllers that Kyverno generates rules for by default, by the path of their template.
var controllers = []struct {
	template  string
	resources []string
}{
	{"spec.template", []string{"daemonsets", "deployments", "replicasets", "statefulsets", "jobs"}},
	{"spec.jobTemplate.spec.template", []string{"cronjobs"}},
}

// isOnlyForPods reports whether a policy asks for all pods of some namespaces, and for nothing else.
func isOnlyForPods(match registration.MatchResources) bool {
	if match.ObjectSelector.Size() > 0 || len(match.ExcludeResourceRules) > 0 || len(match.ResourceRules) != 1 {
		return false
	}
	only := match.ResourceRules[0]
	return len(only.ResourceNames) == 0 &&
		slices.Equal(only.APIGroups, []string{""}) &&
		slices.Equal(only.APIVersions, []string{"v1"}) &&
		slices.Equal(only.Resources, []string{"pods"})
}

// generatedRules returns the rules that apply a policy for pods to the pods' controllers.
func (d *definition) generatedRules() (rules []*rule) {
	if !isOnlyForPods(d.MatchConstraints) {
		return nil
	}
	matching := func(groups []string, version string, resources ...string) []registration.NamedRuleWithOperations {
		return []registration.NamedRuleWithOperations{{RuleWithOperations: registration.RuleWithOperations{
			Operations: d.MatchConstraints.ResourceRules[0].Operations,
			Rule:       registration.Rule{APIGroups: groups, APIVersions: []string{version}, Resources: resources},
		}}}
	}
	named := d.Autogen.PodControllers.Controllers
	for _, some := range controllers {
		resources := slices.DeleteFunc(slices.Clone(some.resources), func(resource string) bool {
			return named != nil && !slices.Contains(named, resource)
		})
		rules = append(rules, d.newRule(matching([]string{"apps", "batch"}, "v1", resources...), some.template))
	}
	if d.kind == mutatingKind {
		return rules
	}
	// Any other name is a custom workload, such as "jobsets" or "jobsets.v1alpha2.jobset.x-k8s.io".
	for _, name := range named {
		if parts := strings.SplitN(name, ".", 3); len(parts) == 3 {
			rules = append(rules, &rule{resources: matching(parts[2:], parts[1], parts[0])})
		} else {
			rules = append(rules, &rule{resources: matching([]string{"*"}, "*", name)})
		}
	}
	return rules
}

var (
	validatedField = lazy.Regexp(`(object|oldObject)\.(spec|metadata(?:\.namespace\b)?)`)
	mutatedField   = lazy.Regexp(`\b(object|oldObject|Object)\.(spec|metadata\.labels|metadata\.annotations)`)
	wholeObject    = lazy.Regexp(`^\s*Object\s*\{`)
)

// rewriteValidation makes an expression read the pod template at a path. Like Kyverno, it replaces text.
func rewriteValidation(text, template string) string {
	if template == "" {
		return text
	}
	return validatedField().ReplaceAllStringFunc(text, func(field string) string {
		if strings.HasSuffix(field, ".namespace") {
			return field
		}
		return strings.Replace(field, ".", "."+template+".", 1)
	})
}

// rewriteMutation is rewriteValidation for a mutation. It also wraps an Object{...} in the objects that lead to the
// template, as in Object{spec: Object.spec{template: Object.spec.template{...}}}.
func rewriteMutation(text, template string) string {
	if template == "" {
		return text
	}
	text = mutatedField().ReplaceAllString(text, "${1}."+template+".${2}")
	start := wholeObject().FindString(text)
	end := strings.LastIndex(text, "}")
	if start == "" || end < len(start) {
		return text
	}
	typeName := "Object"
	opening, closing := "Object{", ""
	for field := range strings.SplitSeq(template, ".") {
		typeName += "." + field
		opening += field + ": " + typeName + "{"
		closing += "}"
	}
	return opening + text[len(start):end] + closing + text[end:]
}
