// Package rbac finds the rules of roles that grant nothing, since no cluster has the group or the resource.
package rbac

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
)

var unknownResource = &finding.Rule{
	Name: "ref/rbac-resource", Severity: finding.Warning,
	Reason: "An RBAC rule names a kind, a singular or the wrong API group, and so grants nothing.",
	Remedy: "Use the lower-case plural and the group that slipway api-resources lists.",
}

// Family checks Roles and ClusterRoles.
var Family = check.Family{Rules: []*finding.Rule{unknownResource}, Check: checkRole}

var kindsOf = check.PerCluster(func(v *check.View) []*openapi.Kind { return v.Catalog().Kinds() })

// adviceKey is a resource with the API groups of its rule, which are joined by line breaks to be comparable.
type adviceKey struct{ resource, groups string }

// advice is advise, cached for each cluster.
var advice = check.Derive(func(v *check.View, key adviceKey) string {
	return advise(kindsOf(v), key.resource, strings.Split(key.groups, "\n"))
})

// authorizedOnly are the resources that the authorizer checks although no API serves them.
var authorizedOnly = []string{"users", "groups", "uids", "userextras", "signers", "podsecuritypolicies", "*"}

// checkRole checks the resources and groups that a role names against the catalog.
func checkRole(s *check.Subject) {
	if s.Group != rbacv1.GroupName {
		return
	}
	rules := yamlnode.Items(s.Get("rules"))
	for _, rule := range rules {
		if !checkResources(s, rule, rules) {
			checkGroups(s, rule)
		}
	}
}

// checkResources reports the resources that are in none of a rule's groups, and returns true if there were any.
func checkResources(s *check.Subject, rule *yaml.Node, rules []*yaml.Node) (reported bool) {
	groups := textsAt(rule, "apiGroups")
	yamlnode.Select(rule, []string{"resources", "*"}, func(n *yaml.Node) {
		resource, _, _ := strings.Cut(n.Value, "/")
		if isImpersonation(rule, resource) {
			return
		}
		// A role that serves old clusters too, or that was fixed by adding a rule, still grants what it means to.
		grants := func(other *yaml.Node) bool {
			return (slices.Contains(groups, "extensions") || hasVerbsOf(other, rule)) &&
				slices.Contains(textsAt(other, "resources"), n.Value) &&
				adviceFor(s, resource, textsAt(other, "apiGroups")) == ""
		}
		if help := adviceFor(s, resource, groups); help != "" && !slices.ContainsFunc(rules, grants) {
			const message = "no resource %q is in the rule's API groups, so this grants nothing"
			f := s.Finding(unknownResource, n, message, resource)
			s.Add(f.WithHelp(help))
			reported = true
		}
	})
	return reported
}

// hasVerbsOf reports whether a rule grants every verb that another rule does.
func hasVerbsOf(rule, other *yaml.Node) bool {
	verbs := textsAt(rule, "verbs")
	isLacking := func(verb string) bool { return !slices.Contains(verbs, verb) }
	return slices.Contains(verbs, "*") || !slices.ContainsFunc(textsAt(other, "verbs"), isLacking)
}

// isImpersonation reports whether a rule grants constrained impersonation,
// whose resources only the authorizer knows in that group.
func isImpersonation(rule *yaml.Node, resource string) bool {
	impersonates := func(verb string) bool { return verb == "*" || strings.HasPrefix(verb, "impersonate:") }
	return (resource == "serviceaccounts" || resource == "nodes") &&
		slices.Contains(textsAt(rule, "apiGroups"), "authentication.k8s.io") &&
		slices.ContainsFunc(textsAt(rule, "verbs"), impersonates)
}

func textsAt(rule *yaml.Node, key string) (texts []string) {
	for _, item := range yamlnode.Items(yamlnode.Get(rule, key)) {
		texts = append(texts, yamlnode.Text(item))
	}
	return texts
}

func adviceFor(s *check.Subject, resource string, groups []string) string {
	// With a stray space, the fault is the group's.
	if len(groups) == 0 || strings.ContainsFunc(strings.Join(groups, ""), unicode.IsSpace) {
		return ""
	}
	return advice(s.Cluster, adviceKey{resource, strings.Join(groups, "\n")})
}

// isNameOf reports whether a name is one of the ways in which kubectl lets people refer to a kind.
func isNameOf(kind *openapi.Kind, name string) bool {
	if kind.Plural == "" {
		return false
	}
	return strings.EqualFold(name, kind.Plural) ||
		strings.EqualFold(name, kind.Kind) ||
		name == kind.Singular ||
		slices.Contains(kind.ShortNames, name) ||
		name == kind.Plural+"."+kind.Group
}

// advise returns help for a resource that is certainly in none of the groups, and otherwise "".
func advise(kinds []*openapi.Kind, resource string, groups []string) string {
	if resource == "" || slices.Contains(authorizedOnly, resource) ||
		placeholder.In(resource+strings.Join(groups, ""), placeholder.Any) {
		return ""
	}
	inGroups := func(kind *openapi.Kind) bool {
		return slices.Contains(groups, kind.Group) || slices.Contains(groups, "*")
	}
	// A group with a dot that is not built in may have resources that no CRD here shows.
	allKnown := !slices.ContainsFunc(groups, func(group string) bool {
		return group == "*" || strings.Contains(group, ".") && !strings.Contains(group, "/") &&
			!slices.ContainsFunc(kinds, func(kind *openapi.Kind) bool { return kind.Group == group && kind.BuiltIn() })
	})
	var named, elsewhere *openapi.Kind
	var plurals []string
	for _, kind := range kinds {
		isNamed := isNameOf(kind, resource)
		switch {
		case inGroups(kind) && resource == kind.Plural:
			return ""
		case inGroups(kind) && isNamed:
			named = kind
		case inGroups(kind):
			plurals = append(plurals, kind.Plural)
		case isNamed && (elsewhere == nil || kind.BuiltIn() && !elsewhere.BuiltIn()):
			elsewhere = kind
		}
	}
	switch {
	case named != nil:
		return fmt.Sprintf("RBAC takes the lower-case plural: %q", named.Plural)
	case !allKnown:
		return ""
	case elsewhere != nil:
		return fmt.Sprintf("%q is in the API group %q", elsewhere.Plural, elsewhere.Group)
	}
	return suggest.DidYouMean(resource, plurals)
}
