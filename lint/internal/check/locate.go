package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/openapi"
)

// fieldRef identifies a field of the object, whether or not it is present.
type fieldRef struct {
	// node is the field's value or, if the field is absent, its nearest ancestor.
	node *yaml.Node
	// absent is the path from node to an absent field. It is empty if the field is present.
	absent string
}

// upstreamPaths maps the field paths of upstream's internal types, and those that it misspells, to the manifest's.
var upstreamPaths = []struct {
	pattern     func() *regexp.Regexp
	replacement string
}{
	{lazy.Regexp(`securityContext\.(hostNetwork|hostPID|hostIPC|hostUsers|shareProcessNamespace)$`), "$1"},
	{lazy.Regexp(`([tT]emplate)\.(labels|annotations)\b`), "$1.metadata.$2"},
	{lazy.Regexp(`resources\[storage\]`), "resources.requests.storage"},
	{lazy.Regexp(`clusterIPs\[0\]`), "clusterIP"},
	{lazy.Regexp(`podCIDRs\[0\]`), "podCIDR"},
	{lazy.Regexp(`^metadata\.name$`), "metadata.generateName"},
	{lazy.Regexp(`^data\b`), "stringData"},
	{lazy.Regexp(`serviceAccountName$`), "serviceAccount"},
	{lazy.Regexp(`^spec\.metrics\[0\].*`), "spec.targetCPUUtilizationPercentage"},
	{lazy.Regexp(`^spec\.version$`), "spec.versions[0].name"},
	{lazy.Regexp(`^spec\.validation\b`), "spec.versions[0].schema"},
	{lazy.Regexp(`^spec\.(subresources|additionalPrinterColumns|selectableFields)\b`), "spec.versions[0].$1"},
	{lazy.Regexp(`^spec\.conversion\.webhookClientConfig`), "spec.conversion.webhook.clientConfig"},
	{lazy.Regexp(`^spec\.conversion\.conversionReviewVersions`), "spec.conversion.webhook.conversionReviewVersions"},
	{lazy.Regexp(`^status\.storedVersions.*`), "spec.versions"},
	{lazy.Regexp(`^spec\.persistentvolumesource`), "spec"},
	{lazy.Regexp(`^metadata\.taints`), "spec.taints"},
	{lazy.Regexp(`^nodeAffinity`), "spec.nodeAffinity"},
	{lazy.Regexp(`^involvedObject`), "regarding"},
	{lazy.Regexp(`^message$`), "note"},
	{lazy.Regexp(`^reportingComponent$`), "reportingController"},
}

// follow resolves a field path from the server, and returns the node that it reached and the rest of the path.
// It also tries the alternatives in upstreamPaths, and takes whichever gets furthest.
func (s *Subject) follow(path string) (*yaml.Node, string) {
	reached, rest := s.followLoosely(s.Node, path)
	for _, upstream := range upstreamPaths {
		if rest == "" || !upstream.pattern().MatchString(path) {
			continue
		}
		other, otherRest := s.followLoosely(s.Node, upstream.pattern().ReplaceAllString(path, upstream.replacement))
		if otherRest == "" || len(s.Steps(other)) > len(s.Steps(reached)) {
			reached, rest = other, otherRest
		}
	}
	return reached, rest
}

// followLoosely resolves a path from n. It ignores the case of keys, and enters a list of one item without an index.
func (s *Subject) followLoosely(n *yaml.Node, path string) (*yaml.Node, string) {
	reached, rest := s.Index.Follow(n, path)
	if rest == "" {
		return reached, rest
	}
	if items := yamlnode.Items(reached); len(items) == 1 && rest[0] != '[' {
		return s.followLoosely(items[0], rest)
	}
	next := firstKey(rest)
	for key, value := range yamlnode.Entries(reached) {
		if next != "" && key != next && strings.EqualFold(key, next) && key[0] == strings.ToLower(key)[0] {
			return s.followLoosely(value, rest[len(next):])
		}
	}
	return reached, rest
}

// firstKey returns the first key of a path, such as data for data[password].
func firstKey(path string) string { return path[:strings.IndexAny(path+".", ".[")] }

var quotedText = lazy.Regexp(`"([^"]+)"`)

// locateWarning returns the node that a warning from the server is about: the field whose path it starts with, or
// the value that it quotes. Failing that, it returns the object's name.
func (s *Subject) locateWarning(text string) *yaml.Node {
	path, _, _ := strings.Cut(text, " ")
	if strings.HasSuffix(path, ":") || strings.HasPrefix(path, "spec.") || strings.HasPrefix(path, "metadata.") {
		if reached, _ := s.follow(strings.TrimSuffix(path, ":")); reached != s.Node {
			return reached
		}
	} else if quoted := quotedText().FindStringSubmatch(text); quoted != nil {
		if named := s.findValue(s.Node, quoted[1]); named != nil {
			return named
		}
	}
	return s.Get("metadata", "name")
}

// Locate returns the node that an error is about or, for an absent field, its nearest ancestor and the path from there.
func (s *Subject) Locate(err *field.Error) (n *yaml.Node, absent string) {
	at := s.locate(err)
	return at.node, at.absent
}

// locate finds the field that an error is about. Many errors name a whole map or list, or a field that defaulting
// copied. The bad value then identifies the entry.
func (s *Subject) locate(err *field.Error) fieldRef {
	path := apiserver.FieldPath(err)
	node, rest := s.follow(path)
	if err.Type == field.ErrorTypeRequired && rest == "" && yamlnode.Text(node) != "" {
		node, rest = s.follow(unswapped(path))
	}
	if rest == "" && apiserver.Immutable.Matches(err) && s.Previous() != nil {
		return fieldRef{node: s.changedPart(node)}
	}
	if rest == "" && !isScalar(err.BadValue) && strings.HasSuffix(path, ".updateStrategy") {
		if strategyType := yamlnode.Get(node, "type"); strategyType != nil {
			return fieldRef{node: strategyType}
		}
	}
	value := valueText(err.BadValue)
	if value == "" || err.Type == field.ErrorTypeTypeInvalid || rest == "" && yamlnode.Text(node) != "" {
		return fieldRef{node, rest}
	}
	// The error is about the default of an absent field. Another field with the same value is a coincidence,
	// unless the default was copied from it.
	if _, isBool := err.BadValue.(bool); rest != "" && (isBool || s.declaresScalar(node, rest)) {
		if source := yamlnode.Get(node, copiedFrom[rest]); yamlnode.Text(source) == value {
			return fieldRef{node: source}
		}
		return fieldRef{node, rest}
	}
	within := []*yaml.Node{node}
	if rest != "" || yamlnode.IsNull(node) {
		for _, step := range slices.Backward(s.Steps(node)) {
			within = append(within, step.Parent)
		}
	}
	for i, n := range within {
		// A short value is too common to be looked for further up.
		if found := s.findValue(n, value); found != nil && (i == 0 || len(value) > 2) {
			return fieldRef{node: found}
		}
	}
	return fieldRef{node, rest}
}

// unswapped corrects the path of a webhook's Service. Upstream reports an absent name under namespace,
// and an absent namespace under name.
func unswapped(path string) string {
	switch {
	case strings.HasSuffix(path, "Config.service.name"):
		return path + "space"
	case strings.HasSuffix(path, "Config.service.namespace"):
		return strings.TrimSuffix(path, "space")
	}
	return path
}

// copiedFrom maps each field whose default is the value of a sibling to that sibling.
var copiedFrom = map[string]string{"targetPort": "port", "hostPort": "containerPort"}

// SchemaAt returns the schema of the field that the steps lead to, given the schema of the whole object.
func SchemaAt(schema openapi.Schema, steps []yamlnode.Step) openapi.Schema {
	for _, step := range steps {
		if yamlnode.IsList(step.Parent) {
			schema = schema.Element()
		} else {
			schema, _ = schema.Field(step.Key())
		}
	}
	return schema
}

// declaresScalar reports whether the schema declares a scalar field at a path below n.
func (s *Subject) declaresScalar(n *yaml.Node, path string) bool {
	schema := SchemaAt(s.Type.Schema(), s.Steps(n))
	for key := range strings.SplitSeq(path, ".") {
		if !slices.Contains(schema.Fields(), key) {
			return false
		}
		schema, _ = schema.Field(key)
	}
	return schema.Type() != "object" && schema.Type() != "array"
}

func valueText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	if !isScalar(value) {
		return ""
	}
	return strings.Trim(fmt.Sprint(formatValue(value)), `"`)
}

// findValue returns the shallowest node below n whose key or text is value. Of several, it returns the last.
func (s *Subject) findValue(n *yaml.Node, value string) *yaml.Node {
	if s.values == nil {
		s.values = map[*yaml.Node]map[string]*yaml.Node{}
	}
	if s.values[n] == nil {
		s.values[n] = valuesBelow(n)
	}
	return s.values[n][value]
}

func valuesBelow(n *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for queue := []*yaml.Node{n}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for i, child := range slices.Backward(parent.Content) {
			found := child
			if yamlnode.IsMapping(parent) && i%2 == 0 {
				found = parent.Content[i+1]
			}
			if len(child.Content) > 0 {
				queue = append(queue, child)
			} else if text := yamlnode.Text(child); values[text] == nil {
				values[text] = found
			}
		}
	}
	return values
}
