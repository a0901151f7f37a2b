package order

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/pods"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// link is a field by which an object waits for another.
type link struct {
	target index.Ref
	// at is nil for the object's own kind and namespace.
	at *yaml.Node
	// mustBeReady means that it is not enough for the target to exist.
	mustBeReady bool
	why         *reason
}

// reader finds some of an object's links.
//
// Package reftable knows which fields are references, but not what a controller waits for, or whether the target has
// to be ready. So only the function references uses that table, and the other readers have paths of their own.
type reader func(*index.Entry) []link

func read(e *index.Entry, readers []reader) (links []link) {
	for _, linksOf := range readers {
		links = append(links, linksOf(e)...)
	}
	return links
}

// field describes a mapping with a name, and perhaps a kind and a namespace. In its path, * is each item of a list.
type field struct {
	path string
	// kind is used where the mapping gives none.
	kind schema.GroupKind
	// mustBeReady reports, given the mapping, whether the target must be ready. If it is nil, existing is enough.
	mustBeReady func(*yaml.Node) bool
	why         *reason
}

func (f field) read(e *index.Entry) (links []link) {
	yamlnode.Select(e.Object().Node, strings.Split(f.path, "/"), func(n *yaml.Node) {
		target := index.Ref{
			GroupKind: schema.GroupKind{Group: f.kind.Group, Kind: cmp.Or(yamlnode.TextAt(n, "kind"), f.kind.Kind)},
			Namespace: cmp.Or(yamlnode.TextAt(n, "namespace"), e.KnownNamespace()),
			Name:      yamlnode.TextAt(n, "name"),
		}
		if group, _, hasGroup := strings.Cut(yamlnode.TextAt(n, "apiVersion"), "/"); hasGroup {
			target.Group = group
		} else if group := yamlnode.TextAt(n, "group"); group != "" {
			target.Group = group
		}
		if target.Name != "" && !yamlnode.IsTrue(yamlnode.Get(n, "optional")) {
			mustBeReady := f.mustBeReady != nil && f.mustBeReady(n)
			links = append(links, link{target: target, at: n, mustBeReady: mustBeReady, why: f.why})
		}
	})
	return links
}

// named returns a reader of a field that holds only the name of a cluster-scoped object.
func named(path string, kind schema.GroupKind) reader {
	return func(e *index.Entry) (links []link) {
		yamlnode.Select(e.Object().Node, strings.Split(path, "/"), func(n *yaml.Node) {
			if yamlnode.Text(n) != "" {
				links = append(links, link{target: index.Ref{GroupKind: kind, Name: n.Value}, at: n})
			}
		})
		return links
	}
}

// references returns a reader of the references in reftable that lead to some kinds, and that an object cannot lack.
func references(kinds ...string) reader {
	return func(e *index.Entry) (links []link) {
		for _, ref := range reftable.Of(e.Object(), podTemplatesOf(e)) {
			if ref.Need == reftable.Strong && ref.Name != "" && slices.Contains(kinds, ref.Kind.Kind) {
				namespace := cmp.Or(ref.Namespace, e.ScopedNamespace())
				target := index.Ref{GroupKind: ref.Kind, Namespace: namespace, Name: ref.Name}
				links = append(links, link{target: target, at: ref.Node})
			}
		}
		return links
	}
}

func podTemplatesOf(e *index.Entry) []pods.Template {
	spec := e.Object().Get("spec", "template", "spec")
	if e.Kind == "Pod" {
		spec = e.Object().Get("spec")
	}
	if spec == nil {
		return nil
	}
	return []pods.Template{{Spec: spec}}
}

func always(*yaml.Node) bool { return true }

// testsReadiness reports whether a dependency must be ready. A readyExpr may replace that test with a weaker one.
func testsReadiness(n *yaml.Node) bool {
	expression := strings.ReplaceAll(yamlnode.TextAt(n, "readyExpr"), `"`, "'")
	asksForReady := strings.Contains(expression, "== 'Ready'") && strings.Contains(expression, "== 'True'")
	return expression == "" || asksForReady && !strings.ContainsAny(expression, "|?!")
}

func asksForReadiness(n *yaml.Node) bool {
	return yamlnode.IsTrue(yamlnode.Get(n, "ready")) && testsReadiness(n)
}

func sourceAt(path string) reader {
	return field{path: path, kind: schema.GroupKind{Group: deployer.FluxSources}, mustBeReady: always, why: input}.read
}

// startReaders lists, by the deployer's kind, what a controller waits for before it builds a unit.
// It omits the keys to a repository and to encrypted files, which everyone knows to create by hand first.
var startReaders = map[schema.GroupKind][]reader{
	deployer.FluxKustomization: {
		field{"spec/dependsOn/*", deployer.FluxKustomization, testsReadiness, dependency}.read,
		sourceAt("spec/sourceRef"),
		field{path: "spec/postBuild/substituteFrom/*", why: input}.read,
	},
	deployer.HelmRelease: {
		field{"spec/dependsOn/*", deployer.HelmRelease, testsReadiness, dependency}.read,
		sourceAt("spec/chartRef"),
		sourceAt("spec/chart/spec/sourceRef"),
		field{path: "spec/valuesFrom/*", why: input}.read,
	},
	deployer.ResourceSet: {field{path: "spec/dependsOn/*", mustBeReady: asksForReadiness, why: dependency}.read},
	deployer.Application: {projectLinks},
}

func projectLinks(e *index.Entry) []link {
	links := named("spec/project", deployer.AppProject)(e)
	for i := range links {
		links[i].why = input
	}
	return slices.DeleteFunc(links, func(l link) bool { return l.target.Name == deployer.DefaultProject })
}

var healthChecks = []reader{field{path: "spec/healthChecks/*", mustBeReady: always, why: healthCheck}.read}
