package gatekeeper

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

// review is a request, or an object that an ExpansionTemplate has generated from one.
type review struct {
	*policy.Request
	isGenerated bool
}

// fit says whether a request meets some conditions. The zero fit is a sure match.
type fit struct {
	isOut bool
	// unsure says why a match is only possible.
	unsure error
}

func fitIf(matches bool) fit { return fit{isOut: !matches} }

func (f fit) isPossible() bool { return !f.isOut }

func (f fit) and(other fit) fit { return fit{f.isOut || other.isOut, cmp.Or(f.unsure, other.unsure)} }

var errPlaceholder = errors.New("it has a ${VAR} that is not filled in")

func isUnfilled(text string) bool { return expr.Unfilled(text) != nil }

// match is the spec.match of a constraint or a mutator.
type match struct {
	Kinds              []KindSet             `json:"kinds"`
	Scope              string                `json:"scope"`
	Source             string                `json:"source"`
	Name               wildcard              `json:"name"`
	Namespaces         wildcards             `json:"namespaces"`
	ExcludedNamespaces wildcards             `json:"excludedNamespaces"`
	LabelSelector      *metav1.LabelSelector `json:"labelSelector"`
	NamespaceSelector  *metav1.LabelSelector `json:"namespaceSelector"`
}

// KindSet is an item of match.kinds. An empty list stands for all.
type KindSet struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
}

// Has reports whether the set has a kind.
func (s KindSet) Has(kind schema.GroupKind) bool {
	has := func(list []string, name string) bool {
		return len(list) == 0 || slices.Contains(list, "*") || slices.Contains(list, name)
	}
	return has(s.Kinds, kind.Kind) && has(s.APIGroups, kind.Group)
}

func (m *match) fit(r review) fit {
	f := m.fitKind(r.Kind.GroupKind())
	if f.isOut || !m.takesSource(r) || !m.takesScope(r) {
		return fitIf(false)
	}
	if f = f.and(m.Namespaces.include(r.Request)).and(m.ExcludedNamespaces.spare(r.Request)); f.isOut {
		return f
	}
	return f.and(m.fitName(r)).
		and(fitLabels(m.LabelSelector, r.Request)).
		and(fitNamespace(m.NamespaceSelector, r.Request))
}

func (m *match) fitKind(kind schema.GroupKind) fit {
	isOpen := func(s KindSet) bool {
		return slices.ContainsFunc(s.Kinds, isUnfilled) || slices.ContainsFunc(s.APIGroups, isUnfilled)
	}
	switch {
	case len(m.Kinds) == 0 || slices.ContainsFunc(m.Kinds, func(s KindSet) bool { return s.Has(kind) }):
		return fitIf(true)
	case slices.ContainsFunc(m.Kinds, isOpen):
		return fit{unsure: errPlaceholder}
	}
	return fitIf(false)
}

func (m *match) takesSource(r review) bool {
	return (m.Source != "Generated" || r.isGenerated) && (m.Source != "Original" || !r.isGenerated)
}

func (m *match) takesScope(r review) bool {
	return (m.Scope != "Cluster" || r.Namespace == "") && (m.Scope != "Namespaced" || r.Namespace != "")
}

func (m *match) fitName(r review) fit {
	if isUnfilled(string(m.Name)) {
		return fit{unsure: errPlaceholder}
	}
	if m.Name == "" || m.Name.matches(r.Name) {
		return fitIf(true)
	}
	prefix, _, _ := unstructured.NestedString(r.Object(), "metadata", "generateName")
	return fitIf(strings.HasSuffix(string(m.Name), "*") && m.Name.matches(prefix))
}

// fitLabels takes an update that matches before or after.
func fitLabels(selector *metav1.LabelSelector, r *policy.Request) fit {
	if selector.Size() == 0 {
		return fitIf(true)
	}
	if isUnfilled(selector.String()) {
		return fit{unsure: errPlaceholder}
	}
	return fitIf(policy.Selects(selector, r.Labels()) ||
		r.Operation == admission.Update && policy.Selects(selector, r.With(r.OldObject()).Labels()))
}

func fitNamespace(selector *metav1.LabelSelector, r *policy.Request) fit {
	if selector.Size() > 0 && isUnfilled(selector.String()) {
		return fit{unsure: errPlaceholder}
	}
	isIn, err := r.InNamespaces(selector)
	return fit{isOut: !isIn && err == nil, unsure: err}
}

// wildcard is a name that may have a * at either end.
type wildcard string

func (w wildcard) matches(name string) bool {
	rest, anyStart := strings.CutPrefix(string(w), "*")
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

// wildcards is a list of namespaces. It takes a Namespace by its name, and any other cluster-scoped object.
type wildcards []wildcard

func (list wildcards) has(name string) bool {
	return slices.ContainsFunc(list, func(w wildcard) bool { return w.matches(name) })
}

func (list wildcards) isUnfilled() bool {
	return slices.ContainsFunc(list, func(w wildcard) bool { return isUnfilled(string(w)) })
}

// namespaceOf is empty for a cluster-scoped object other than a Namespace.
func namespaceOf(r *policy.Request) (name string, isKnown bool) {
	if r.IsNamespace() {
		return r.Name, true
	}
	return r.Namespace, r.NamespaceKnown
}

func (list wildcards) include(r *policy.Request) fit {
	switch name, isKnown := namespaceOf(r); {
	case len(list) == 0 || name == "" || slices.Contains(list, "*") || isKnown && list.has(name):
		return fitIf(true)
	case !isKnown:
		return fit{unsure: policy.ErrOpenNamespace}
	case list.isUnfilled() || isUnfilled(name):
		return fit{unsure: errPlaceholder}
	}
	return fitIf(false)
}

// spare matches what the list does not exclude, as is taken of an object that leaves its namespace open.
func (list wildcards) spare(r *policy.Request) fit {
	switch name, isKnown := namespaceOf(r); {
	case name == "":
		return fitIf(true)
	case slices.Contains(list, "*") || isKnown && list.has(name):
		return fitIf(false)
	case isKnown && list.isUnfilled():
		return fit{unsure: errPlaceholder}
	}
	return fitIf(true)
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
