package settle

import (
	"hash/maphash"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/listkey"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// identity is the part of a finding that stays the same when its line moves or its file is renamed.
type identity struct {
	rule   *finding.Rule
	object finding.Resource
	field  string
	policy string
	// isExplored keeps a fault that the base had only under some values from matching one that shows without them.
	isExplored bool
}

// fieldNames are two spellings of a field's path, in which list items are identified by their keys.
// An item without a key is identified by its content in one spelling, and by its index in the other.
type fieldNames struct{ byContent, byIndex string }

var digits = lazy.Regexp(`\d+`)

func (e *entry) identity(field string) identity {
	resource := e.Subject().Resource
	if resource == nil {
		// A finding without an object is identified only by its message and the text of its line.
		words := digits().ReplaceAllString(e.Message(), "")
		if e.location.Span.Document != nil {
			words += "\n" + strings.TrimSpace(e.location.Span.Excerpt().Text)
		}
		return identity{rule: e.Rule(), field: words, isExplored: e.isExplored()}
	}
	return identity{e.Rule(), stableID(*resource), field, e.PolicyName(), e.isExplored()}
}

// stableID strips what may change while an object stays the same: its API version, and a generator's hash suffix.
func stableID(object finding.Resource) finding.Resource {
	object.APIVersion = object.APIVersion[:max(0, strings.IndexByte(object.APIVersion, '/'))]
	if object.Kind == "ConfigMap" || object.Kind == "Secret" {
		object.Name = manifest.WithoutHash(object.Name)
	}
	return object
}

// digests caches the hashes of list items, since one item may have many findings.
type digests map[*yaml.Node]string

var seed = maphash.MakeSeed()

func (d digests) of(n *yaml.Node) string {
	if d[n] == "" {
		d[n] = strconv.FormatUint(maphash.Bytes(seed, yamlnode.AppendJSON(nil, n)), 36)
	}
	return d[n]
}

// namesOf returns the spellings of a finding's field. The steps lead to the field, or else to its nearest parent.
func namesOf(field string, steps []yamlnode.Step, contents digests) fieldNames {
	absent, leadThere := strings.CutPrefix(field, yamlnode.FormatPath(steps))
	if !leadThere {
		return fieldNames{field, field}
	}
	var names fieldNames
	list := ""
	for _, step := range steps {
		var byContent, byIndex string
		if !yamlnode.IsList(step.Parent) {
			list = step.Key()
			byContent, byIndex = list, list
		} else if key := keyOf(step.Node(), list); key != "" {
			byContent, byIndex = key, key
		} else {
			byContent = contents.of(step.Node())
			byIndex = strconv.Itoa(step.Index)
		}
		names = fieldNames{names.byContent + "\n" + byContent, names.byIndex + "\n" + byIndex}
	}
	return fieldNames{names.byContent + absent, names.byIndex + absent}
}

// keyOf returns the key of an item of the named list, or "" if the item has none. A scalar is its own key.
func keyOf(item *yaml.Node, list string) string {
	if item.Kind == yaml.ScalarNode {
		return "=" + item.Value
	}
	switch key := listkey.InList(list, item); key {
	case "":
		return ""
	case "name":
		return "name=" + yamlnode.TextAt(item, key)
	default:
		return key + "=" + yamlnode.TextAt(item, key) + strings.TrimPrefix(yamlnode.TextAt(item, "protocol"), "TCP")
	}
}
