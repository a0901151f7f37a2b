package apiserver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
)

// validate runs the strategy's validation. As on the server, only a valid object
// gets the strategy's warnings and is brought into its canonical form.
func (w *write) validate() {
	strategy := w.endpoint.strategy
	var errs field.ErrorList
	if w.isUpdate() {
		errs = rest.ValidateUpdate(w.ctx, w.object, w.old, strategy)
	} else {
		errs = rest.ValidateCreate(w.ctx, w.object, strategy)
	}
	for _, err := range withoutNondeterministic(errs) {
		// Skip errors caused by a failed allocation, which was already reported.
		if w.allocationFailed && isAllocatedField(err.Field) {
			continue
		}
		w.verdict.Errors = append(w.verdict.Errors, &field.Error{
			Type:     err.Type,
			Field:    err.Field,
			BadValue: shownValue(err),
			Detail:   forEmulatedVersion(err.Detail),
		})
	}
	if len(errs) > 0 {
		return
	}
	for _, text := range w.strategyWarnings() {
		if text = forEmulatedVersion(text); text != "" {
			w.verdict.AddWarning("", text)
		}
	}
	strategy.Canonicalize(w.object)
}

func (w *write) strategyWarnings() []string {
	if w.isUpdate() {
		return w.endpoint.strategy.WarningsOnUpdate(w.ctx, w.object, w.old)
	}
	return w.endpoint.strategy.WarningsOnCreate(w.ctx, w.object)
}

// The server names up to four of the costliest rules of a schema that is over its CEL budget.
const (
	costlyRule     = "contributed to estimated rule cost total"
	maxCostlyRules = 4
)

// withoutNondeterministic drops the errors that name a schema's costliest rules, if the schema may have more such rules
// than the server names. Map order decides among rules of equal cost, so the names would vary from run to run.
// The error about the whole schema stays, and so does the error of each rule that is over its own budget.
func withoutNondeterministic(errs field.ErrorList) field.ErrorList {
	named := map[string]int{}
	schemaOf := func(err *field.Error) string {
		schema, _, _ := strings.Cut(err.Field, "openAPIV3Schema")
		return schema
	}
	for _, err := range errs {
		if strings.HasPrefix(err.Detail, costlyRule) {
			named[schemaOf(err)]++
		}
	}
	return slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool {
		return strings.HasPrefix(err.Detail, costlyRule) && named[schemaOf(err)] >= maxCostlyRules
	})
}
