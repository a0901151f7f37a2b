package apiserver

import (
	"encoding/json"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// shownValue returns an error's bad value as the server would show it, if that is a string, a number or a boolean.
// Other values are omitted, because they have the shape of upstream's internal types and not of the manifest.
func shownValue(err *field.Error) any {
	switch err.Type {
	case field.ErrorTypeRequired, field.ErrorTypeForbidden, field.ErrorTypeInternal,
		field.ErrorTypeTooLong, field.ErrorTypeTooShort:
		return field.OmitValueType{}
	}
	switch err.BadValue.(type) {
	case string, bool, int32, int64, float32, float64:
		return err.BadValue
	}
	// Types such as Quantity and IntOrString are scalars in JSON.
	encoded, marshalErr := json.Marshal(err.BadValue)
	if marshalErr != nil {
		return field.OmitValueType{}
	}
	return scalarOf(encoded)
}

// scalarOf returns a JSON string as a string, and a number or a boolean as it is written. It omits any other value.
func scalarOf(encoded json.RawMessage) any {
	if strings.ContainsAny(string(encoded[:1]), "{[n") {
		return field.OmitValueType{}
	}
	var text string
	if json.Unmarshal(encoded, &text) == nil {
		return text
	}
	return encoded
}

// fieldErrorsOf converts an error of the Service storage or of an admission plugin.
// Unlike validation, these return no field errors, only an API status.
func fieldErrorsOf(err error) (errs field.ErrorList) {
	if err == nil {
		return nil
	}
	var causes []metav1.StatusCause
	var status *apierrors.StatusError
	if errors.As(err, &status) && status.ErrStatus.Details != nil {
		causes = status.ErrStatus.Details.Causes
	}
	switch {
	case len(causes) > 0 && apierrors.IsInvalid(err):
		for _, cause := range causes {
			errs = append(errs, parseCause(cause))
		}
		return errs
	case len(causes) > 0 && apierrors.IsInternalError(err):
		return field.ErrorList{{Type: field.ErrorTypeForbidden, Detail: causes[0].Message}}
	default:
		return field.ErrorList{{Type: field.ErrorTypeForbidden, Detail: err.Error()}}
	}
}

// parseCause splits a message of the form `Invalid value: VALUE: DETAIL`.
// A message of any other form becomes the detail as a whole.
func parseCause(cause metav1.StatusCause) *field.Error {
	err := &field.Error{Type: field.ErrorType(cause.Type), Field: cause.Field, BadValue: field.OmitValueType{}}
	err.Detail = strings.TrimPrefix(strings.TrimPrefix(cause.Message, err.Type.String()), ": ")
	var value json.RawMessage
	if json.NewDecoder(strings.NewReader(err.Detail)).Decode(&value) != nil {
		return err
	}
	detail, found := strings.CutPrefix(err.Detail[len(value):], ": ")
	if found || detail == "" {
		err.BadValue = scalarOf(value)
		err.Detail = detail
	}
	return err
}
