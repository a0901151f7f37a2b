package check

import (
	"cmp"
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

// place is a node, or with rest an absent field below it.
type place struct {
	node *yaml.Node
	rest string
}

// internalNames maps the field paths of upstream's internal types, and those that it misspells, to the manifest's.
var internalNames = []struct {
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

// follow goes along one of the server's paths, by whichever spelling gets further.
func (s *Subject) follow(path string) (*yaml.Node, string) {
	reached, rest := s.followLoosely(s.Node, path)
	for _, name := range internalNames {
		if rest == "" || !name.pattern().MatchString(path) {
			continue
		}
		other, otherRest := s.followLoosely(s.Node, name.pattern().ReplaceAllString(path, name.replacement))
		if otherRest == "" || len(s.Steps(other)) > len(s.Steps(reached)) {
			reached, rest = other, otherRest
		}
	}
	return reached, rest
}

// followLoosely ignores the case of keys, and enters a list of one item where the path has no index.
func (s *Subject) followLoosely(n *yaml.Node, path string) (*yaml.Node, string) {
	reached, rest := s.Index.Follow(n, path)
	if rest == "" {
		return reached, rest
	}
	if items := yamlnode.Items(reached); len(items) == 1 && rest[0] != '[' {
		return s.followLoosely(items[0], rest)
	}
	next := rest[:strings.IndexAny(rest+".", ".[")]
	for key, value := range yamlnode.Entries(reached) {
		if next != "" && key != next && strings.EqualFold(key, next) && key[0] == strings.ToLower(key)[0] {
			return s.followLoosely(value, rest[len(next):])
		}
	}
	return reached, rest
}

var quotedText = lazy.Regexp(`"([^"]+)"`)

// Locate gives the node that an error is about or, for an absent field, its nearest ancestor and the path from there.
func (s *Subject) Locate(err *field.Error) (n *yaml.Node, absent string) {
	at := s.locate(err)
	return at.node, at.rest
}

// locate finds the field that an error is about. Many name a whole map or list,
// or a field that defaulting copied, and then the bad value tells which entry.
func (s *Subject) locate(err *field.Error) place {
	path := apiserver.Path(err)
	node, rest := s.follow(path)
	if err.Type == field.ErrorTypeRequired && rest == "" && yamlnode.Text(node) != "" {
		node, rest = s.follow(unswapped(path))
	}
	if rest == "" && apiserver.Immutable.Has(err) && s.Previous() != nil {
		return place{node: s.changedPart(node)}
	}
	if kind := yamlnode.Get(node, "type"); kind != nil && rest == "" && !isScalar(err.BadValue) && strings.HasSuffix(path, ".updateStrategy") {
		return place{node: kind}
	}
	value := valueText(err.BadValue)
	if value == "" || err.Type == field.ErrorTypeTypeInvalid || rest == "" && yamlnode.Text(node) != "" {
		return place{node, rest}
	}
	// An absent field has its default. Another field with that value is only a neighbour, unless the default was copied from it.
	if _, isBool := err.BadValue.(bool); rest != "" && (isBool || s.declaresScalar(node, rest)) {
		if source := yamlnode.Get(node, copiedFrom[rest]); yamlnode.Text(source) == value {
			return place{node: source}
		}
		return place{node, rest}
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
			return place{node: found}
		}
	}
	return place{node, rest}
}

// unswapped corrects the path of a webhook's Service, of which upstream reports an absent name as the namespace, and the reverse.
func unswapped(path string) string {
	switch {
	case strings.HasSuffix(path, "Config.service.name"):
		return path + "space"
	case strings.HasSuffix(path, "Config.service.namespace"):
		return strings.TrimSuffix(path, "space")
	}
	return path
}

// copiedFrom has the fields whose default is the value of a sibling.
var copiedFrom = map[string]string{"targetPort": "port", "hostPort": "containerPort"}

// SchemaAt follows some steps from the schema of a whole object.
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

// declaresScalar reports whether the schema has a named field with a plain value at a path below n.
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
	return strings.Trim(fmt.Sprint(displayed(value)), `"`)
}

// findValue returns the shallowest node whose key or text is value, and of those the last.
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

// changedPart goes down from n for as long as an update changes exactly one of its parts.
func (s *Subject) changedPart(n *yaml.Node) *yaml.Node {
	before, after := s.Previous().Node, s.Node
	if s.after != nil {
		before, after = s.before, s.after // these have their defaults
	}
	path := yamlnode.FormatPath(s.Steps(n))
	if path == "stringData" && after != s.Node {
		path = "data"
	}
	before, missingBefore := yamlnode.Follow(before, path)
	after, missingAfter := yamlnode.Follow(after, path)
	if missingBefore != "" || missingAfter != "" {
		return n
	}
	n, _ = yamlnode.Follow(n, yamlnode.FormatPath(yamlnode.StepsBetween(after, firstChange(after, before))))
	return n
}

func firstChange(n, old *yaml.Node) *yaml.Node {
	var changed, before *yaml.Node
	for i, child := range n.Content {
		var counterpart *yaml.Node
		switch {
		case yamlnode.IsMapping(n) && i%2 == 0:
			continue
		case yamlnode.IsMapping(n):
			counterpart = yamlnode.Get(old, n.Content[i-1].Value)
		case i < len(yamlnode.Items(old)):
			counterpart = old.Content[i]
		}
		if yamlnode.Equal(child, counterpart) {
			continue
		}
		if changed != nil {
			return n
		}
		changed, before = child, counterpart
	}
	if changed == nil || before == nil {
		return cmp.Or(changed, n)
	}
	return firstChange(changed, before)
}
