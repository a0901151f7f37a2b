package expr

import (
	"errors"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

// otherNamespace is a namespace that no policy names. The dot makes it invalid as a real name.
const otherNamespace = "some.namespace"

var errAssigned = errors.New("it reads metadata that the server assigns")

// activation resolves the inputs of an expression, such as object and request. Each is made on first use.
type activation struct{ *Run }

func (activation) Parent() interpreter.Activation { return nil }

func (a activation) ResolveName(name string) (any, bool) {
	if why := a.spec.Environment.unknown[name]; why != nil {
		return a.Unknown(why), true
	}
	value, found := a.inputs[name]
	if !found {
		if value = a.input(name); value == nil {
			return nil, false
		}
		a.inputs[name] = value
	}
	return value, true
}

func (r *Run) input(name string) ref.Val {
	switch name {
	case "object":
		return r.object(r.request.Object())
	case "oldObject":
		if r.request.Operation != admission.Update {
			return types.NullValue
		}
		return r.object(r.request.OldObject())
	case "request":
		return r.admissionRequest()
	case "namespaceObject":
		return r.namespaceObject()
	case "variables":
		return newOverlay(nil, r.variable)
	}
	return nil
}

// namespace returns the name of the request's namespace, or nil if there is none.
func (r *Run) namespace() ref.Val {
	switch {
	case r.request.Namespace == "":
		return nil
	case r.request.NamespaceKnown:
		return types.String(r.request.Namespace)
	case r.inOtherNamespace:
		return types.String(otherNamespace)
	}
	return r.Unknown(policy.ErrOpenNamespace)
}

// object converts an object for CEL. The metadata that only a cluster knows is unknown in it.
func (r *Run) object(content policy.Object) ref.Val {
	fields, _ := content["metadata"].(map[string]any)
	return withMetadata(content, newOverlay(fields, func(key string) ref.Val {
		switch key {
		case "namespace":
			return r.namespace()
		case "uid", "creationTimestamp", "managedFields":
			return r.Unknown(errAssigned)
		}
		return nil
	}))
}

func withMetadata(content policy.Object, metadata ref.Val) ref.Val {
	return newOverlay(content, func(key string) ref.Val {
		if key == "metadata" {
			return metadata
		}
		return nil
	})
}

func (r *Run) admissionRequest() ref.Val {
	request := r.request
	kind := map[string]any{"group": request.Kind.Group, "version": request.Kind.Version, "kind": request.Kind.Kind}
	resource := map[string]any{
		"group":    request.Resource.Group,
		"version":  request.Resource.Version,
		"resource": request.Resource.Resource,
	}
	content := map[string]any{
		"kind":            kind,
		"requestKind":     kind,
		"resource":        resource,
		"requestResource": resource,
		"name":            request.Name,
		"operation":       string(request.Operation),
		"dryRun":          false,
	}
	return newOverlay(content, func(key string) ref.Val {
		switch {
		case key == "userInfo" || key == "options" || key == "uid":
			return r.Unknown(policy.ErrUser)
		case key == "namespace" && request.IsNamespace():
			return types.String(request.Name)
		case key == "namespace":
			return r.namespace()
		}
		return nil
	})
}

func (r *Run) namespaceObject() ref.Val {
	namespace, err := r.request.NamespaceObject()
	switch {
	case namespace == nil:
		return types.NullValue
	case err == nil:
		return toValue(stored.Unstructured(namespace))
	}
	return withMetadata(stored.Unstructured(namespace), newOverlay(nil, func(key string) ref.Val {
		if key == "name" {
			return r.namespace()
		}
		return r.Unknown(err)
	}))
}

// variable evaluates one of the policy's variables on first use.
func (r *Run) variable(name string) ref.Val {
	known, found := r.variables[name]
	for _, variable := range r.spec.Variables {
		if !found && variable.Name == name {
			r.variables[name] = outcome{err: errors.New("its variable " + name + " uses itself")}
			known.value, known.err = r.Value(variable.Expression)
			r.variables[name] = known
		}
	}
	switch {
	case IsNotRun(known.err):
		return r.Unknown(known.err)
	case known.err != nil:
		return types.WrapErr(known.err)
	}
	return known.value
}
