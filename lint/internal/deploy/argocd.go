package deploy

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/openapi"
)

// defaultProject is in every installation.
const defaultProject = "default"

func (c *cluster) checkArgo(s *check.Subject) {
	if s.GroupKind() == deployer.Application {
		c.checkApplication(s)
	}
	if by := s.Unit.Deployer; by != nil && by.GroupKind() == deployer.Application {
		c.checkDeployed(s, by)
	}
}

func (c *cluster) checkApplication(s *check.Subject) {
	spec, at := s.Get("spec"), s.Get("spec", "destination")
	destination := deployer.ArgoDestinationOf(spec)
	if at != nil && (destination.Server == "") == (destination.Name == "") {
		s.Report(finding.GitOpsInvalid, at, "the destination must have either a server or a name")
		return
	}
	name := yamlnode.Get(spec, "project")
	if yamlnode.Text(name) == "" || s.CountOpaque(name)+s.CountOpaque(at) > 0 {
		return
	}
	if name.Value != defaultProject && len(c.projects.named()[name.Value]) == 0 {
		help := cmp.Or(suggest.DidYouMean(name.Value, c.projects.names()), "if it is made elsewhere, give it with --existing")
		s.Add(s.Finding(finding.MissingObject, name, "AppProject %q is not in the cluster", name.Value).WithHelp(help))
	}
	projects := c.projects.meantBy(s.Unit, name.Value)
	if at != nil && allForbid(projects, func(p *project) bool { return p.permits(destination) }) {
		if slices.ContainsFunc(projects, func(p *project) bool { return p.hasCluster(destination) }) {
			at = cmp.Or(yamlnode.Get(at, "namespace"), at)
		} else {
			at = cmp.Or(yamlnode.Get(at, "server"), yamlnode.Get(at, "name"))
		}
		c.forbid(s, at, name.Value, "the destination "+describe(destination), "destinations")
	}
	for _, source := range deployer.ArgoSources(spec) {
		url := yamlnode.Get(source, "repoURL")
		if url != nil && !s.IsOpaque(url.Value) && allForbid(projects, func(p *project) bool { return p.permitsSource(url.Value) }) {
			c.forbid(s, url, name.Value, "the repository "+cache.WithoutCredentials(url.Value), "sourceRepos")
		}
	}
}

// checkDeployed holds an object that names its own namespace against its Application's project.
func (c *cluster) checkDeployed(s *check.Subject, application *manifest.Object) {
	destination, name := deployer.ArgoDestinationOf(application.Get("spec")), yamlnode.TextAt(application.Node, "spec", "project")
	if s.Namespace() == "" || s.IsOpaque(s.Namespace()) || s.Scope.Catalog.Scope(s.GroupKind()) != openapi.Namespaced {
		return
	}
	projects, own := c.projects.meantBy(s.Unit.Parent, name), destination
	own.Namespace = s.Namespace()
	// A destination that is itself forbidden is reported on the Application.
	if allForbid(projects, func(p *project) bool { return p.permits(own) }) && !allForbid(projects, func(p *project) bool { return p.permits(destination) }) {
		c.forbid(s, s.Get("metadata", "namespace"), name, "the destination "+describe(own), "destinations")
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

// forbid reports what a project's list lacks. That is no error if Argo CD's settings may add to the list.
func (c *cluster) forbid(s *check.Subject, at *yaml.Node, project, what, list string) {
	if c.projects.hasGlobal() || c.projects.haveSecrets()[project] {
		s.Report(finding.Unchecked, at, "the project %q does not list %s, but a global project or a Secret of the project may permit it", project, what)
		return
	}
	s.Add(s.Finding(finding.GitOpsInvalid, at, "the project %q does not permit %s", project, what).WithHelp("correct it, or add it to the project's " + list))
}
