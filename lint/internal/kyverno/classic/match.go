package classic

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// block is a rule's match or exclude, or an exception's match.
type block struct {
	Any []filter `json:"any"`
	All []filter `json:"all"`
	// A block with neither list is itself one filter.
	filter
}

// filter selects the requests that meet all of its fields.
type filter struct {
	Resources    resources        `json:"resources"`
	Roles        []string         `json:"roles"`
	ClusterRoles []string         `json:"clusterRoles"`
	Subjects     []rbacv1.Subject `json:"subjects"`
}

type resources struct {
	Kinds             kinds                 `json:"kinds"`
	Operations        []admission.Operation `json:"operations"`
	Name              string                `json:"name"`
	Names             []string              `json:"names"`
	Annotations       map[string]string     `json:"annotations"`
	Selector          *metav1.LabelSelector `json:"selector"`
	Namespaces        []string              `json:"namespaces"`
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
}

// purpose is what a block is used for: a rule's match, a rule's exclude, or an exception's match.
type purpose int

const (
	toMatch purpose = iota
	toExclude
	toExcept
)

func (b *block) filters() []filter { return slices.Concat(b.Any, b.All, []filter{b.filter}) }

func (b *block) kinds() (all kinds) {
	for _, f := range b.filters() {
		all = append(all, f.Resources.Kinds...)
	}
	return all
}

func (b *block) selects(r *policy.Request, use purpose) policy.Answer {
	ask := func(f filter) policy.Answer { return f.selects(r, use) }
	switch {
	case len(b.Any) > 0:
		return policy.AnyOf(b.Any, ask)
	case len(b.All) > 0:
		return policy.AllOf(b.All, ask)
	}
	return ask(b.filter)
}

func (f *filter) namesUsers() bool { return len(f.Roles)+len(f.ClusterRoles)+len(f.Subjects) > 0 }

func (f *filter) isEmpty() bool {
	res := &f.Resources
	return len(res.Kinds)+len(res.Operations)+len(res.Namespaces) == 0 &&
		res.NamespaceSelector == nil && !res.picksObjects() && !f.namesUsers()
}

// picksObjects reports whether the filter selects objects by name, annotation or label.
func (res *resources) picksObjects() bool {
	return res.Name != "" || len(res.Names) > 0 || res.Annotations != nil || res.Selector != nil
}

func (f *filter) selects(r *policy.Request, use purpose) policy.Answer {
	res := &f.Resources
	// Kyverno does not read an exception's operations.
	isOtherOperation := use != toExcept && len(res.Operations) > 0 && !slices.Contains(res.Operations, r.Operation)
	if f.isEmpty() || isOtherOperation {
		return policy.No
	}
	result := policy.Yes
	if len(res.Kinds) > 0 {
		result = res.Kinds.selects(r.Kind)
	}
	if result != policy.No && res.picksObjects() {
		result = result.And(res.selectsObject(r))
	}
	if result != policy.No {
		result = result.And(res.selectsNamespace(r, use))
	}
	if f.namesUsers() {
		result = result.And(policy.Maybe(policy.ErrUser))
	}
	return result
}

func (res *resources) selectsObject(r *policy.Request) policy.Answer {
	object := unstructured.Unstructured{Object: r.Object()}
	name := cmp.Or(object.GetName(), object.GetGenerateName())
	result := hasPairs(res.Annotations, object.GetAnnotations()).And(hasLabels(res.Selector, object.GetLabels()))
	if res.Name != "" {
		result = result.And(matchesWildcard(res.Name, name))
	}
	return result.And(matchesAnyWildcard(res.Names, name))
}

func (res *resources) selectsNamespace(r *policy.Request, use purpose) policy.Answer {
	if r.IsNamespace() {
		if res.NamespaceSelector != nil && use != toExcept {
			return policy.No
		}
		return matchesAnyWildcard(res.Namespaces, r.Name)
	}
	selected := namespaces{Names: res.Namespaces, Selector: res.NamespaceSelector}
	switch {
	case use == toMatch:
		return selected.includes(r)
	case res.picksObjects():
		// The filter names this very object, so it is probably meant for it. An open namespace stays unknown.
		return selected.contains(r)
	}
	return selected.exempts(r)
}
