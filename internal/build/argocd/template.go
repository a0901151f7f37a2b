package argocd

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var dialect = fill.Dialect{Controller: "Argo CD", Objects: "Applications", Parameters: "parameters"}

var goTemplateOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

func (s *set) chooseSyntax() error {
	if !yamlnode.IsTrue(s.Spec("goTemplate")) {
		s.rewriteWith(rewriteNames)
		return nil
	}
	s.rewriteWith(rewriteActions)
	var options []string
	for _, option := range yamlnode.Items(s.Spec("goTemplateOptions")) {
		if !slices.Contains(goTemplateOptions, option.Value) {
			return s.Invalid(option, "Go templates have no option %q", option.Value).WithHelp(suggest.DidYouMean(option.Value, goTemplateOptions))
		}
		options = append(options, option.Value)
	}
	s.GoTemplates = templates.NewFiller(s.cluster.Input.Context, functions, options...)
	s.StrictTemplates = sync.OnceValue(func() *templates.Filler {
		return templates.NewFiller(s.cluster.Input.Context, functions, "missingkey=error")
	})
	return nil
}

// rewriteWith prepares the templates for the parameters of clusters, if the set has any.
func (s *set) rewriteWith(rewrite func(template string, parameters *yaml.Node) string) {
	if hasClusters(s.Spec("generators")) {
		s.Rewrite = rewrite
	}
}

func (s *set) instantiate(template, parameters *yaml.Node) (*yaml.Node, error) {
	f := s.FillingOf(parameters)
	filled, err := f.Tree(cmp.Or(template, yamlnode.NewMapping()))
	if err != nil {
		return nil, err
	}
	if patch := s.Spec("templatePatch"); isSet(patch) {
		if filled, err = s.patched(filled, patch, f); err != nil {
			return nil, err
		}
	}
	metadata := s.Without(yamlnode.Get(filled, "metadata"), "namespace")
	application := yamlnode.MappingOf("apiVersion", s.Get("apiVersion"))
	yamlnode.Put(application, "kind", s.MadeFrom(s.Spec("template"), yamlnode.NewString(deployer.Application.Kind)))
	yamlnode.Put(application, "metadata", yamlnode.Put(metadata, "namespace", s.Get("metadata", "namespace")))
	return yamlnode.Put(application, "spec", yamlnode.Get(filled, "spec")), nil
}

// patched applies the templatePatch, which cannot change the project.
func (s *set) patched(application, patch *yaml.Node, f *fill.Filling) (*yaml.Node, error) {
	changes, err := f.Parsed(patch, "the templatePatch")
	switch {
	case err != nil || changes == nil:
		return application, err
	case hasUnknown(changes.Value):
		why := dependsOnCluster(s.Trees, s.LocationOf(patch), changes.Value, s.Name())
		if strings.Contains(patch.Value, "source") || strings.Contains(patch.Value, "destination") {
			s.noteMayRead(deployer.ArgoSources(yamlnode.Get(application, "spec")))
			return nil, why
		}
		s.noted.Findings = append(s.noted.Findings, why)
		return application, nil // the patch cannot change what is deployed, or where
	case !yamlnode.IsMapping(changes):
		return nil, s.Invalid(patch, "the templatePatch does not come to a mapping")
	}
	p := patcher{Trees: s.Trees}
	result := p.patch("", application, changes)
	if p.clash != nil {
		why := s.Invalid(p.clash, "Argo CD cannot merge the templatePatch's %q into that of the template's valuesObject", p.clashKey)
		return nil, why.WithHelp("give that key in only one of the two")
	}
	if hasSource(application) && !hasSource(result) {
		spec := yamlnode.Get(changes, "spec")
		at := cmp.Or(yamlnode.Get(spec, "source"), yamlnode.Get(spec, "sources"), spec, patch)
		why := s.Invalid(at, "the templatePatch leaves the Application without a source")
		return nil, why.WithHelp("a key without a value removes the template's; put it inside the condition that gives the value")
	}
	project := yamlnode.Get(application, "spec", "project")
	return s.With(result, "spec", s.With(yamlnode.Get(result, "spec"), "project", project)), nil
}

func hasSource(application *yaml.Node) bool {
	return len(deployer.ArgoSources(yamlnode.Get(application, "spec"))) > 0
}
