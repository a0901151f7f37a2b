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

// ownNamespace is what the look-ups of a namespaced policy ask for, so that all such policies share an environment.
const ownNamespace = "."

var (
	clusterEnvironment    = environment("")
	namespacedEnvironment = environment(ownNamespace)
)

// offline has the calls that cannot be answered. Each is replaced by a variable that has no value,
// so their libraries are not linked. No policy can spell a name with @.
var offline = []struct {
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
	for _, call := range offline {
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
	for _, call := range offline {
		for _, function := range call.functions {
			macros = append(macros, cel.ReceiverVarArgMacro(function, replaceCall(function)))
		}
	}
	return macros
}

// replaceCall leaves the calls on other receivers, such as resource.Get, as they are.
func replaceCall(function string) cel.MacroFactory {
	return func(factory cel.MacroExprFactory, receiver ast.Expr, _ []ast.Expr) (ast.Expr, *cel.Error) {
		for _, call := range offline {
			if call.receiver == receiver.AsIdent() && slices.Contains(call.functions, function) {
				return factory.NewIdent(call.variable), nil
			}
		}
		return nil, nil
	}
}
