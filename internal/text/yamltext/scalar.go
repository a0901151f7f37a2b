package yamltext

import (
	"encoding/base64"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	binaryTag = "!!binary"
	mergeTag  = "!!merge"
)

// tagOf returns the type that Kubernetes gives a parsed scalar. Kubernetes reads YAML 1.1 where
// the parser reads 1.2, and converts it to JSON, which has no dates or custom tags.
func tagOf(n *yaml.Node) string {
	switch n.Tag {
	case yamlnode.StringTag:
		if _, ok := yamlnode.ParseBool(n.Value); ok && n.Style == 0 {
			return yamlnode.BoolTag
		}
	case yamlnode.BoolTag, yamlnode.IntTag, yamlnode.FloatTag, yamlnode.NullTag, binaryTag:
		return n.Tag
	}
	return yamlnode.StringTag
}

// scalarOf returns a parsed scalar as Kubernetes reads it.
func scalarOf(n *yaml.Node) yaml.Node {
	read := yaml.Node{
		Kind:   yaml.ScalarNode,
		Tag:    tagOf(n),
		Value:  n.Value,
		Style:  n.Style &^ yaml.TaggedStyle,
		Line:   n.Line,
		Column: n.Column,
	}
	if read.Tag == binaryTag {
		data, _ := base64.StdEncoding.DecodeString(n.Value) // whyNotJSON has already refused bad input
		read.Tag = yamlnode.StringTag
		read.Value = string(data)
	}
	return read
}

// whyNotJSON says why Kubernetes cannot turn the scalar into JSON, if it cannot.
func whyNotJSON(n *yaml.Node) string {
	var ok bool
	switch n.Tag {
	case yamlnode.IntTag, yamlnode.FloatTag:
		_, ok = yamlnode.Float(n)
	case yamlnode.BoolTag:
		_, ok = yamlnode.ParseBool(n.Value)
	case binaryTag:
		_, err := base64.StdEncoding.DecodeString(n.Value)
		ok = err == nil
	default:
		return ""
	}
	switch {
	case ok:
		return ""
	case n.Style&yaml.TaggedStyle != 0:
		return "the value does not fit its tag " + n.Tag
	}
	return "YAML reads this as infinity or not-a-number, which JSON cannot hold"
}

// keyText returns the string that a parsed key becomes in JSON.
func keyText(key *yaml.Node) string {
	read := scalarOf(dealias(key))
	switch read.Tag {
	case yamlnode.StringTag:
		return read.Value
	case yamlnode.FloatTag:
		value, _ := yamlnode.Float(&read)
		return strconv.FormatFloat(value, 'g', -1, 32)
	}
	return string(yamlnode.AppendJSON(nil, &read))
}

var numberOrDate = lazy.Regexp(`^(?:` +
	`[-+]?[_]*(?:0[xX][0-9a-fA-F_]+|0[oObB][-+]?[0-9_]+|\.(?i:inf|nan))|` +
	`[-+]?[0-9_]*(?:[0-9](?::[0-5]?[0-9])*(?:\.[0-9_]*)?|\.[0-9_]+)_*(?:[eE][-+_]*[0-9_]+)?|` +
	`[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:(?:[Tt]| +)[0-9]{1,2}:[0-9].*)?)$`)

// isAmbiguous reports whether a YAML 1.1 or 1.2 parser could read the unquoted text as something other than a string.
func isAmbiguous(text string) bool {
	switch text {
	case "", "~", "null", "Null", "NULL", "=", "<<":
		return true
	}
	_, isBool := yamlnode.ParseBool(text)
	return isBool || !isLetter(text[0]) && numberOrDate().MatchString(text)
}
