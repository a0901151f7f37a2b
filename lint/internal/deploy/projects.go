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

// projects are Argo CD's in the whole run, by name, since what is deployed to another cluster has its project at home.
type projects map[string][]*project

var allProjects = check.Once(func(r *check.Run) projects {
	named := projects{}
	for _, e := range r.Everything().Named(deployer.AppProject, index.Any) {
		named[e.Name] = append(named[e.Name], newProject(e))
	}
	return named
})

// A global project adds to what others permit.
var hasGlobalProjects = check.Once(func(r *check.Run) bool {
	return slices.ContainsFunc(r.Units, func(u *unit.Unit) bool { return u.Mentions("globalProjects") })
})

// A cluster's or a repository's Secret adds to what its own project permits.
var projectsWithSecrets = check.Once(func(r *check.Run) map[string]bool {
	names := map[string]bool{}
	for _, e := range r.Everything().Search(schema.GroupKind{Kind: "Secret"}, "project") {
		if secret := e.Object(); !e.IsExisting() && secret.Labels()["argocd.argoproj.io/secret-type"] != "" {
			decoded, _ := base64.StdEncoding.DecodeString(yamlnode.TextAt(secret.Node, "data", "project")) // the server judges it
			names[cmp.Or(yamlnode.TextAt(secret.Node, "stringData", "project"), string(decoded))] = true
		}
	}
	return names
})

func (p projects) names() []string {
	return append(slices.Sorted(maps.Keys(p)), deployer.DefaultProject)
}

// meantBy lists the projects that a unit's Application may mean: those of its cluster, or else those of none.
func (p projects) meantBy(u *unit.Unit, name string) []*project {
	for _, cluster := range []string{u.Cluster, ""} {
		found := slices.DeleteFunc(slices.Clone(p[name]), func(p *project) bool { return p.cluster != cluster })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}
