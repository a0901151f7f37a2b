package deploy

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/lifecycle"
	"github.com/slipway-krm/slipway/openapi"
)

// kindLists are the whitelist and the blacklist of a project for one scope: namespaced or cluster-wide kinds.
type kindLists struct {
	whitelist, blacklist []listedKind
	// lacksWhitelist means that there is no whitelist, and that all kinds are therefore permitted.
	lacksWhitelist bool
}

// listedKind is an entry of such a list. Each field is a pattern, and an empty name matches any.
type listedKind struct{ group, kind, name string }

// The scopes. Each is the prefix of the keys of its two lists, as in clusterResourceWhitelist.
const (
	clusterWide = "clusterResource"
	namespaced  = "namespaceResource"
)

// kindListsIn reads the lists of one scope. A project permits no cluster-wide kind unless it lists it.
func kindListsIn(spec *yaml.Node, scope string) kindLists {
	read := func(key string) (listed []listedKind) {
		for _, entry := range yamlnode.Items(yamlnode.Get(spec, scope+key)) {
			item := listedKind{group: yamlnode.TextAt(entry, "group"), kind: yamlnode.TextAt(entry, "kind")}
			if scope == clusterWide {
				item.name = yamlnode.TextAt(entry, "name")
			}
			listed = append(listed, item)
		}
		return listed
	}
	return kindLists{
		whitelist:      read("Whitelist"),
		blacklist:      read("Blacklist"),
		lacksWhitelist: scope == namespaced && yamlnode.IsNull(yamlnode.Get(spec, scope+"Whitelist")),
	}
}

func matchesPattern(pattern, text string) bool {
	isMatch, _ := path.Match(pattern, text) // a malformed pattern matches nothing
	return isMatch
}

func hasKind(list []listedKind, kind schema.GroupKind, name string) bool {
	return slices.ContainsFunc(list, func(item listedKind) bool {
		return matchesPattern(item.kind, kind.Kind) &&
			matchesPattern(item.group, kind.Group) &&
			matchesPattern(cmp.Or(item.name, "*"), name)
	})
}

func (l kindLists) denies(kind schema.GroupKind, name string) bool {
	return hasKind(l.blacklist, kind, name)
}

func (l kindLists) permits(kind schema.GroupKind, name string) bool {
	return (l.lacksWhitelist || hasKind(l.whitelist, kind, name)) && !l.denies(kind, name)
}

func (l kindLists) hasNames() bool {
	hasName := func(item listedKind) bool { return item.name != "" }
	return slices.ContainsFunc(l.whitelist, hasName) || slices.ContainsFunc(l.blacklist, hasName)
}

// nearMiss describes an entry of the whitelist that was likely meant for a kind. It is empty if there is none.
func (l kindLists) nearMiss(kind schema.GroupKind) string {
	for _, item := range l.whitelist {
		isGroup := matchesPattern(item.group, kind.Group)
		isKind := matchesPattern(item.kind, kind.Kind)
		switch {
		case isGroup && isKind:
			return "has the kind only for the name " + item.name
		case item.kind == kind.Kind, isKind && suggest.Nearest(item.group, []string{kind.Group}) != "":
			return "has the group " + strconv.Quote(item.group) + " for it"
		case isGroup && suggest.Nearest(item.kind, []string{kind.Kind}) != "":
			return "has the kind " + strconv.Quote(item.kind)
		}
	}
	return ""
}

// checkCreatedNamespace checks that a project permits the Namespace that CreateNamespace=true asks for.
// Argo CD applies that Namespace if it is absent, or if the Application manages its metadata.
func (r *relation) checkCreatedNamespace(projects []*project, name, namespace string) {
	option := lifecycle.CreateNamespaceOption(r.get("spec"))
	if option == nil || namespace == "" || r.subject().IsOpaque(namespace) {
		return
	}
	kind := schema.GroupKind{Kind: "Namespace"}
	if !allForbidKind(projects, clusterWide, kind, namespace) {
		return
	}
	isBuiltIn := namespace == metav1.NamespaceDefault || strings.HasPrefix(namespace, "kube-")
	switch {
	case !yamlnode.IsNull(r.get("spec", "syncPolicy", "managedNamespaceMetadata")):
		r.reportKind(option, projects, name, clusterWide, kind, namespace)
	case !isBuiltIn && !hasGlobalProjects(r.Run) && len(r.Run.AllObjects().Named(kind, namespace)) == 0:
		const message = "Namespace %q is not in the cluster, and the project %q does not permit Argo CD to create it"
		const help = "add the kind to its clusterResourceWhitelist; " + check.MadeElsewhereHelp
		r.report(finding.MissingObject, option, help, message, namespace, name)
	}
}

// checkDeployedKind checks that the project of an object's Application permits the object's kind.
// A kind of unknown scope is reported only if it is forbidden in both scopes.
func (r *relation) checkDeployedKind(name string) {
	e := r.entry
	projects := allProjects(r.Run).candidatesFor(e.Unit().Parent, name)
	scope, other := namespaced, clusterWide
	if e.Scope == openapi.ClusterScoped {
		scope, other = other, scope
	}
	isForbidden := func(scope string) bool { return allForbidKind(projects, scope, e.GroupKind(), e.Name) }
	if !isForbidden(scope) || e.Scope == openapi.UnknownScope && !isForbidden(other) {
		return
	}
	// With a name that is filled in later, it is not known whether an entry for some names matches.
	listsNames := func(p *project) bool { return p.kinds[scope].hasNames() }
	dependsOnName := r.subject().IsOpaque(e.Name) && slices.ContainsFunc(projects, listsNames)
	if !dependsOnName && hook.SyncOf(e.Object()).Phase() != "" {
		r.reportKind(r.get("kind"), projects, name, scope, e.GroupKind(), e.Name)
	}
}

func allForbidKind(projects []*project, scope string, kind schema.GroupKind, name string) bool {
	return allForbid(projects, func(p *project) bool { return p.isUnknown || p.kinds[scope].permits(kind, name) })
}

// reportKind reports which list forbids a kind. A global project can extend a whitelist, but not shorten a blacklist.
func (r *relation) reportKind(
	at *yaml.Node, projects []*project, project, scope string, kind schema.GroupKind, name string,
) {
	const message = "the project %q does not permit the kind %s"
	lists := projects[0].kinds[scope]
	switch near := lists.nearMiss(kind); {
	case lists.denies(kind, name):
		r.report(finding.GitOpsInvalid, at, "its "+scope+"Blacklist has it", message, project, kind)
	case hasGlobalProjects(r.Run):
		const uncertain = "the project %q does not list the kind %s, but a global project may permit it"
		r.report(finding.Unchecked, at, "", uncertain, project, kind)
	case near != "":
		r.report(finding.GitOpsInvalid, at, "its "+scope+"Whitelist "+near, message, project, kind)
	default:
		r.report(finding.GitOpsInvalid, at, "add it to the project's "+scope+"Whitelist", message, project, kind)
	}
}
