package argocd

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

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

var (
	// unknownPattern has the alias and the parameter as its groups.
	unknownPattern = lazy.Regexp(`\$\{clusters\[([^\]]*)\]\.([^}]*)\}`)
	// actionPattern has an action's opening, its text and its end.
	actionPattern = lazy.Regexp(`(?s)(\{\{(?:-\s)?)\s*(.*?)\s*((?:\s-)?\}\})`)
	// controlPattern is the text of an action on which those after it depend.
	controlPattern = lazy.Regexp(`^(?:(?:if|else|range|with|template|block)\b|\$\w*\s*:?=)`)
	// readPattern finds what an action reads. Each way has a group for its fields, and one for its keys in quotes.
	readPattern = lazy.Regexp(`\b(?:index|get)\s+\$?((?:\.\w+)*)\.?((?:\s+"[^"]*")+)` + // index .a.b "c"
		`|\bdig((?:\s+"[^"]*")+)\s+(?:"[^"]*"|[\w-]+)\s+\$?((?:\.\w+)*)\.?` + // dig "b" "c" DEFAULT .a
		`|(?:^|[\s(|$=])((?:\.\w+)+)` + // .a.b.c
		`|\bdig\s`) // any other dig may read anything
	quoted = lazy.Regexp(`"[^"]*"`)
)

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

// rewriteNames puts a placeholder for each {{metadata.labels.KEY}} or annotation that a stand-in may have.
func rewriteNames(template string, parameters *yaml.Node) string {
	return actionPattern().ReplaceAllStringFunc(template, func(action string) string {
		name := actionPattern().FindStringSubmatch(action)[2]
		alias := aliasIn(yamlnode.Get(parameters, "metadata."+otherKeys))
		if alias == "" || !isMetadata(name) || yamlnode.Get(parameters, name) != nil {
			return action
		}
		return unknown(alias, name)
	})
}

func isMetadata(parameter string) bool {
	return strings.HasPrefix(parameter, labelPrefix) || strings.HasPrefix(parameter, "metadata.annotations.")
}

// rewriteActions makes each action of a Go template that works on an unknown parameter give a placeholder.
// A function would otherwise turn it into text that looks real. After a condition on one, all the rest is unknown.
func rewriteActions(template string, parameters *yaml.Node) string {
	var rewritten strings.Builder
	end, firstControl := 0, len(template)
	for _, at := range actionPattern().FindAllStringSubmatchIndex(template, -1) {
		text := template[at[4]:at[5]]
		isControl := controlPattern().MatchString(text)
		if isControl && firstControl == len(template) {
			firstControl = rewritten.Len() + at[0] - end
		}
		rewritten.WriteString(template[end:at[4]])
		switch placeholder := unknownIn(text, parameters); {
		case placeholder == "":
			rewritten.WriteString(withEmptyLabels(text, parameters))
		case !isControl:
			rewritten.WriteString(strconv.Quote(placeholder))
		case strings.Contains(template, "\n"): // the start of a YAML text is of no use
			return placeholder
		default:
			return rewritten.String()[:firstControl] + placeholder
		}
		end = at[5]
	}
	return rewritten.String() + template[end:]
}

// keysRead gives the path of the parameter that a match of readPattern reads.
func keysRead(parts []string) []string {
	keys := strings.FieldsFunc(parts[1]+parts[4]+parts[5], func(r rune) bool { return r == '.' })
	for _, key := range quoted().FindAllString(parts[2]+parts[3], -1) {
		keys = append(keys, strings.Trim(key, `"`))
	}
	return keys
}

// unknownIn gives the placeholder of an unknown parameter that an action reads, or nothing.
// An action that only prints a parameter needs no help, and keeps the part of it that is known.
func unknownIn(action string, parameters *yaml.Node) string {
	if strings.HasPrefix(action, "/*") {
		return ""
	}
	alias := aliasIn(yamlnode.Get(parameters, "metadata", otherKeys))
	for _, parts := range readPattern().FindAllStringSubmatch(action, -1) {
		keys := keysRead(parts)
		value, name := yamlnode.Get(parameters, keys...), strings.Join(keys, ".")
		isText := value != nil && value.Kind == yaml.ScalarNode
		switch holder := firstUnknown(value); {
		case isText && parts[0] == action:
		case holder != nil:
			return unknownPattern().FindString(holder.Value)
		case alias != "" && !isText && isMetadata(name+"."):
			return unknown(alias, name)
		}
	}
	return ""
}

// withEmptyLabels makes `index` give an empty text for a label or an annotation that a cluster lacks, as it does in Argo CD.
func withEmptyLabels(action string, parameters *yaml.Node) string {
	return readPattern().ReplaceAllStringFunc(action, func(read string) string {
		parts := readPattern().FindStringSubmatch(read)
		keys := keysRead(parts)
		isLookup := parts[2] != "" && len(keys) == 3 && isMetadata(strings.Join(keys, "."))
		if isLookup && yamlnode.Get(parameters, keys[:2]...) != nil && yamlnode.Get(parameters, keys...) == nil {
			return `print ""`
		}
		return read
	})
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
	return slices.ContainsFunc([]string{f.Message(), f.Site().StandsFor}, hasUnknown)
}

// dependsOnCluster is the one finding for all that an unknown parameter in a text leaves unchecked.
func dependsOnCluster(o fill.Trees, place finding.Place, text, setName string) finding.Finding {
	const message = "this depends on each cluster's %s, which is not at hand, so what the Application deploys was not checked in full"
	place.StandsFor = "" // all stand-ins share the finding
	f := finding.New(finding.Unchecked, message, unknownPattern().FindStringSubmatch(text)[2]).About(o.Subject()).In(place)
	return f.WithHelp("add the clusters' Secrets to the input; they need no credentials").Lacking(setName, finding.GiveClusters)
}
