package apiserver

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

// noCopyStrategy saves time by running declarative validation without upstream's
// deep copy of the object. If that finds a fault, upstream's own code runs after
// all, because it decides which faults are enforced.
type noCopyStrategy struct {
	strategy
	rest.DeclarativeValidationStrategy
	version schema.GroupVersion
}

func skipDeepCopy(s strategy, version schema.GroupVersion) strategy {
	if declarative, ok := s.(rest.DeclarativeValidationStrategy); ok {
		return noCopyStrategy{s, declarative, version}
	}
	return s
}

func (c noCopyStrategy) ValidateDeclaratively(
	ctx context.Context, object, old runtime.Object, errs field.ErrorList, op operation.Type, config rest.DeclarativeValidationConfig,
) field.ErrorList {
	if op == operation.Create && len(errs) == 0 {
		versioned, err := legacyscheme.Scheme.UnsafeConvertToVersion(object, c.version)
		if err == nil && len(legacyscheme.Scheme.Validate(ctx, config.Options, versioned)) == 0 {
			return nil
		}
	}
	// Upstream only ever drops a covered error, and would compare each of the others with all the rest for its metrics.
	covered := slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool { return !err.CoveredByDeclarative })
	answer := c.DeclarativeValidationStrategy.ValidateDeclaratively(ctx, object, old, covered, op, config)
	return append(slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool { return err.CoveredByDeclarative }), answer...)
}
