package deploy

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/openapi"
)

func (r *relation) checkArgo() {
	if r.entry.GroupKind() == deployer.Application {
		r.checkApplication()
	}
	if owner := r.entry.Unit().Deployer; owner != nil && owner.GroupKind() == deployer.Application {
		r.checkDeployedNamespace(owner)
		r.checkDeployedKind(yamlnode.TextAt(owner.Node, "spec", "project"))
	}
}

// checkApplication checks an Application against what its AppProject permits.
func (r *relation) checkApplication() {
	spec := r.get("spec")
	at := r.get("spec", "destination")
	destination := deployer.ArgoDestinationOf(spec)
	if at != nil && (destination.Server == "") == (destination.Name == "") {
		r.report(finding.GitOpsInvalid, at, "", "the destination must have either a server or a name")
		return
	}
	s := r.subject()
	known := allProjects(r.Run)
	name := yamlnode.Get(spec, "project")
	if yamlnode.Text(name) == "" || s.CountOpaque(name)+s.CountOpaque(at) > 0 {
		return
	}
	if name.Value != deployer.DefaultProject && len(known[name.Value]) == 0 {
		help := cmp.Or(suggest.DidYouMean(name.Value, known.names()), check.MadeElsewhereHelp)
		r.report(finding.MissingObject, name, help, "AppProject %q is not in the cluster", name.Value)
	}
	projects := known.candidatesFor(r.entry.Unit(), name.Value)
	if at != nil && allForbid(projects, func(p *project) bool { return p.permits(destination) }) {
		if slices.ContainsFunc(projects, func(p *project) bool { return p.hasCluster(destination) }) {
			at = cmp.Or(yamlnode.Get(at, "namespace"), at)
		} else {
			at = cmp.Or(yamlnode.Get(at, "server"), yamlnode.Get(at, "name"))
		}
		r.forbid(at, name.Value, "the destination "+describe(destination), "destinations")
	}
	for _, source := range deployer.ArgoSources(spec) {
		url := yamlnode.Get(source, "repoURL")
		if url == nil || s.IsOpaque(url.Value) {
			continue
		}
		if allForbid(projects, func(p *project) bool { return p.permitsSource(url.Value) }) {
			r.forbid(url, name.Value, "the repository "+cache.WithoutCredentials(url.Value), "sourceRepos")
		}
	}
	r.checkOwnNamespace(projects, name.Value)
	r.checkCreatedNamespace(projects, name.Value, destination.Namespace)
}

// checkOwnNamespace checks that a project permits Applications in this one's namespace. It skips the default project,
// since an Application in another namespace may belong to another Argo CD.
func (r *relation) checkOwnNamespace(projects []*project, name string) {
	namespace := knownNamespace(r.entry)
	if name == deployer.DefaultProject || namespace == "" || r.subject().IsOpaque(namespace) {
		return
	}
	if allForbid(projects, func(p *project) bool { return p.permitsApplicationIn(namespace) }) {
		at := cmp.Or(r.get("metadata", "namespace"), r.get("spec", "project"))
		const message = "the project %q does not permit Applications in the namespace %s"
		help := "move it to the project's namespace " + projects[0].namespace +
			", or add this one to the project's sourceNamespaces"
		r.report(finding.GitOpsInvalid, at, help, message, name, namespace)
	}
}

// knownNamespace returns an object's namespace. It returns "" if that may only come from a chart's default values,
// or from a release whose namespace was not given.
func knownNamespace(e *index.Entry) string {
	namespace := cmp.Or(e.Namespace, e.Unit().Namespace)
	for u := e.Unit(); u != nil; u = u.Parent {
		if u.LacksValues || u.IsChart && u.Namespace == "" && namespace == metav1.NamespaceDefault {
			return ""
		}
	}
	return namespace
}

// checkDeployedNamespace checks that the project of an object's Application permits the object's own namespace.
func (r *relation) checkDeployedNamespace(application *manifest.Object) {
	if r.entry.Namespace == "" || r.entry.Scope != openapi.Namespaced {
		return
	}
	name := yamlnode.TextAt(application.Node, "spec", "project")
	projects := allProjects(r.Run).candidatesFor(r.entry.Unit().Parent, name)
	destination := deployer.ArgoDestinationOf(application.Get("spec"))
	own := destination
	own.Namespace = r.entry.Namespace
	forbids := func(d deployer.ArgoDestination) bool {
		return allForbid(projects, func(p *project) bool { return p.permits(d) })
	}
	// A destination that is itself forbidden is reported on the Application.
	if forbids(own) && !forbids(destination) && !r.subject().IsOpaque(own.Namespace) && !destination.IsUnknown() {
		r.forbid(r.get("metadata", "namespace"), name, "the destination "+describe(own), "destinations")
	}
}

func describe(d deployer.ArgoDestination) string {
	cluster := cache.WithoutCredentials(cmp.Or(d.Name, d.Server))
	if d.Namespace == "" {
		return cluster + " without a namespace"
	}
	return d.Namespace + " on " + cluster
}

func allForbid(projects []*project, permits func(*project) bool) bool {
	return len(projects) > 0 && !slices.ContainsFunc(projects, permits)
}

// forbid reports that a project's list lacks something. It is only unchecked if Argo CD's settings may extend the list.
func (r *relation) forbid(at *yaml.Node, project, what, list string) {
	if hasGlobalProjects(r.Run) || projectsWithSecrets(r.Run)[project] {
		const message = "the project %q does not list %s, but a global project or a Secret of the project may permit it"
		r.report(finding.Unchecked, at, "", message, project, what)
		return
	}
	help := "correct it, or add it to the project's " + list
	r.report(finding.GitOpsInvalid, at, help, "the project %q does not permit %s", project, what)
}
