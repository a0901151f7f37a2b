package crossref

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
)

const rbacGroup = "rbac.authorization.k8s.io"

// rbac checks the resources that roles name against the catalog.
type rbac struct {
	kinds func() []*openapi.Kind
	// advice remembers the answer for each resource and list of groups.
	advice sync.Map
}

func newRBAC(catalog *openapi.Catalog) *rbac { return &rbac{kinds: sync.OnceValue(catalog.Kinds)} }

// authorizedOnly are the resources that the authorizer checks although no API serves them.
var authorizedOnly = []string{"users", "groups", "uids", "userextras", "signers", "podsecuritypolicies", "*"}

func (r *rbac) check(s *check.Subject) {
	if s.Group != rbacGroup {
		return
	}
	rules := yamlnode.Items(s.Get("rules"))
	for _, rule := range rules {
		groups := textsAt(rule, "apiGroups")
		yamlnode.Select(rule, []string{"resources", "*"}, func(n *yaml.Node) {
			resource, _, _ := strings.Cut(n.Value, "/")
			if isImpersonation(rule, resource) {
				return
			}
			// A role that serves old clusters too, or that was mended by adding a rule, still grants what it means to.
			grants := func(other *yaml.Node) bool {
				return (slices.Contains(groups, "extensions") || hasVerbsOf(other, rule)) && slices.Contains(textsAt(other, "resources"), n.Value) &&
					r.adviceFor(resource, textsAt(other, "apiGroups")) == ""
			}
			if help := r.adviceFor(resource, groups); help != "" && !slices.ContainsFunc(rules, grants) {
				s.Add(s.Finding(unknownResource, n, "no resource %q is in the rule's API groups, so this grants nothing", resource).WithHelp(help))
			}
		})
	}
}

func hasVerbsOf(rule, other *yaml.Node) bool {
	verbs := textsAt(rule, "verbs")
	return slices.Contains(verbs, "*") || !slices.ContainsFunc(textsAt(other, "verbs"), func(verb string) bool { return !slices.Contains(verbs, verb) })
}

// isImpersonation reports whether a rule grants constrained impersonation, whose resources only the authorizer knows in that group.
func isImpersonation(rule *yaml.Node, resource string) bool {
	impersonates := func(verb string) bool { return verb == "*" || strings.HasPrefix(verb, "impersonate:") }
	return (resource == "serviceaccounts" || resource == "nodes") &&
		slices.Contains(textsAt(rule, "apiGroups"), "authentication.k8s.io") && slices.ContainsFunc(textsAt(rule, "verbs"), impersonates)
}

func textsAt(rule *yaml.Node, key string) (texts []string) {
	for _, item := range yamlnode.Items(yamlnode.Get(rule, key)) {
		texts = append(texts, yamlnode.Text(item))
	}
	return texts
}

func (r *rbac) adviceFor(resource string, groups []string) string {
	key := strings.Join(append([]string{resource}, groups...), "\n")
	help, ok := r.advice.Load(key)
	if !ok {
		help, _ = r.advice.LoadOrStore(key, r.advise(resource, groups))
	}
	return help.(string)
}

// advise is empty unless the resource is surely in none of the groups.
func (r *rbac) advise(resource string, groups []string) string {
	if len(groups) == 0 || resource == "" || slices.Contains(authorizedOnly, resource) || placeholder.In(resource+strings.Join(groups, ""), placeholder.Any) {
		return ""
	}
	inGroups := func(kind *openapi.Kind) bool {
		return slices.Contains(groups, kind.Group) || slices.Contains(groups, "*")
	}
	// A group with a dot that is not built in may have resources that no CRD here shows.
	allKnown := !slices.ContainsFunc(groups, func(group string) bool {
		return group == "*" || strings.Contains(group, ".") && !strings.Contains(group, "/") &&
			!slices.ContainsFunc(r.kinds(), func(kind *openapi.Kind) bool { return kind.Group == group && kind.BuiltIn() })
	})
	var named, elsewhere *openapi.Kind
	var plurals []string
	for _, kind := range r.kinds() {
		spelt := kind.Plural != "" && (strings.EqualFold(resource, kind.Plural) || strings.EqualFold(resource, kind.Kind) ||
			resource == kind.Singular || slices.Contains(kind.ShortNames, resource) || resource == kind.Plural+"."+kind.Group)
		switch {
		case inGroups(kind) && resource == kind.Plural:
			return ""
		case inGroups(kind) && spelt:
			named = kind
		case inGroups(kind):
			plurals = append(plurals, kind.Plural)
		case spelt && (elsewhere == nil || kind.BuiltIn() && !elsewhere.BuiltIn()):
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
