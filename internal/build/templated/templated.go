// Package templated tells a Go or Jinja template of objects from a manifest in which the quotes were
// forgotten around a {{ }} that is meant for a program in the cluster. It calls each {{ }} or {% %} an action.
package templated

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Sign is the evidence in a text of whether its file is a template. Of several signs, the greatest counts.
type Sign int

const (
	// None means that the text has no actions, or has them only inside valid YAML values.
	None Sign = iota
	// Unclear means an unquoted action in a field that takes any text.
	Unclear
	// ForgottenQuotes means an unquoted action that a program in the cluster fills in.
	ForgottenQuotes
	// Template means an action that must be filled in before the object can be applied.
	Template
)

// IsManifest reports whether a file with this sign is a manifest, and so is judged as it is written.
func (s Sign) IsManifest() bool { return s == None || s == ForgottenQuotes }

var (
	// control matches what only a Go or a Jinja template has.
	control = lazy.Regexp(`\{\{-?\s*(if|range|with|end|include|define|template|toYaml)\b` +
		`|\{\{-?\s*\.(Values|Release|Chart)\.` +
		`|\{%[-+]?\s*(if|for|set|end\w+|include|import|from|macro|block|extends|raw|with|filter)\b|(?m:^\s*\{#)`)
	// loop matches an action that declares variables, whose names may be the same as an alert's.
	loop = lazy.Regexp(`^\{\{-?\s*range\b|:=`)
	// toolWords match the vocabulary of Jinja, Ansible, Cookiecutter and Helm.
	toolWords = lazy.Regexp(`\{[%#]|\|\s*(default\(|b64encode|to_\w+)|\b(lookup\(|ansible_|cookiecutter\.)` +
		`|\.(Values|Release|Chart)\.|\b(include|toYaml)\s`)
	// clusterWords match the vocabulary of Prometheus, Alertmanager, Vault's agent, Kyverno and Argo Workflows.
	clusterWords = lazy.Regexp(`\$(labels|value|externalLabels|externalURL)\b` +
		`|[\s{(]\.((Common|Group)?(Labels|Annotations)\.|Alerts\b)|\bwith secret\s` +
		`|\{\{\s*(request\.(object|oldObject|namespace|operation|userInfo)` +
		`|(inputs|outputs|workflow)\.(parameters|artifacts))\b` +
		`|\{\{\s*((steps|tasks)\.[\w-]+\.outputs|workflow\.(name|namespace|uid|status))\b`)
	// alertWords are Prometheus' too, but too common to count outside an alert.
	alertWords = lazy.Regexp(`[\s{(]\.(Value|Labels|ExternalLabels|ExternalURL)\b|\bquery "`)

	// templatePath matches the paths at which templates are usually kept.
	templatePath = lazy.Regexp(`(?i)(^|/)(roles|playbooks?|ansible|skeleton)/` +
		`|(^|[/._-])(templates?|tmpl|tpl|j2|jinja2?)[/.]`)
	// kindLine finds a document's kind without parsing it.
	kindLine = lazy.Regexp(`(?m)(?:^|^\s*"|^\{.*?\b)kind"?\s*:\s*["']?(\w+)`)

	jinjaVariable = lazy.Regexp(`\{\{\s*[a-zA-Z_][^{}]*\}\}`)
	anyAction     = lazy.Regexp(`^\{\{`)
	goAction      = lazy.Regexp(`^\{\{[^}]*[\s{(]\.\w|^\{\{\.\w`)
	releaseAction = lazy.Regexp(`^\{\{[^}]*\.(Release|Chart)\.`)
)

// filledInCluster has the kinds whose controller fills in actions: the key below which it does, and how they look.
var filledInCluster = map[string]struct {
	key    string
	action func() *regexp.Regexp
}{
	"ApplicationSet":        {"template", anyAction},
	"ExternalSecret":        {"template", goAction},
	"ClusterExternalSecret": {"template", goAction},
	"PushSecret":            {"template", goAction},
	"ImageUpdateAutomation": {"messageTemplate", goAction},
	"HelmRelease":           {"values", releaseAction},
	"Application":           {"valuesObject", releaseAction},
}

// textKeys are the keys of Kubernetes' own kinds below which any text is allowed.
var textKeys = []string{"annotations", "data", "stringData", "value", "args", "command"}

// SignOf returns the greatest sign in a document.
func SignOf(tree *yamltext.Tree) (sign Sign) {
	if hasTemplatedName(tree.Root) {
		return Template
	}
	document := tree.Document
	hasActions := tree.Templated ||
		tree.IsBroken() && control().Match(document.Body()) && document.HasActionOutsideText()
	in := documentContext{amongTemplates: IsTemplatePath(document.Source.Name)}
	if !hasActions && hasAnsibleValue(tree.Root) {
		return Template
	}
	if !hasActions && !in.amongTemplates {
		return None
	}
	if match := kindLine().FindSubmatch(document.Body()); match != nil {
		in.kind = string(match[1])
	}
	if !hasActions {
		return in.signOfQuoted(tree.Root, nil)
	}
	for action := range document.Actions() {
		sign = max(sign, in.signOf(action))
	}
	return sign
}

// IsTemplatePath reports whether a path is one at which templates are kept.
func IsTemplatePath(path string) bool { return templatePath().MatchString(filepath.ToSlash(path)) }

var ansibleValue = lazy.Regexp(
	`^\{\{[^}\n]*(\|\s*(default\(|b64encode|to_(nice_)?(json|yaml))|\blookup\(|ansible_)[^\n]*$`)

// hasAnsibleValue reports whether a tree has a value that only Ansible could fill in.
// A text of several lines does not count, since it may hold a playbook.
func hasAnsibleValue(n *yaml.Node) bool {
	return slices.ContainsFunc(yamlnode.Texts(n), func(text string) bool {
		return strings.HasPrefix(text, "{{") && ansibleValue().MatchString(text)
	})
}

// signOfQuoted recognizes a Jinja template that is valid YAML, by a variable in a field that takes no free text.
// The keys lead to the node.
func (c documentContext) signOfQuoted(n *yaml.Node, keys []string) (sign Sign) {
	text := yamlnode.Text(n)
	if jinjaVariable().MatchString(text) && !clusterWords().MatchString(text) && !c.takesText(keys) {
		return Template
	}
	for key, value := range yamlnode.Entries(n) {
		sign = max(sign, c.signOfQuoted(value, append(keys, key)))
	}
	for _, item := range yamlnode.Items(n) {
		sign = max(sign, c.signOfQuoted(item, keys))
	}
	return sign
}

// hasTemplatedName reports whether an object's name or namespace has an action.
// That shows a template even if it is valid YAML, with its actions in quotes or inside words.
func hasTemplatedName(n *yaml.Node) bool {
	return slices.ContainsFunc([]string{"name", "namespace"}, func(key string) bool {
		_, rest, opens := strings.Cut(yamlnode.TextAt(n, "metadata", key), "{{")
		return opens && strings.Contains(rest, "}}")
	})
}

// documentContext is what is known of the document that an action is in.
type documentContext struct {
	kind string
	// amongTemplates means that the file's path is one at which templates are kept.
	amongTemplates bool
}

func (c documentContext) signOf(action yamltext.Action) Sign {
	isInAlert := slices.Contains(action.Keys, "rules") && slices.Contains(action.Keys, "annotations")
	forCluster := clusterWords().Match(action.Text) || isInAlert && alertWords().Match(action.Text)
	switch {
	case action.StartsLine && (!forCluster || loop().Match(action.Text)):
		return Template
	case !forCluster && !c.takesText(action.Keys) && bytes.HasPrefix(action.Text, []byte("{{")):
		return Template
	case action.InText:
		return None
	case c.controllerFills(action):
		return ForgottenQuotes
	case toolWords().Match(action.Text):
		return Template
	case forCluster:
		return ForgottenQuotes
	case c.amongTemplates:
		return Template
	}
	return Unclear
}

// takesText reports whether the field at the keys may take any text, and so an action in quotes.
// Of a custom kind, only the metadata is known.
func (c documentContext) takesText(keys []string) bool {
	isKnown := manifest.IsBuiltInKind(c.kind) || len(keys) > 0 && keys[0] == "metadata"
	return !isKnown || slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(textKeys, key) })
}

func (c documentContext) controllerFills(action yamltext.Action) bool {
	field, known := filledInCluster[c.kind]
	return known && !c.amongTemplates && slices.Contains(action.Keys, field.key) && field.action().Match(action.Text)
}
