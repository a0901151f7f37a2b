package argocd

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// otherKeys is a key in a stub cluster's metadata. Its presence says that the cluster may have any label or annotation.
const otherKeys = "*"

// unknown returns the placeholder for a parameter of a stub cluster. Like any ${VAR}, it is not judged.
func unknown(alias, parameter string) string { return "${clusters[" + alias + "]." + parameter + "}" }

// unknownPattern matches such a placeholder. Its groups are the alias and the parameter.
var unknownPattern = lazy.Regexp(`\$\{clusters\[([^\]]*)\]\.([^}]*)\}`)

// firstUnknown returns the first string of a tree that has an unknown parameter, or nil.
func firstUnknown(tree *yaml.Node) (found *yaml.Node) {
	yamlnode.Walk(tree, func(_ string, n *yaml.Node) bool {
		if found == nil && hasUnknown(n.Value) {
			found = n
		}
		return found == nil
	})
	return found
}

func hasUnknown(text string) bool { return unknownPattern().MatchString(text) }

// aliasIn returns the alias of the stub cluster that a tree depends on, or "".
func aliasIn(tree *yaml.Node) string {
	if n := firstUnknown(tree); n != nil {
		return unknownPattern().FindStringSubmatch(n.Value)[1]
	}
	return ""
}

// unknownValues replaces each of a generator's values with a placeholder, for a stub that may or may not get them.
func unknownValues(alias string, values *yaml.Node) *yaml.Node {
	placeholders := yamlnode.NewMapping()
	for key := range yamlnode.Entries(values) {
		yamlnode.Put(placeholders, key, yamlnode.NewString(unknown(alias, "metadata.labels")))
	}
	return placeholders
}

// replaceIn replaces each match of a pattern in a tree. The function with is given the match and its groups.
func (s *set) replaceIn(n *yaml.Node, pattern *regexp.Regexp, with func(parts []string) string) *yaml.Node {
	switch {
	case n == nil || n.Kind == yaml.ScalarNode && !pattern.MatchString(n.Value):
		return n
	case n.Kind == yaml.ScalarNode:
		replace := func(found string) string { return with(pattern.FindStringSubmatch(found)) }
		return s.MadeFrom(n, yamlnode.NewString(pattern.ReplaceAllStringFunc(n.Value, replace)))
	}
	var content []*yaml.Node
	for _, child := range n.Content {
		content = append(content, s.replaceIn(child, pattern, with))
	}
	if slices.Equal(content, n.Content) {
		return n
	}
	return s.MadeFrom(n, &yaml.Node{Kind: n.Kind, Content: content})
}

// blockingUnknown returns a string whose unknown parameter keeps one of the sources from being built, or nil.
func blockingUnknown(sources ...*yaml.Node) *yaml.Node {
	for _, source := range sources {
		keys := []string{"repoURL", "path", "directory"}
		if yamlnode.TextAt(source, "chart") != "" {
			keys = []string{"repoURL", "chart", "targetRevision"}
		} else if yamlnode.TextAt(source, "path") == "" {
			continue // it only provides files to the other sources
		}
		for _, key := range keys {
			if n := firstUnknown(yamlnode.Get(source, key)); n != nil {
				return n
			}
		}
		// The parameter may expand to whole lines of YAML.
		if values := firstUnknown(yamlnode.Get(source, "helm", "values")); values != nil {
			tree := gitops.FirstTreeIn(values.Value)
			if tree != nil && !yamlnode.IsMapping(tree.Root) {
				return values
			}
		}
	}
	return nil
}

// isDueToUnknown reports whether a finding is about text with an unknown parameter.
func isDueToUnknown(f finding.Finding) bool {
	return slices.ContainsFunc([]string{f.Message(), f.Location().ProxyFor}, hasUnknown)
}

// dependsOnCluster makes the single finding for everything that the unknown parameter in a text leaves unchecked.
func dependsOnCluster(o gitops.Object, location finding.Location, text, setName string) finding.Finding {
	const message = "this depends on each cluster's %s, which is not at hand, " +
		"so what the Application deploys was not checked in full"
	location.ProxyFor = "" // all stub clusters share the finding
	parameter := unknownPattern().FindStringSubmatch(text)[2]
	f := finding.New(finding.Unchecked, message, parameter).About(o.Subject()).In(location)
	f = f.WithHelp("add the clusters' Secrets to the input; they need no credentials")
	return f.WithMissingInput(setName, finding.GiveClusters)
}
