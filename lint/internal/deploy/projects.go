package deploy

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// projects maps names to the AppProjects of the whole run. One cluster's are not enough, because an Application that
// deploys to another cluster has its project in Argo CD's cluster.
type projects map[string][]*project

var allProjects = check.Once(func(r *check.Run) projects {
	named := projects{}
	for _, e := range r.AllObjects().Named(deployer.AppProject, index.Any) {
		named[e.Name] = append(named[e.Name], newProject(e))
	}
	return named
})

// hasGlobalProjects reports whether Argo CD may have global projects, which add to what other projects permit.
var hasGlobalProjects = check.Once(func(r *check.Run) bool {
	return slices.ContainsFunc(r.Units, func(u *unit.Unit) bool { return u.Mentions("globalProjects") })
})

// projectsWithSecrets lists the projects that a cluster's or a repository's Secret names, and so permits more.
var projectsWithSecrets = check.Once(func(r *check.Run) map[string]bool {
	names := map[string]bool{}
	for _, e := range r.AllObjects().Search(schema.GroupKind{Kind: "Secret"}, "project") {
		if secret := e.Object(); !e.IsExisting() && secret.Labels()["argocd.argoproj.io/secret-type"] != "" {
			encoded := yamlnode.TextAt(secret.Node, "data", "project")
			decoded, _ := base64.StdEncoding.DecodeString(encoded) // the server's rules report bad base64
			names[cmp.Or(yamlnode.TextAt(secret.Node, "stringData", "project"), string(decoded))] = true
		}
	}
	return names
})

func (p projects) names() []string {
	return append(slices.Sorted(maps.Keys(p)), deployer.DefaultProject)
}

// candidatesFor lists the projects that a unit's Application may mean: those of its cluster, or else those of none.
func (p projects) candidatesFor(u *unit.Unit, name string) []*project {
	for _, cluster := range []string{u.Cluster, ""} {
		found := slices.DeleteFunc(slices.Clone(p[name]), func(p *project) bool { return p.cluster != cluster })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}
