package argocd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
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
	return nil
}

// rewriteWith prepares the templates for the parameters of clusters, if the set has any.
func (s *set) rewriteWith(rewrite func(template string, parameters *yaml.Node) string) {
	if hasClusters(s.Spec("generators")) {
		s.Rewrite = rewrite
	}
}
