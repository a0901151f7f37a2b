package yamlnode

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// AppendJSON appends n as the compact JSON that a client would send.
func AppendJSON(out []byte, n *yaml.Node) []byte {
	if n.Kind != yaml.ScalarNode {
		brackets := Brackets(n)
		out = append(out, brackets[0])
		for i, child := range n.Content {
			switch {
			case IsMapping(n) && i%2 == 1:
				out = append(out, ':')
			case i > 0:
				out = append(out, ',')
			}
			out = AppendJSON(out, child)
		}
		return append(out, brackets[1])
	}
	if n.Tag == StringTag && !strings.ContainsFunc(n.Value, mayNeedEscape) {
		return append(append(append(out, '"'), n.Value...), '"')
	}
	if value, ok := Int(n); ok {
		return strconv.AppendInt(out, value, 10)
	}
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(ToValue(n)) // a finite scalar always encodes
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

func mayNeedEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }

// Brackets returns the two characters that enclose a collection in flow style.
func Brackets(n *yaml.Node) string {
	if IsMapping(n) {
		return "{}"
	}
	return "[]"
}

// ToValue converts n to the maps, slices and scalars of apimachinery's unstructured content.
func ToValue(n *yaml.Node) any {
	switch {
	case IsMapping(n):
		values := make(map[string]any, len(n.Content)/2)
		for key, value := range Entries(n) {
			values[key] = ToValue(value)
		}
		return values
	case IsList(n):
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = ToValue(item)
		}
		return items
	case IsNull(n):
		return nil
	case n.Tag == StringTag:
		return n.Value
	case n.Tag == BoolTag:
		return IsTrue(n)
	}
	if value, ok := Int(n); ok {
		return value
	}
	value, _ := Float(n)
	return value
}

// FromValue is the reverse of ToValue. Keys are sorted, and null entries left out.
func FromValue(value any) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		mapping := NewMapping()
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if value[key] != nil {
				mapping.Content = append(mapping.Content, NewString(key), FromValue(value[key]))
			}
		}
		return mapping
	case []any:
		list := NewList()
		for _, item := range value {
			list.Content = append(list.Content, FromValue(item))
		}
		return list
	case string:
		return NewString(value)
	case int64:
		return NewInt(value)
	case float64:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: FloatTag, Value: strconv.FormatFloat(value, 'g', -1, 64)}
	case bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: BoolTag, Value: strconv.FormatBool(value)}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: NullTag, Value: "null"}
}
