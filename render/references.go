package render

import (
	"fmt"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/openapi"
)

// moveReferences rewrites the references that follow the move,
// and reports what still names a namespace that objects leave.
func (m *move) moveReferences(object *manifest.Object, templates []pods.Template) (findings []finding.Finding) {
	refs := reftable.Of(object, templates)
	for _, ref := range refs {
		switch {
		case ref.Move == nil:
		case m.follows(ref, object):
			ref.Move(m.to)
		case ref.Kind == reftable.Namespace && m.leaving.from(ref.Name, anyObject):
			const message = "this still selects namespace %q, although its objects move to %q"
			const help = "set namespaceFrom, or add the Namespace to the input, to make it follow"
			f := object.Finding(finding.ReferenceStays, ref.Node, message, ref.Name, m.to)
			findings = append(findings, f.WithHelp(help))
		}
	}
	if len(m.vacated) == 0 {
		return findings
	}
	isCustom := !m.catalog.Lookup(object.GroupVersionKind).BuiltIn() && object.Group != manifest.CRDKind.Group
	search := reftable.Search{Namespaces: m.vacated, Known: refs, Custom: isCustom}
	for _, ref := range search.Mentions(object, templates) {
		if ref.Kind == reftable.Namespace || m.follows(ref, object) {
			findings = append(findings, m.staleMention(object, ref))
		}
	}
	return findings
}

// staleMention reports free text that names a namespace that objects leave.
func (m *move) staleMention(object *manifest.Object, ref reftable.Ref) finding.Finding {
	named := fmt.Sprintf("namespace %q", ref.Namespace)
	mover := "its objects move"
	help := "free text is never rewritten; patch it"
	switch {
	case secret.Is(object.Node):
		named = "the old namespace"
	case ref.Name == "":
	case ref.Kind == reftable.Service:
		named = ref.Name + "." + ref.Namespace + ".svc"
		mover = "that Service moves"
		help += ", or use the Service's short name"
	case ref.Kind == reftable.ServiceAccount:
		named = ref.Namespace + "/" + ref.Name
		mover = "that ServiceAccount moves"
	default:
		named = ref.Namespace + "/" + ref.Name
		mover = "that object moves"
	}
	const message = "this still names %s, although %s to %q"
	return object.Finding(finding.ReferenceStays, ref.Node, message, named, mover, m.to).WithHelp(help)
}

// follows reports whether a reference must be changed because its target moves.
func (m *move) follows(ref reftable.Ref, referrer *manifest.Object) bool {
	target := kindName{ref.Kind, ref.Name}
	switch {
	case ref.Kind == reftable.Namespace:
		return ref.Name != "" && (ref.Name == m.from || m.leaving.from(ref.Name, kindName{kind: reftable.Namespace}))
	case ref.Namespace == "":
		// A namespaced referrer needs no change: an empty namespace means the referrer's own.
		isDefault := ref.Kind == reftable.ServiceAccount && ref.Name == "default" && m.leaving.from("", anyObject)
		return (m.leaving.from(anyNamespace, target) || isDefault) &&
			m.catalog.Scope(referrer.GroupKind()) == openapi.ClusterScoped
	case ref.Kind == reftable.ServiceAccount && (ref.Name == "default" || ref.Name == "") && m.vacated[ref.Namespace]:
		return true
	case m.leaving.from(ref.Namespace, target):
		return true
	case !m.leaving.from("", target):
		return false
	case ref.Name == "" || ref.Guess:
		// These references are too vague to be matched with an object that has no namespace.
		return m.vacated[ref.Namespace]
	}
	return m.from == "" || ref.Namespace == m.from
}
