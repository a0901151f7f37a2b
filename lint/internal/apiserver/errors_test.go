package apiserver

import (
	"encoding/json"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/utils/ptr"
)

func TestShownValue(t *testing.T) {
	omitted := field.OmitValueType{}
	for name, c := range map[string]struct {
		err  *field.Error
		want any
	}{
		"a string":                        {field.Invalid(nil, "a: b", ""), "a: b"},
		"a named string":                  {field.Invalid(nil, core.ProtocolTCP, ""), "TCP"},
		"a pointer to a number":           {field.Invalid(nil, ptr.To(-1), ""), json.RawMessage("-1")},
		"a quantity":                      {field.Invalid(nil, resource.MustParse("1Gi"), ""), "1Gi"},
		"a port number":                   {field.Invalid(nil, intstr.FromInt32(0), ""), json.RawMessage("0")},
		"a struct":                        {field.Invalid(nil, core.Toleration{Key: "a"}, ""), omitted},
		"a nil pointer":                   {field.Invalid(nil, (*int)(nil), ""), omitted},
		"a value that is not JSON":        {field.Invalid(nil, func() {}, ""), omitted},
		"a type of error without a value": {field.Required(nil, ""), omitted},
	} {
		if got := shownValue(c.err); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %#v, want %#v", name, got, c.want)
		}
	}
}

func TestParseCause(t *testing.T) {
	for message, want := range map[string]struct {
		value  any
		detail string
	}{
		`Invalid value: "a: b": too odd`:           {"a: b", "too odd"},
		`Invalid value: -1: must be positive`:      {json.RawMessage("-1"), "must be positive"},
		`Invalid value: {"Key":"a"}: is immutable`: {field.OmitValueType{}, "is immutable"},
		`Invalid value: null: is immutable`:        {field.OmitValueType{}, "is immutable"},
		`Invalid value: "spec" must be one of two`: {field.OmitValueType{}, `"spec" must be one of two`},
	} {
		got := parseCause(metav1.StatusCause{Type: metav1.CauseTypeFieldValueInvalid, Message: message})
		if !reflect.DeepEqual(got.BadValue, want.value) || got.Detail != want.detail {
			t.Errorf("%s: got value %v and detail %q", message, got.BadValue, got.Detail)
		}
	}
}
