package argocd

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// otherKeys is a key of a stand-in's metadata. It stands for the labels and annotations that are not known.
const otherKeys = "*"

// unknown is the placeholder for a parameter of a stand-in. Like any ${VAR}, it is not judged.
func unknown(alias, parameter string) string { return "${clusters[" + alias + "]." + parameter + "}" }

// unknownPattern has the alias and the parameter as its groups.
var unknownPattern = lazy.Regexp(`\$\{clusters\[([^\]]*)\]\.([^}]*)\}`)

// firstUnknown finds a text with an unknown parameter in a tree. It may be nil.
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

// aliasIn names the stand-in that a tree depends on. It is empty if there is none.
func aliasIn(tree *yaml.Node) string {
	if n := firstUnknown(tree); n != nil {
		return unknownPattern().FindStringSubmatch(n.Value)[1]
	}
	return ""
}

// unknownValues has the keys of a generator's values, for a stand-in that may or may not get them.
func unknownValues(alias string, values *yaml.Node) *yaml.Node {
	doubtful := yamlnode.NewMapping()
	for key := range yamlnode.Entries(values) {
		yamlnode.Put(doubtful, key, yamlnode.NewString(unknown(alias, "metadata.labels")))
	}
	return doubtful
}

// replaceIn gives a tree with other text for each match of a pattern. with gets the match and its groups.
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

// decisiveUnknown finds a text with an unknown parameter, without which one of some sources cannot be built. It may be nil.
func decisiveUnknown(sources ...*yaml.Node) *yaml.Node {
	for _, source := range sources {
		keys := []string{"repoURL", "path", "directory"}
		if yamlnode.TextAt(source, "chart") != "" {
			keys = []string{"repoURL", "chart", "targetRevision"}
		} else if yamlnode.TextAt(source, "path") == "" {
			continue // it only lends files to the others
		}
		for _, key := range keys {
			if n := firstUnknown(yamlnode.Get(source, key)); n != nil {
				return n
			}
		}
		// The parameter may stand for whole lines of YAML.
		if values := firstUnknown(yamlnode.Get(source, "helm", "values")); values != nil {
			if tree := gitops.FirstTree(yamltext.NewText("", []byte(values.Value))); tree != nil && !yamlnode.IsMapping(tree.Root) {
				return values
			}
		}
	}
	return nil
}

// isDueToUnknown reports whether a finding is about text with an unknown parameter.
func isDueToUnknown(f finding.Finding) bool {
	return slices.ContainsFunc([]string{f.Message(), f.Location().StandsFor}, hasUnknown)
}

// dependsOnCluster is the one finding for all that an unknown parameter in a text leaves unchecked.
func dependsOnCluster(o fill.Trees, location finding.Location, text, setName string) finding.Finding {
	const message = "this depends on each cluster's %s, which is not at hand, so what the Application deploys was not checked in full"
	location.StandsFor = "" // all stand-ins share the finding
	f := finding.New(finding.Unchecked, message, unknownPattern().FindStringSubmatch(text)[2]).About(o.Subject()).In(location)
	return f.WithHelp("add the clusters' Secrets to the input; they need no credentials").Lacking(setName, finding.GiveClusters)
}
