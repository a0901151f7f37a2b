package celpolicy

import (
	"errors"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/ext"
	"github.com/kyverno/sdk/extensions/cel/libs/gzip"
	"github.com/kyverno/sdk/extensions/cel/libs/hash"
	"github.com/kyverno/sdk/extensions/cel/libs/image"
	"github.com/kyverno/sdk/extensions/cel/libs/json"
	"github.com/kyverno/sdk/extensions/cel/libs/math"
	"github.com/kyverno/sdk/extensions/cel/libs/resource"
	"github.com/kyverno/sdk/extensions/cel/libs/time"
	"github.com/kyverno/sdk/extensions/cel/libs/transform"
	"github.com/kyverno/sdk/extensions/cel/libs/user"
	"github.com/kyverno/sdk/extensions/cel/libs/x509"
	"github.com/kyverno/sdk/extensions/cel/libs/yaml"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/apiserver/pkg/cel/mutation"

	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

// ownNamespace is the namespace that the look-ups of a namespaced policy ask for. lookups replaces it with the
// policy's real namespace, so that all such policies can share one environment.
const ownNamespace = "."

var (
	clusterEnvironment    = environment("")
	namespacedEnvironment = environment(ownNamespace)
)

// unavailableCalls lists the calls that cannot be answered offline. Each is replaced by a variable that has no value,
// so their libraries need not be linked. No policy can use a name with @ itself.
var unavailableCalls = []struct {
	receiver  string
	functions []string
	variable  string
	why       string
}{
	{"http", []string{"Get", "get", "Post", "post", "Client", "client"}, "http", "it calls a service"},
	{"globalContext", []string{"Get", "get"}, "globalContext", "it reads a GlobalContextEntry"},
	{"image", []string{"GetMetadata", "getMetadata"}, "@registry", "it asks a registry"},
	{"time", []string{"now"}, "@clock", "it reads the clock"},
	{"random", []string{"random"}, "@random", "it depends on chance"},
}

func environment(namespace string) *expr.Environment {
	unknown := map[string]error{}
	for _, call := range unavailableCalls {
		unknown[call.variable] = errors.New(call.why)
	}
	return expr.Lenient.With(func() []cel.EnvOption { return libraries(namespace) }, unknown)
}

func libraries(namespace string) []cel.EnvOption {
	return []cel.EnvOption{
		ext.Bindings(),
		ext.Encoders(),
		ext.Math(),
		ext.Protos(),
		ext.Regex(),
		library.JSONPatch(),
		common.ResolverEnvOption(&mutation.DynamicTypeResolver{}),
		cel.Variable("exceptions", cel.MapType(cel.StringType, cel.ListType(cel.StringType))),
		gzip.Lib(gzip.Latest()),
		hash.Lib(hash.Latest()),
		image.Lib(image.Latest()),
		json.Lib(&json.JsonImpl{}, json.Latest()),
		math.Lib(math.Latest()),
		resource.Lib(nil, namespace, resource.Latest()),
		time.Lib(time.Latest()),
		transform.Lib(transform.Latest()),
		user.Lib(user.Latest()),
		x509.Lib(x509.Latest()),
		yaml.Lib(&yaml.YamlImpl{}, yaml.Latest()),
		cel.Macros(offlineMacros()...),
	}
}

func offlineMacros() []cel.Macro {
	random := func(factory cel.MacroExprFactory, _ ast.Expr, _ []ast.Expr) (ast.Expr, *cel.Error) {
		return factory.NewIdent("@random"), nil
	}
	macros := []cel.Macro{cel.GlobalVarArgMacro("random", random)}
	for _, call := range unavailableCalls {
		for _, function := range call.functions {
			macros = append(macros, cel.ReceiverVarArgMacro(function, replaceCall(function)))
		}
	}
	return macros
}

// replaceCall returns the macro for one function name. It leaves calls on other receivers, such as resource.Get, alone.
func replaceCall(function string) cel.MacroFactory {
	return func(factory cel.MacroExprFactory, receiver ast.Expr, _ []ast.Expr) (ast.Expr, *cel.Error) {
		for _, call := range unavailableCalls {
			if call.receiver == receiver.AsIdent() && slices.Contains(call.functions, function) {
				return factory.NewIdent(call.variable), nil
			}
		}
		return nil, nil
	}
}
