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

var terms = fill.Terms{Controller: "Argo CD", Objects: "Applications", Parameters: "parameters"}

var goTemplateOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

// chooseSyntax prepares the set for Go templates or, without goTemplate, for the older {{name}} syntax.
func (s *set) chooseSyntax() error {
	if !yamlnode.IsTrue(s.Spec("goTemplate")) {
		s.rewriteWith(rewriteNames)
		return nil
	}
	s.rewriteWith(rewriteActions)
	var options []string
	for _, option := range yamlnode.Items(s.Spec("goTemplateOptions")) {
		if !slices.Contains(goTemplateOptions, option.Value) {
			f := s.Invalid(option, "Go templates have no option %q", option.Value)
			return f.WithHelp(suggest.DidYouMean(option.Value, goTemplateOptions))
		}
		options = append(options, option.Value)
	}
	s.GoTemplates = templates.NewFiller(s.cluster.Input.Context, functions, options...)
	s.StrictTemplates = sync.OnceValue(func() *templates.Filler {
		return templates.NewFiller(s.cluster.Input.Context, functions, "missingkey=error")
	})
	return nil
}

// rewriteWith has the templates rewritten for the parameters of clusters, if the set has a clusters generator.
func (s *set) rewriteWith(rewrite func(template string, parameters *yaml.Node) string) {
	if hasClusters(s.Spec("generators")) {
		s.Rewrite = rewrite
	}
}

// instantiate makes an Application of the template and one mapping of parameters.
func (s *set) instantiate(template, parameters *yaml.Node) (*yaml.Node, error) {
	binding := s.Bind(parameters)
	filled, err := binding.FillTree(cmp.Or(template, yamlnode.NewMapping()))
	if err != nil {
		return nil, err
	}
	if patch := s.Spec("templatePatch"); isSet(patch) {
		if filled, err = s.patched(filled, patch, binding); err != nil {
			return nil, err
		}
	}
	metadata := s.Without(yamlnode.Get(filled, "metadata"), "namespace")
	application := yamlnode.MappingOf("apiVersion", s.Get("apiVersion"))
	kind := s.MadeFrom(s.Spec("template"), yamlnode.NewString(deployer.Application.Kind))
	yamlnode.Put(application, "kind", kind)
	yamlnode.Put(metadata, "namespace", s.Get("metadata", "namespace"))
	yamlnode.Put(application, "metadata", metadata)
	return yamlnode.Put(application, "spec", yamlnode.Get(filled, "spec")), nil
}

// patched applies the templatePatch, which cannot change the project.
func (s *set) patched(application, patch *yaml.Node, binding *fill.Binding) (*yaml.Node, error) {
	changes, err := binding.FillYAML(patch, "the templatePatch")
	switch {
	case err != nil || changes == nil:
		return application, err
	case hasUnknown(changes.Value):
		why := dependsOnCluster(s.Object, s.LocationOf(patch), changes.Value, s.Name())
		if strings.Contains(patch.Value, "source") || strings.Contains(patch.Value, "destination") {
			s.recordMayRead(deployer.ArgoSources(yamlnode.Get(application, "spec")))
			return nil, why
		}
		s.extra.Findings = append(s.extra.Findings, why)
		return application, nil // the patch cannot change what is deployed, or where
	case !yamlnode.IsMapping(changes):
		return nil, s.Invalid(patch, "the templatePatch does not come to a mapping")
	}
	p := patcher{NodeBuilder: s.NodeBuilder}
	result := p.patch("", application, changes)
	if p.conflict != nil {
		const message = "Argo CD cannot merge the templatePatch's %q into that of the template's valuesObject"
		return nil, s.Invalid(p.conflict, message, p.conflictKey).WithHelp("give that key in only one of the two")
	}
	if hasSource(application) && !hasSource(result) {
		spec := yamlnode.Get(changes, "spec")
		at := cmp.Or(yamlnode.Get(spec, "source"), yamlnode.Get(spec, "sources"), spec, patch)
		why := s.Invalid(at, "the templatePatch leaves the Application without a source")
		const help = "a key without a value removes the template's; put it inside the condition that gives the value"
		return nil, why.WithHelp(help)
	}
	project := yamlnode.Get(application, "spec", "project")
	return s.With(result, "spec", s.With(yamlnode.Get(result, "spec"), "project", project)), nil
}

func hasSource(application *yaml.Node) bool {
	return len(deployer.ArgoSources(yamlnode.Get(application, "spec"))) > 0
}
