package deploy

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// projects are Argo CD's in the whole run, since what is deployed to another cluster still has its project at home.
type projects struct {
	named func() map[string][]*project
	// A global project adds to what others permit, and a cluster's or a repository's Secret to what its own does.
	hasGlobal   func() bool
	haveSecrets func() map[string]bool
}

func projectsOf(scope *check.Scope) *projects {
	type key struct{}
	units, existing := scope.AllUnits, scope.Existing
	shared, _ := scope.Shared.LoadOrStore(key{}, &projects{
		named:       sync.OnceValue(func() map[string][]*project { return findProjects(units, existing) }),
		haveSecrets: sync.OnceValue(func() map[string]bool { return findProjectsOfSecrets(units) }),
		hasGlobal: sync.OnceValue(func() bool {
			return slices.ContainsFunc(units, func(u *unit.Unit) bool { return u.Mentions("globalProjects") })
		}),
	})
	return shared.(*projects)
}

func findProjects(units []*unit.Unit, existing *manifest.Batch) map[string][]*project {
	named := map[string][]*project{}
	add := func(batch *manifest.Batch, u *unit.Unit) {
		for _, o := range batch.Find(deployer.AppProject) {
			named[o.Name()] = append(named[o.Name()], newProject(o, u))
		}
	}
	for _, u := range units {
		add(u.Documents(), u)
	}
	add(existing, &unit.Unit{})
	return named
}

func findProjectsOfSecrets(units []*unit.Unit) map[string]bool {
	names := map[string]bool{}
	for _, u := range units {
		for _, secret := range u.Documents().FindWith(schema.GroupKind{Kind: "Secret"}, "project") {
			if secret.Labels()["argocd.argoproj.io/secret-type"] != "" {
				decoded, _ := base64.StdEncoding.DecodeString(yamlnode.TextAt(secret.Node, "data", "project")) // the server judges it
				names[cmp.Or(yamlnode.TextAt(secret.Node, "stringData", "project"), string(decoded))] = true
			}
		}
	}
	return names
}

func (p *projects) names() []string {
	return append(slices.Sorted(maps.Keys(p.named())), defaultProject)
}

// meantBy lists the projects that a unit's Application may mean: those of its cluster, or else those of none.
func (p *projects) meantBy(u *unit.Unit, name string) []*project {
	for _, cluster := range []string{u.Cluster, ""} {
		found := slices.DeleteFunc(slices.Clone(p.named()[name]), func(p *project) bool { return p.cluster != cluster })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}
