package apiserver

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiserver/pkg/cel/common"
	celopenapi "k8s.io/apiserver/pkg/cel/openapi"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// gatheringValidator is upstream's schema validator, except for how errors are collected. Upstream compares each
// error with all the others at each level of nesting, which takes quadratic time.
type gatheringValidator struct{ schema *spec.Schema }

// Validate implements validation.SchemaValidator.
func (v gatheringValidator) Validate(value any, _ ...validation.ValidationOption) *validate.Result {
	return v.gather(value, nil)
}

// ValidateUpdate implements validation.SchemaValidator.
func (v gatheringValidator) ValidateUpdate(value, old any, options ...validation.ValidationOption) *validate.Result {
	chosen := validation.NewValidationOptions(options...)
	if chosen.Ratcheting && chosen.CorrelatedObject == nil {
		chosen.CorrelatedObject = common.NewCorrelatedObject(value, old, &celopenapi.Schema{Schema: v.schema})
	}
	return v.gather(value, chosen.CorrelatedObject)
}

func (v gatheringValidator) gather(value any, change *common.CorrelatedObject) *validate.Result {
	all := &gatherer{}
	all.validatorFor(v.schema, nil, "", strfmt.Default, change).Validate(value)
	seen := map[string]bool{}
	return &validate.Result{Errors: slices.DeleteFunc(all.errors, func(err error) bool {
		isRepeat := seen[err.Error()]
		seen[err.Error()] = true
		return isRepeat
	})}
}

// gatherer collects the errors of each field and item in one list, so that they do not pass through their parents.
type gatherer struct{ errors []error }

// validatorFor returns the validator of the value at path. change pairs that value with the stored one, and may be nil.
func (g *gatherer) validatorFor(
	schema *spec.Schema, root any, path string, formats strfmt.Registry, change *common.CorrelatedObject,
) validate.ValueValidator {
	forField := func(
		key string, schema *spec.Schema, root any, inner string, formats strfmt.Registry, _ ...validate.Option,
	) validate.ValueValidator {
		if path == "" && (key == "kind" || key == "apiVersion") {
			// Both sides are converted to one version, so these fields never show a change.
			return g.validatorFor(schema, root, inner, formats, nil)
		}
		return g.validatorFor(schema, root, inner, formats, change.Key(key))
	}
	forIndex := func(
		i int, schema *spec.Schema, root any, inner string, formats strfmt.Registry, _ ...validate.Option,
	) validate.ValueValidator {
		return g.validatorFor(schema, root, inner, formats, change.Index(i))
	}
	gatherChildren := func(options *validate.SchemaValidatorOptions) {
		options.NewValidatorForField = forField
		options.NewValidatorForIndex = forIndex
	}
	return valueValidator{validate.NewSchemaValidator(schema, root, path, formats, gatherChildren), g, change}
}

// valueValidator validates one value, and hands its errors to a gatherer.
type valueValidator struct {
	*validate.SchemaValidator
	into *gatherer
	// change pairs the value with its stored one. It is nil if there is none.
	change *common.CorrelatedObject
}

// Validate implements validate.ValueValidator. Like the server, it ratchets: it drops the errors of a value that an
// update does not change.
func (v valueValidator) Validate(value any) *validate.Result {
	earlier := len(v.into.errors)
	result := v.SchemaValidator.Validate(value)
	v.into.errors = append(v.into.errors, result.Errors...)
	result.Errors = nil
	if len(v.into.errors) > earlier && v.change.CachedDeepEqual() {
		v.into.errors = v.into.errors[:earlier]
	}
	return result
}
