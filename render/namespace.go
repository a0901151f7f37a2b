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

// inputObject is what a move needs to know of an object of the input.
type inputObject struct {
	identity
	// dropped objects still count as moved, so that references to them follow.
	dropped bool
	// systemRole is the name of the Role that a RoleBinding in kube-system or kube-public grants.
	systemRole string
	// history is nil unless the object comes from a running kustomize build.
	history *history
}

func inputObjectOf(o *manifest.Object, dropped bool) inputObject {
	obj := inputObject{identity: identityOf(o), dropped: dropped, history: historyOf(o)}
	inSystem := obj.namespace == "kube-system" || obj.namespace == "kube-public"
	if inSystem && o.Is(role.Group, "RoleBinding") && yamlnode.TextAt(o.Node, "roleRef", "kind") == role.Kind {
		obj.systemRole = yamlnode.TextAt(o.Node, "roleRef", "name")
	}
	return obj
}

var role = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "Role"}

// pinnedBindings finds the RoleBindings that must not move, since they grant a Role that the cluster itself
// provides in their namespace. In another namespace they would grant nothing.
func pinnedBindings(objects []inputObject) map[identity]bool {
	roles := map[identity]bool{}
	pinned := map[identity]bool{}
	for _, obj := range objects {
		if obj.kind == role {
			roles[obj.identity] = true
		}
	}
	for _, obj := range objects {
		granted := kindName{role, obj.systemRole}
		if obj.systemRole != "" && !roles[identity{granted, obj.namespace}] && !roles[identity{granted, ""}] {
			pinned[obj.identity] = true
		}
	}
	return pinned
}

// move moves objects to another namespace, and updates the references to them.
type move struct {
	from, to string
	catalog  *openapi.Catalog
	leaving  departures
	// collisions maps each name that arrives from several namespaces to the namespace of the first such object.
	collisions map[kindName]string
	// vacated contains the namespaces that objects leave.
	vacated map[string]bool
	pinned  map[identity]bool
	// resolvable contains the identities by which kustomize will find an arriving object at the end of its build.
	resolvable map[identity]bool
	// affixes are the namePrefix and nameSuffix of the kustomization that runs the function.
	affixes host.Affixes
}

func newMove(config *Config, catalog *openapi.Catalog, objects []inputObject) *move {
	m := &move{
		from:       config.NamespaceFrom,
		to:         config.Namespace,
		catalog:    catalog,
		leaving:    departures{},
		collisions: map[kindName]string{},
		vacated:    map[string]bool{},
		pinned:     pinnedBindings(objects),
	}
	if m.from != "" && m.from != m.to {
		m.vacated[m.from] = true
	}
	firsts := make(map[kindName]string, len(objects))
	for _, obj := range objects {
		if !obj.dropped && m.arrives(obj.identity) {
			if first, taken := firsts[obj.kindName]; !taken {
				firsts[obj.kindName] = obj.namespace
			} else if first != obj.namespace {
				m.collisions[obj.kindName] = first
			}
		}
		if !m.moves(obj.identity) {
			continue
		}
		if left := cmp.Or(obj.namespace, m.from, "default"); left != m.to {
			m.vacated[left] = true
		}
		m.leaving.add(obj.identity)
	}
	m.addHistories(objects)
	return m
}

// moves reports whether an object changes its namespace.
func (m *move) moves(id identity) bool {
	isSelected := m.from == "" || id.namespace == "" || id.namespace == m.from
	return m.hasNamespace(id.kind) && id.namespace != m.to && isSelected && !m.pinned[id]
}

// arrives reports whether an object ends up in the new namespace, since it moves or is there already.
func (m *move) arrives(id identity) bool { return m.moves(id) || id.namespace == m.to }

func (m *move) apply(object *manifest.Object, templates []pods.Template) []finding.Finding {
	findings := m.moveReferences(object, templates)
	id := identityOf(object)
	first, collides := m.collisions[id.kindName]
	if collides && first != id.namespace && object.Name() != "" && m.arrives(id) && m.hasNamespace(id.kind) {
		const message = "the move to %q gives this and the %s %s one identity"
		other := describeOther(id.kind, first)
		f := object.Finding(finding.Collision, object.Get("metadata", "name"), message, m.to, object.Kind, other)
		findings = append(findings, f.WithHelp("move one namespace at a time with namespaceFrom"))
	}
	if !m.moves(id) {
		return findings
	}
	if id.namespace == "" && m.catalog.Scope(id.kind) == openapi.UnknownScope {
		const message = "%s was given a namespace, but nothing says that it is namespaced"
		f := object.Finding(finding.UnknownScope, object.Get("kind"), message, object.Kind)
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
		const message = "the namespace cannot be set: metadata is %s"
		f := object.Finding(finding.RenderFailed, metadata, message, yamlnode.Describe(metadata))
		findings = append(findings, f)
	case object.GroupKind() == reftable.Namespace:
		yamlnode.SetAfter(metadata, "", "name", m.to)
	default:
		yamlnode.SetAfter(metadata, "name", "namespace", m.to)
	}
	return findings
}

// hasNamespace reports whether a namespace is part of the identity of the kind's objects.
func (m *move) hasNamespace(kind schema.GroupKind) bool {
	return kind == reftable.Namespace || m.catalog.Scope(kind) != openapi.ClusterScoped
}

// describeOther returns the words that follow the other object's kind in the message about a collision.
func describeOther(kind schema.GroupKind, namespace string) string {
	switch {
	case kind == reftable.Namespace:
		return `"` + namespace + `"`
	case namespace == "":
		return "of the same name without a namespace"
	}
	return `of the same name in "` + namespace + `"`
}
