package expr

import (
	"maps"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	servercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// Environment is the variables and functions that expressions may use. It is built on first use.
type Environment struct {
	env func() (*cel.Env, error)
	// unknown maps each variable that has no value offline to the reason for not running a policy that needs it.
	unknown map[string]error
}

// defaultEnvironment is the environment of a ValidatingAdmissionPolicy.
var defaultEnvironment = &Environment{
	env:     sync.OnceValues(newDefaultEnv),
	unknown: map[string]error{"authorizer": policy.ErrUser, "authorizer.requestResource": policy.ErrUser},
}

func newDefaultEnv() (*cel.Env, error) {
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
	request := plugincel.BuildRequestType()
	namespace := plugincel.BuildNamespaceType()
	provider, err := servercel.NewDeclTypeProvider(request, namespace).WithTypeProvider(base.CELTypeProvider())
	if err != nil {
		return nil, err
	}
	return base.Extend(
		cel.CustomTypeProvider(provider),
		cel.Variable("object", cel.DynType),
		cel.Variable("oldObject", cel.DynType),
		cel.Variable("params", cel.DynType),
		cel.Variable("request", request.CelType()),
		cel.Variable("namespaceObject", namespace.CelType()),
		cel.Variable("variables", types.NewObjectType(variablesType)),
		cel.Variable("authorizer", library.AuthorizerType),
		cel.Variable("authorizer.requestResource", library.ResourceCheckType),
		declareWrapper(sortFunction, inKeyOrder),
		declareWrapper(weighFunction, func(value ref.Val) ref.Val { return value }),
		cel.Lib(costs{}),
		limitResults,
	)
}

// With returns an environment with more libraries, and with more variables that have no value offline.
func (e *Environment) With(libraries func() []cel.EnvOption, unknown map[string]error) *Environment {
	extend := func() (*cel.Env, error) {
		base, err := e.env()
		if err != nil {
			return nil, err
		}
		var options []cel.EnvOption
		for name := range unknown {
			options = append(options, cel.Variable(name, cel.DynType))
		}
		return base.Extend(slices.Concat(options, libraries(), []cel.EnvOption{limitResults})...)
	}
	all := maps.Clone(e.unknown)
	maps.Copy(all, unknown)
	return &Environment{env: sync.OnceValues(extend), unknown: all}
}
