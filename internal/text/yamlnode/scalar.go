package yamlnode

import (
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The tags that scalars have once they are read.
const (
	StringTag = "!!str"
	BoolTag   = "!!bool"
	IntTag    = "!!int"
	FloatTag  = "!!float"
	NullTag   = "!!null"
)

// ParseBool parses the words that are booleans in YAML 1.1.
func ParseBool(text string) (value, ok bool) {
	switch text {
	case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// IsNull reports whether n is absent or null.
func IsNull(n *yaml.Node) bool { return n == nil || n.Tag == NullTag }

// Text returns a scalar's text. It returns "" for null and for a collection.
func Text(n *yaml.Node) string {
	if IsNull(n) || n.Kind != yaml.ScalarNode {
		return ""
	}
	return n.Value
}

// IsTrue reports whether n is the boolean true.
func IsTrue(n *yaml.Node) bool {
	value, _ := ParseBool(Text(n))
	return value && n.Tag == BoolTag
}

// Int returns the value of a whole number. As in JSON, 1.0 and 1e3 are whole numbers too.
func Int(n *yaml.Node) (int64, bool) {
	if n != nil && n.Tag == IntTag {
		value, err := strconv.ParseInt(strings.ReplaceAll(n.Value, "_", ""), 0, 64)
		return value, err == nil
	}
	value, ok := Float(n)
	return int64(value), ok && value == math.Trunc(value) && math.Abs(value) < math.MaxInt64
}

// Float returns the value of any finite number.
func Float(n *yaml.Node) (float64, bool) {
	if n == nil || n.Tag != IntTag && n.Tag != FloatTag {
		return 0, false
	}
	digits := strings.ReplaceAll(n.Value, "_", "")
	if value, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return float64(value), true
	}
	if value, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return float64(value), true
	}
	value, err := strconv.ParseFloat(digits, 64)
	return value, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}
