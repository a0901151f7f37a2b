package deploy

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

func (c *cluster) checkFlux(s *check.Subject) {
	switch s.GroupKind() {
	case deployer.FluxKustomization, deployer.HelmRelease:
		c.checkSource(s, cmp.Or(s.Get("spec", "sourceRef"), s.Get("spec", "chartRef"), s.Get("spec", "chart", "spec", "sourceRef")))
		c.checkDependencies(s)
	case schema.GroupKind{Group: deployer.FluxSources, Kind: "HelmChart"}:
		c.checkSource(s, s.Get("spec", "sourceRef"))
	case deployer.ArtifactGenerator:
		for _, source := range yamlnode.Items(s.Get("spec", "sources")) {
			c.checkSource(s, source)
		}
	}
}

func (c *cluster) namespaceOf(owner *manifest.Object, reference *yaml.Node) string {
	return cmp.Or(yamlnode.TextAt(reference, "namespace"), c.scope.KnownNamespaceOf(owner))
}

func (c *cluster) checkSource(s *check.Subject, reference *yaml.Node) {
	kind, name := schema.GroupKind{Group: deployer.FluxSources, Kind: yamlnode.TextAt(reference, "kind")}, yamlnode.TextAt(reference, "name")
	if kind.Kind != "ExternalArtifact" || !c.generates(name) {
		c.checkReference(s, reference, kind)
	}
}

// generates reports whether an ArtifactGenerator makes an artifact of that name, or of names that follow a pattern.
func (c *cluster) generates(name string) bool {
	return slices.ContainsFunc(c.index(deployer.ArtifactGenerator).all, func(generator *manifest.Object) bool {
		return slices.ContainsFunc(yamlnode.Items(generator.Get("spec", "artifacts")), func(artifact *yaml.Node) bool {
			made := yamlnode.TextAt(artifact, "name")
			return made == name || strings.Contains(made, "{")
		})
	})
}

func (c *cluster) checkReference(s *check.Subject, reference *yaml.Node, kind schema.GroupKind) {
	name, namespace := yamlnode.Get(reference, "name"), c.namespaceOf(s.Object, reference)
	if kind.Kind == "" || yamlnode.Text(name) == "" || placeholder.In(name.Value+namespace, placeholder.Variable) {
		return
	}
	if c.find(kind, namespace, name.Value) == nil && !deployer.IsBootstrap(kind.Kind, namespace, name.Value) {
		c.reportAbsent(s, name, kind, namespace)
	}
}

func (c *cluster) checkDependencies(s *check.Subject) {
	dependencies := yamlnode.Items(s.Get("spec", "dependsOn"))
	for _, dependency := range dependencies {
		c.checkReference(s, dependency, s.GroupKind())
	}
	if len(dependencies) == 0 {
		return
	}
	found, starts := c.circles()[c.find(s.GroupKind(), c.scope.KnownNamespaceOf(s.Object), s.Name())]
	if starts && found.dependency < len(dependencies) {
		s.Report(finding.GitOpsInvalid, dependencies[found.dependency], "the dependencies form a circle, so none of them is applied: %s", strings.Join(found.names, " -> "))
	}
}

// circle is some objects that wait for one another.
type circle struct {
	// dependency is the index of the first object's dependency that leads into the circle.
	dependency int
	names      []string
}

// findCircles gives each circle to the object whose dependency closes it.
func (c *cluster) findCircles() map[*manifest.Object]circle {
	circles, done := map[*manifest.Object]circle{}, map[*manifest.Object]bool{}
	var path []*manifest.Object
	onPath := map[*manifest.Object]int{}
	var visit func(*manifest.Object)
	visit = func(o *manifest.Object) {
		if done[o] {
			return
		}
		onPath[o], path = len(path), append(path, o)
		for i, dependency := range yamlnode.Items(o.Get("spec", "dependsOn")) {
			next := c.find(o.GroupKind(), c.namespaceOf(o, dependency), yamlnode.TextAt(dependency, "name"))
			if start, closes := onPath[next]; closes {
				circles[o] = circle{dependency: i, names: append([]string{o.Name()}, namesOf(path[start:])...)}
			} else if next != nil {
				visit(next)
			}
		}
		delete(onPath, o)
		path, done[o] = path[:len(path)-1], true
	}
	for _, o := range slices.Concat(c.scope.Input.Find(deployer.FluxKustomization), c.scope.Input.Find(deployer.HelmRelease)) {
		visit(o)
	}
	return circles
}

func namesOf(objects []*manifest.Object) (names []string) {
	for _, o := range objects {
		names = append(names, o.Name())
	}
	return names
}
