package render

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// identity names an object. For a Namespace, the namespace is its own name and the name is empty.
type identity struct {
	kindName
	namespace string
}

type kindName struct {
	kind schema.GroupKind
	name string
}

func identityOf(o *manifest.Object) identity {
	if o.GroupKind() == reftable.Namespace {
		return identity{kindName{kind: reftable.Namespace}, o.Name()}
	}
	return identity{kindName{o.GroupKind(), o.Name()}, o.Namespace()}
}

// resident is an object of the input. One that is dropped still counts as moved, so that references to it follow.
type resident struct {
	identity
	dropped bool
	// systemRole is the Role that a RoleBinding in one of Kubernetes' own namespaces grants.
	systemRole string
	// history is nil unless kustomize passed the object on.
	history *history
}

func residentOf(o *manifest.Object, dropped bool) resident {
	r := resident{identity: identityOf(o), dropped: dropped, history: historyOf(o)}
	inSystem := r.namespace == "kube-system" || r.namespace == "kube-public"
	if inSystem && o.Is(role.Group, "RoleBinding") && yamlnode.TextAt(o.Node, "roleRef", "kind") == role.Kind {
		r.systemRole = yamlnode.TextAt(o.Node, "roleRef", "name")
	}
	return r
}

var role = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "Role"}

// pinnedBindings finds the bindings to Roles that the cluster itself provides. Elsewhere they would grant nothing.
func pinnedBindings(residents []resident) map[identity]bool {
	roles, pinned := map[identity]bool{}, map[identity]bool{}
	for _, r := range residents {
		if r.kind == role {
			roles[r.identity] = true
		}
	}
	for _, r := range residents {
		granted := kindName{role, r.systemRole}
		if r.systemRole != "" && !roles[identity{granted, r.namespace}] && !roles[identity{granted, ""}] {
			pinned[r.identity] = true
		}
	}
	return pinned
}

// move takes objects to another namespace, and the references to them along.
type move struct {
	from, to string
	catalog  *openapi.Catalog
	leaving  departures
	// contested has the names under which objects arrive from several namespaces, each with the namespace of the first.
	contested map[kindName]string
	// vacated has the namespaces that objects leave.
	vacated map[string]bool
	pinned  map[identity]bool
	// resolvable has the identities by which kustomize will find an arriving object at the end of its build.
	resolvable map[identity]bool
	// affixes are those of the kustomization that runs the function.
	affixes host.Affixes
}

func newMove(config *Config, catalog *openapi.Catalog, residents []resident) *move {
	m := &move{from: config.NamespaceFrom, to: config.Namespace, catalog: catalog, leaving: departures{}, contested: map[kindName]string{}}
	m.pinned, m.vacated = pinnedBindings(residents), map[string]bool{}
	if m.from != "" && m.from != m.to {
		m.vacated[m.from] = true
	}
	firsts := make(map[kindName]string, len(residents))
	for _, r := range residents {
		if !r.dropped && m.arrives(r.identity) {
			if first, taken := firsts[r.kindName]; !taken {
				firsts[r.kindName] = r.namespace
			} else if first != r.namespace {
				m.contested[r.kindName] = first
			}
		}
		if !m.moves(r.identity) {
			continue
		}
		if left := cmp.Or(r.namespace, m.from, "default"); left != m.to {
			m.vacated[left] = true
		}
		m.leaving.add(r.identity)
	}
	m.addHistories(residents)
	return m
}

func (m *move) moves(id identity) bool {
	return m.isPlaced(id.kind) && id.namespace != m.to && (m.from == "" || id.namespace == "" || id.namespace == m.from) && !m.pinned[id]
}

// arrives reports whether an object ends up in the new namespace, since it moves or is there already.
func (m *move) arrives(id identity) bool { return m.moves(id) || id.namespace == m.to }

func (m *move) apply(object *manifest.Object, templates []pods.Template) []finding.Finding {
	findings := m.takeReferences(object, templates)
	id := identityOf(object)
	first, isContested := m.contested[id.kindName]
	if isContested && first != id.namespace && object.Name() != "" && m.arrives(id) && m.isPlaced(id.kind) {
		f := object.Finding(finding.Collision, object.Get("metadata", "name"), "the move to %q gives this and the %s %s one identity", m.to, object.Kind, describeLocation(id.kind, first))
		findings = append(findings, f.WithHelp("move one namespace at a time with namespaceFrom"))
	}
	if !m.moves(id) {
		return findings
	}
	if id.namespace == "" && m.catalog.Scope(id.kind) == openapi.UnknownScope {
		f := object.Finding(finding.UnknownScope, object.Get("kind"), "%s was given a namespace, but nothing says that it is namespaced", object.Kind)
		findings = append(findings, f.WithHelp("give its CRD in the input or with --schemas"))
	}
	return append(findings, m.setNamespace(object)...)
}

func (m *move) setNamespace(object *manifest.Object) (findings []finding.Finding) {
	if yamlnode.IsNull(object.Get("metadata")) {
		yamlnode.Set(object.Node, "metadata", yamlnode.NewMapping())
	}
	switch metadata := object.Get("metadata"); {
	case !yamlnode.IsMapping(metadata):
		findings = append(findings, object.Finding(finding.RenderFailed, metadata, "the namespace cannot be set: metadata is %s", yamlnode.Describe(metadata)))
	case object.GroupKind() == reftable.Namespace:
		yamlnode.SetAfter(metadata, "", "name", m.to)
	default:
		yamlnode.SetAfter(metadata, "name", "namespace", m.to)
	}
	return findings
}

// isPlaced reports whether a namespace is part of the identity of the kind's objects.
func (m *move) isPlaced(kind schema.GroupKind) bool {
	return kind == reftable.Namespace || m.catalog.Scope(kind) != openapi.ClusterScoped
}

func describeLocation(kind schema.GroupKind, namespace string) string {
	switch {
	case kind == reftable.Namespace:
		return `"` + namespace + `"`
	case namespace == "":
		return "of the same name without a namespace"
	}
	return `of the same name in "` + namespace + `"`
}
