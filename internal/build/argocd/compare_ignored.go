package argocd

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// ignores reports whether the Application, or Argo CD's own settings, leave a field out of the comparison.
func (a *application) ignores(o *manifest.Object, field []string) bool {
	fields := [][]string{field}
	if o.Kind == "Secret" && field[0] == "stringData" { // the server keeps it as data
		fields = append(fields, slices.Concat([]string{"data"}, field[1:]))
	}
	covers := func(rule *yaml.Node) bool {
		isNamed := func(field []string) bool { return namesField(rule, field) }
		return deployer.ArgoRuleMatches(rule, o, a.namespace()) && slices.ContainsFunc(fields, isNamed)
	}
	// Only the cluster knows which fields a manager owns.
	hasManagers := func(rule *yaml.Node) bool {
		return deployer.ArgoRuleMatches(rule, o, a.namespace()) && isSet(yamlnode.Get(rule, "managedFieldsManagers"))
	}
	own := yamlnode.Items(a.Spec("ignoreDifferences"))
	return slices.ContainsFunc(own, covers) || slices.ContainsFunc(own, hasManagers) ||
		slices.ContainsFunc(systemRules(a.cluster.Input), covers)
}

// namesField reports whether a rule of ignoreDifferences names a field or one of its ancestors.
func namesField(rule *yaml.Node, field []string) bool {
	var paths [][]string
	for _, pointer := range yamlnode.Texts(yamlnode.Get(rule, "jsonPointers")) {
		tokens := strings.Split(pointer, "/")[1:]
		for i, token := range tokens {
			tokens[i] = yamlnode.UnescapePointer(token)
		}
		if len(tokens) > 0 {
			paths = append(paths, tokens)
		}
	}
	for _, expression := range yamlnode.Texts(yamlnode.Get(rule, "jqPathExpressions")) {
		for part := range strings.SplitSeq(expression, ",") {
			paths = append(paths, startOfJQ(part))
		}
	}
	matches := func(token, ofField string) bool { return token == anyToken || token == ofField }
	return slices.ContainsFunc(paths, func(path []string) bool {
		return len(path) <= len(field) && slices.EqualFunc(path, field[:len(path)], matches)
	})
}

// anyToken is jq's [], which matches every item or entry.
const anyToken = "[]"

// jqStep matches .name, ."name", ["name"], [0] and [].
var jqStep = lazy.Regexp(`^(?:\.(\w+)|\."([^"]*)"|\.?\["([^"]*)"\]|\.?\[(\d*)\])\??`)

// startOfJQ returns the path that a jq expression starts with.
// Whatever follows that, such as a select, is assumed to cover everything below the path.
func startOfJQ(expression string) (path []string) {
	for rest := strings.TrimLeft(expression, " ("); ; {
		step := jqStep().FindStringSubmatch(rest)
		if step == nil {
			return path
		}
		path = append(path, cmp.Or(step[1], step[2], step[3], step[4], anyToken))
		rest = rest[len(step[0]):]
	}
}

const customizations = "resource.customizations"

// systemRules returns the ignoreDifferences of argocd-cm, in the form of an Application's. It searches all the input's
// files, since that ConfigMap is often made from a patch or from the values of a chart that is not available.
func systemRules(input *load.Input) []*yaml.Node {
	type key struct{}
	rules, _ := load.Once(input, key{}, func() (rules []*yaml.Node, _ error) {
		for _, f := range input.Listed {
			data, _ := input.Files.Read(f.Path) // its builder reports a file that cannot be read
			if !bytes.Contains(data, []byte(customizations)) {
				continue
			}
			if source, err := yamltext.NewSource(f.Path, data); err == nil {
				rules = append(rules, rulesIn(source, false)...)
			}
		}
		return rules, nil
	})
	return rules
}

// rulesIn finds argocd-cm's rules at any depth of a source. isInText says that the source is itself a string value.
func rulesIn(source *yamltext.Source, isInText bool) (rules []*yaml.Node) {
	add := func(groupKind, separator string, settings *yaml.Node) {
		group, kind, hasGroup := strings.Cut(groupKind, separator)
		if !hasGroup {
			group = ""
			kind = groupKind
		}
		if rule := yamlnode.Copy(parsed(settings)); yamlnode.IsMapping(rule) {
			yamlnode.Set(rule, "group", yamlnode.NewString(group))
			yamlnode.Set(rule, "kind", yamlnode.NewString(kind))
			rules = append(rules, rule)
		}
	}
	for _, document := range source.Documents() {
		yamlnode.Walk(parsed(document.Parse().Root), func(key string, value *yaml.Node) bool {
			switch groupKind, isRule := strings.CutPrefix(key, customizations+".ignoreDifferences."); {
			case isRule && groupKind == "all":
				add("*_*", "_", value)
			case isRule:
				add(groupKind, "_", value)
			case key == customizations:
				for groupKind, settings := range yamlnode.Entries(parsed(value)) {
					add(groupKind, "/", yamlnode.Get(settings, "ignoreDifferences"))
				}
			case !isInText && strings.Contains(value.Value, customizations):
				// The ConfigMap is embedded in a string, as in a patch or in an Application's values.
				rules = append(rules, rulesIn(yamltext.NewText("", []byte(value.Value)), true)...)
			}
			return true
		})
	}
	return rules
}

// parsed returns the mapping or list that a string contains as YAML, and any other node as it is.
// It returns an empty mapping in place of nil.
func parsed(n *yaml.Node) *yaml.Node {
	if text := yamlnode.Text(n); text != "" {
		n = nil
		tree := gitops.FirstTreeIn(text)
		if tree != nil && tree.Root != nil && tree.Root.Kind != yaml.ScalarNode {
			n = tree.Root
		}
	}
	return cmp.Or(n, yamlnode.NewMapping())
}
