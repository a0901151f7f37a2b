package operator

import (
	"errors"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"go.yaml.in/yaml/v3"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// environment has only the server's CEL libraries that the rules use, since each takes time to set up.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.OptionalTypes(), ext.Strings(), library.Quantity(), library.IP())
})

// compile skips type checking, so that one program serves every kind, version and user-supplied CRD.
func compile(expression string) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(expression)
	if err := issues.Err(); err != nil {
		return nil, err
	}
	return env.Program(parsed, cel.EvalOptions(cel.OptOptimize))
}

// maxReads limits the work on one object, since some expressions compare each item of a list with all others.
const maxReads = 200_000

// evaluator runs the expressions about one object. It converts a node to a CEL value only when an expression reads it.
type evaluator struct {
	isOpaque func(text string) bool
	reads    int
	// readOpaque means that the current expression has read an opaque value.
	readOpaque bool
}

// holds evaluates a rule's expression. It returns false if the expression reads a value that is filled in later.
// The summary counts such values as not judged.
func (e *evaluator) holds(r *rule, variables map[string]*yaml.Node) (bool, error) {
	program, err := r.program()
	if err != nil {
		return false, err
	}
	bindings := map[string]any{}
	for name, n := range variables {
		bindings[name] = func() ref.Val { return e.NativeToValue(n) }
	}
	e.readOpaque = false
	result, _, err := program.Eval(bindings)
	switch {
	case e.readOpaque:
		return false, nil
	case err != nil:
		return false, err
	case result.Type() != types.BoolType:
		return false, errors.New("the result is not a boolean")
	}
	return result == types.True, nil
}

// NativeToValue implements types.Adapter. A field that is null is absent, as it is on the server.
func (e *evaluator) NativeToValue(native any) ref.Val {
	n, isNode := native.(*yaml.Node)
	switch {
	case !isNode:
		return types.DefaultTypeAdapter.NativeToValue(native)
	case yamlnode.IsList(n):
		return types.NewDynamicList(e, n.Content)
	case yamlnode.IsMapping(n):
		fields := map[string]any{}
		for key, child := range yamlnode.Entries(n) {
			e.read(key)
			if !yamlnode.IsNull(child) {
				fields[key] = child
			}
		}
		return types.NewStringInterfaceMap(e, fields)
	}
	e.read(yamlnode.Text(n))
	return types.DefaultTypeAdapter.NativeToValue(yamlnode.ToValue(n))
}

func (e *evaluator) read(text string) {
	e.readOpaque = e.readOpaque || e.isOpaque(text)
	e.reads++
	if e.reads > maxReads {
		// This is how CEL's own limit stops a program. Eval returns it as an error.
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded})
	}
}
