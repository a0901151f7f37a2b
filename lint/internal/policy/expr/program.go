// Package expr runs the CEL of a policy on a request: its match conditions, variables and validations.
//
// Whatever cannot be known offline, such as the user, is an error inside CEL. So it matters only if it decides the
// result: "true || request.userInfo.username == 'x'" is true.
package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	registration "k8s.io/api/admissionregistration/v1"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// Spec is the CEL of one policy or rule.
type Spec struct {
	Conditions  []registration.MatchCondition
	Variables   []registration.Variable
	Validations []registration.Validation
	// Values are further expressions, for Run.Value.
	Values []string
	// IgnoreErrors is true if an expression that cannot be evaluated is not a violation.
	IgnoreErrors bool
	// FirstOnly stops at the first violation.
	FirstOnly bool
	// Environment defaults to the environment of a ValidatingAdmissionPolicy.
	Environment *Environment
}

// Program is a Spec that is compiled on first use. It is safe for concurrent use.
type Program struct {
	spec Spec
	// compiled returns the compiled expressions by their text.
	compiled func() (map[string]expression, error)
}

// New returns a program for a Spec. It compiles nothing yet.
func New(spec Spec) *Program {
	if spec.Environment == nil {
		spec.Environment = defaultEnvironment
	}
	return &Program{spec: spec, compiled: sync.OnceValues(spec.compile)}
}

type expression struct {
	// program plans the expression on first use. Most message expressions are never used.
	program func() (cel.Program, error)
	// code is the expression's text, followed by the text of the variables that it uses.
	code string
}

var (
	variableUse      = lazy.Regexp(`\bvariables\s*\.\??\s*(\w+)`)
	unfilledVariable = lazy.Regexp(`\$\{[A-Za-z_]\w*`)
)

// Unfilled returns an error if a policy's text has a ${variable} of Flux or envsubst. A name must follow the "${",
// since code may have these two characters for other reasons.
func Unfilled(text string) error {
	if !placeholder.In(text, placeholder.Variable) || !unfilledVariable().MatchString(text) {
		return nil
	}
	return fmt.Errorf("it holds %s}, which is not filled in", unfilledVariable().FindString(text))
}

func (s Spec) compile() (map[string]expression, error) {
	base, err := s.Environment.env()
	if err != nil {
		return nil, err
	}
	declared := variableTypes{base.CELTypeProvider(), map[string]*types.Type{}}
	env, err := base.Extend(cel.CustomTypeProvider(declared))
	if err != nil {
		return nil, err
	}
	compiled := map[string]expression{}
	computedKeys := 0
	add := func(text string) (*types.Type, error) {
		if err := Unfilled(text); err != nil {
			compiled[text] = expression{program: func() (cel.Program, error) { return nil, err }}
			return cel.DynType, nil
		}
		tree, issues := env.Parse(text)
		if issues.Err() == nil {
			computedKeys += countComputedKeys(tree.NativeRep())
			if computedKeys > maxComputedKeys {
				return nil, ErrTooCostly
			}
			tree, issues = env.Check(tree)
		}
		if issues.Err() != nil {
			return nil, notCompiled(issues.Errors()[0].Message)
		}
		plan := func() (cel.Program, error) {
			rewrite(tree.NativeRep())
			program, err := env.Program(tree)
			if err != nil {
				return nil, notCompiled(err.Error())
			}
			return program, nil
		}
		compiled[text] = expression{program: sync.OnceValues(plan), code: s.withVariables(text)}
		return tree.OutputType(), nil
	}
	for _, variable := range s.Variables {
		if declared.fields[variable.Name], err = add(variable.Expression); err != nil {
			return nil, err
		}
	}
	for _, text := range s.texts() {
		if _, err := add(text); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

func notCompiled(cause string) error {
	return errors.New("it does not compile: " + strings.TrimSuffix(cause, " (in container '')"))
}

// texts lists all expressions but the variables.
func (s Spec) texts() []string {
	texts := slices.Clone(s.Values)
	for _, condition := range s.Conditions {
		texts = append(texts, condition.Expression)
	}
	for _, validation := range s.Validations {
		texts = append(texts, validation.Expression)
		if validation.MessageExpression != "" {
			texts = append(texts, validation.MessageExpression)
		}
	}
	return texts
}

// withVariables appends to an expression the text of the variables that it uses, directly or not.
// One backward pass finds them all, since a variable can use only earlier ones.
func (s Spec) withVariables(text string) string {
	var parts []string
	used := map[string]bool{}
	add := func(text string) {
		parts = append(parts, text)
		for _, use := range variableUse().FindAllStringSubmatch(text, -1) {
			used[use[1]] = true
		}
	}
	add(text)
	for _, variable := range slices.Backward(s.Variables) {
		if used[variable.Name] {
			add(variable.Expression)
		}
	}
	return strings.Join(parts, "\n")
}

// variableTypes gives the type checker the type of each field of "variables".
type variableTypes struct {
	types.Provider
	fields map[string]*types.Type
}

const variablesType = "policy.variables"

func (v variableTypes) FindStructType(name string) (*types.Type, bool) {
	if name == variablesType {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return v.Provider.FindStructType(name)
}

func (v variableTypes) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	if name == variablesType {
		return &types.FieldType{Type: v.fields[field]}, v.fields[field] != nil
	}
	return v.Provider.FindStructFieldType(name, field)
}
