package check

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
)

// leaf matches the last key of a path, with its indexes.
var leaf = lazy.Regexp(`[^.\[\]]*(?:\[[^\]]*\])*$`)

// errorMessage returns the field's name followed by upstream's message.
// It never includes a Secret's value, or the dump of a Go value.
func (s *Subject) errorMessage(err *field.Error, at fieldRef, path string) string {
	var value string
	detail := apiserver.Detail(err)
	if s.Kind == "Secret" && !strings.HasPrefix(err.Field, "metadata") {
		if apiserver.NotJSON.Matches(err) {
			detail = "must be a JSON object"
		}
	} else if showsValue(err, at) {
		value = formatValue(err.BadValue)
	}
	parts := []string{leaf().FindString(path), err.Type.String(), value, detail}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// showsValue reports whether the bad value of an error belongs in its message.
func showsValue(err *field.Error, at fieldRef) bool {
	switch err.Type {
	case field.ErrorTypeRequired, field.ErrorTypeForbidden, field.ErrorTypeTooLong:
		return false
	}
	// Upstream passes an empty string in place of a value that it does not want to show.
	hasValue := at.absent == "" && (len(at.node.Content) > 0 || yamlnode.Text(at.node) != "")
	isWithheld := hasValue && err.BadValue == ""
	return !isWithheld && isScalar(err.BadValue)
}

func isScalar(value any) bool {
	if _, ok := value.(json.RawMessage); ok {
		return true
	}
	switch reflect.Indirect(reflect.ValueOf(value)).Kind() {
	case reflect.Invalid, reflect.Struct, reflect.Map, reflect.Slice:
		return false
	default:
		return true
	}
}

// formatValue formats a value in full, however long. The settle stage shortens it, after masking any secret in it.
func formatValue(value any) string {
	if raw, ok := value.(json.RawMessage); ok {
		return string(raw)
	}
	v := reflect.Indirect(reflect.ValueOf(value))
	if v.Kind() != reflect.String {
		return fmt.Sprint(v)
	}
	return fmt.Sprintf("%q", v.String())
}
