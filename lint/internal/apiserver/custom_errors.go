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

// gatheringValidator is upstream's validator of a schema, except for how errors are collected. Upstream compares
// each error with all the others on each level that it passes, which takes time with the square of their number.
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

// gatherer takes the errors of each field and item, so that they do not pass through their parents.
type gatherer struct{ errors []error }

func (g *gatherer) validatorFor(schema *spec.Schema, root any, path string, formats strfmt.Registry, change *common.CorrelatedObject) validate.ValueValidator {
	takeChildren := func(options *validate.SchemaValidatorOptions) {
		options.NewValidatorForField = func(key string, schema *spec.Schema, root any, inner string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
			if path == "" && (key == "kind" || key == "apiVersion") { // both sides are converted, so these never show a change
				return g.validatorFor(schema, root, inner, formats, nil)
			}
			return g.validatorFor(schema, root, inner, formats, change.Key(key))
		}
		options.NewValidatorForIndex = func(i int, schema *spec.Schema, root any, inner string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
			return g.validatorFor(schema, root, inner, formats, change.Index(i))
		}
	}
	return gathered{validate.NewSchemaValidator(schema, root, path, formats, takeChildren), g, change}
}

// gathered is the validator of one value.
type gathered struct {
	*validate.SchemaValidator
	into *gatherer
	// change pairs the value with its stored one. It is nil if there is none.
	change *common.CorrelatedObject
}

// Validate implements validate.ValueValidator. As on the server, the faults of a value that an update leaves as it is are forgiven.
func (v gathered) Validate(value any) *validate.Result {
	earlier := len(v.into.errors)
	result := v.SchemaValidator.Validate(value)
	v.into.errors, result.Errors = append(v.into.errors, result.Errors...), nil
	if len(v.into.errors) > earlier && v.change.CachedDeepEqual() {
		v.into.errors = v.into.errors[:earlier]
	}
	return result
}
