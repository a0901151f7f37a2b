package gatekeeper

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

// review is a request, or an object that an ExpansionTemplate has generated from one.
type review struct {
	*policy.Request
	isGenerated bool
}

func isUnfilled(text string) bool { return expr.Unfilled(text) != nil }

// isListed decides whether an item is "*" or matches. If none does and an item has a ${variable}, it is unknown.
func isListed(list []string, matches func(item string) bool) policy.Answer {
	return policy.AnyOf(list, func(item string) policy.Answer {
		if isUnfilled(item) {
			return policy.Maybe(policy.ErrUnfilled)
		}
		return policy.Known(item == "*" || matches(item))
	})
}

// match is the spec.match of a constraint or a mutator.
type match struct {
	Kinds              []KindSet             `json:"kinds"`
	Scope              string                `json:"scope"`
	Source             string                `json:"source"`
	Name               string                `json:"name"`
	Namespaces         namespaces            `json:"namespaces"`
	ExcludedNamespaces namespaces            `json:"excludedNamespaces"`
	LabelSelector      *metav1.LabelSelector `json:"labelSelector"`
	NamespaceSelector  *metav1.LabelSelector `json:"namespaceSelector"`
}

// KindSet is an item of match.kinds. An empty list matches everything.
type KindSet struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
}

// Has reports whether the set is sure to contain a kind.
func (s KindSet) Has(kind schema.GroupKind) bool { return s.matches(kind) == policy.Yes }

func (s KindSet) matches(kind schema.GroupKind) policy.Answer {
	has := func(list []string, name string) policy.Answer {
		return policy.Known(len(list) == 0).Or(isListed(list, func(item string) bool { return item == name }))
	}
	return has(s.Kinds, kind.Kind).And(has(s.APIGroups, kind.Group))
}

func (m *match) matches(r review) policy.Answer {
	answer := m.matchesKind(r.Kind.GroupKind())
	if answer == policy.No || !m.matchesSource(r) || !m.matchesScope(r) {
		return policy.No
	}
	answer = answer.And(m.Namespaces.includes(r.Request)).And(m.ExcludedNamespaces.doesNotExclude(r.Request))
	if answer == policy.No {
		return policy.No // Returning here saves converting the object.
	}
	return answer.And(m.matchesName(r)).
		And(selectsObject(m.LabelSelector, r.Request)).
		And(selectsNamespace(m.NamespaceSelector, r.Request))
}

func (m *match) matchesKind(kind schema.GroupKind) policy.Answer {
	if len(m.Kinds) == 0 {
		return policy.Yes
	}
	return policy.AnyOf(m.Kinds, func(set KindSet) policy.Answer { return set.matches(kind) })
}

func (m *match) matchesSource(r review) bool {
	return (m.Source != "Generated" || r.isGenerated) && (m.Source != "Original" || !r.isGenerated)
}

func (m *match) matchesScope(r review) bool {
	return (m.Scope != "Cluster" || r.Namespace == "") && (m.Scope != "Namespaced" || r.Namespace != "")
}

func (m *match) matchesName(r review) policy.Answer {
	if isUnfilled(m.Name) {
		return policy.Maybe(policy.ErrUnfilled)
	}
	if m.Name == "" || matchesWildcard(m.Name, r.Name) {
		return policy.Yes
	}
	prefix, _, _ := unstructured.NestedString(r.Object(), "metadata", "generateName")
	return policy.Known(strings.HasSuffix(m.Name, "*") && matchesWildcard(m.Name, prefix))
}

func selectsObject(selector *metav1.LabelSelector, r *policy.Request) policy.Answer {
	if selector.Size() > 0 && isUnfilled(selector.String()) {
		return policy.Maybe(policy.ErrUnfilled)
	}
	return policy.Known(r.HasLabels(selector))
}

func selectsNamespace(selector *metav1.LabelSelector, r *policy.Request) policy.Answer {
	if selector.Size() > 0 && isUnfilled(selector.String()) {
		return policy.Maybe(policy.ErrUnfilled)
	}
	return policy.AnswerOf(r.InNamespaces(selector))
}

// matchesWildcard matches a name against a pattern that may have a * at either end.
func matchesWildcard(pattern, name string) bool {
	rest, anyStart := strings.CutPrefix(pattern, "*")
	rest, anyEnd := strings.CutSuffix(rest, "*")
	switch {
	case anyStart && anyEnd:
		return strings.Contains(name, rest)
	case anyStart:
		return strings.HasSuffix(name, rest)
	case anyEnd:
		return strings.HasPrefix(name, rest)
	}
	return name == rest
}

// namespaces is a list of wildcards for namespaces. A Namespace is matched by its own name.
// Any other cluster-scoped object passes every list, whether it includes or excludes.
type namespaces []string

func (list namespaces) has(name string) policy.Answer {
	return isListed(list, func(pattern string) bool { return matchesWildcard(pattern, name) })
}

// namespaceOf returns the namespace that a request is matched by. For a Namespace that is its own name, and for any
// other cluster-scoped object it is empty.
func namespaceOf(r *policy.Request) (name string, isKnown bool) {
	if r.IsNamespace() {
		return r.Name, true
	}
	return r.Namespace, r.NamespaceKnown
}

// includes decides whether a list of included namespaces lets a request through. An empty list includes all.
func (list namespaces) includes(r *policy.Request) policy.Answer {
	name, isKnown := namespaceOf(r)
	switch {
	case len(list) == 0 || name == "" || slices.Contains(list, "*"):
		return policy.Yes
	case !isKnown:
		return policy.Maybe(policy.ErrOpenNamespace)
	case isUnfilled(name):
		return list.has(name).Or(policy.Maybe(policy.ErrUnfilled))
	}
	return list.has(name)
}

// doesNotExclude decides whether a list of excluded namespaces lets a request through.
// An object that leaves its namespace open is excluded only by "*".
func (list namespaces) doesNotExclude(r *policy.Request) policy.Answer {
	name, isKnown := namespaceOf(r)
	switch {
	case name == "":
		return policy.Yes
	case !isKnown:
		return policy.Known(!slices.Contains(list, "*"))
	}
	return list.has(name).Not()
}

// applyTo names the kinds of a mutator or an ExpansionTemplate, without wildcards.
type applyTo []versionedKinds

type versionedKinds struct {
	Groups   []string `json:"groups"`
	Versions []string `json:"versions"`
	Kinds    []string `json:"kinds"`
}

func (list applyTo) has(kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(list, func(set versionedKinds) bool {
		return slices.Contains(set.Kinds, kind.Kind) &&
			slices.Contains(set.Groups, kind.Group) &&
			slices.Contains(set.Versions, kind.Version)
	})
}
