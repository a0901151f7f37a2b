package apiserver

import (
	"context"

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

func (s noCopyStrategy) ValidateDeclaratively(
	ctx context.Context, object, old runtime.Object, errs field.ErrorList,
	op operation.Type, config rest.DeclarativeValidationConfig,
) field.ErrorList {
	if op == operation.Create && len(errs) == 0 {
		versioned, err := legacyscheme.Scheme.UnsafeConvertToVersion(object, s.version)
		if err == nil && len(legacyscheme.Scheme.Validate(ctx, config.Options, versioned)) == 0 {
			return nil
		}
	}
	// Upstream gets only the errors that declarative validation covers. It never drops the others, and for its metrics
	// it would compare each of them with all the rest.
	var covered, others field.ErrorList
	for _, err := range errs {
		if err.CoveredByDeclarative {
			covered = append(covered, err)
		} else {
			others = append(others, err)
		}
	}
	enforced := s.DeclarativeValidationStrategy.ValidateDeclaratively(ctx, object, old, covered, op, config)
	return append(others, enforced...)
}
