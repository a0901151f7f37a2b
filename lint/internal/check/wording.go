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

var leaf = lazy.Regexp(`[^.\[\]]*(?:\[[^\]]*\])*$`)

// word gives the field's name and then upstream's message, without dumps of Go values.
func (s *Subject) word(err *field.Error, at place, path string) string {
	parts := []string{leaf().FindString(path), err.Type.String(), "", apiserver.Detail(err)}
	if s.Kind == "Secret" && !strings.HasPrefix(err.Field, "metadata") {
		if apiserver.NotJSON.Has(err) {
			parts[3] = "must be a JSON object"
		}
	} else if err.BadValue == "" && at.rest == "" && (len(at.node.Content) > 0 || yamlnode.Text(at.node) != "") {
		parts[2] = "" // upstream's stand-in for a value that it does not show
	} else if isScalar(err.BadValue) && err.Type != field.ErrorTypeRequired && err.Type != field.ErrorTypeForbidden && err.Type != field.ErrorTypeTooLong {
		parts[2] = displayed(err.BadValue)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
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

// displayed gives all of a long value. The settle stage shortens it, once any secret in it is masked.
func displayed(value any) string {
	if raw, ok := value.(json.RawMessage); ok {
		return string(raw)
	}
	v := reflect.Indirect(reflect.ValueOf(value))
	if v.Kind() != reflect.String {
		return fmt.Sprint(v)
	}
	return fmt.Sprintf("%q", v.String())
}
