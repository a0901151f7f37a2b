package templates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// engineFunctions are run by Helm's own engine, since it does not export them and charts seldom call them.
var engineFunctions = []string{
	"toToml", "mustToToml", "fromToml", "mustToYaml", "toYamlPretty", "fromYamlArray", "fromJsonArray",
	"mustToDuration", "durationSeconds", "durationMilliseconds", "durationMicroseconds", "durationNanoseconds",
	"durationMinutes", "durationHours", "durationDays", "durationWeeks", "durationRoundTo", "durationTruncateTo",
}

// stateless has an entry for each function that a chart may call, and is shared by all runs.
// The entry is nil if each run makes its own function, or if package template has it built in.
var stateless = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	delete(functions, "env")
	delete(functions, "expandenv")
	functions["deepCopy"] = quickCopy(functions["deepCopy"].(func(any) any))
	functions["mustDeepCopy"] = functions["deepCopy"]
	others := strings.Fields("include tpl and or not call index len eq ne lt le gt ge")
	for _, name := range slices.Concat(engineFunctions, others) {
		functions[name] = nil
	}
	maps.Copy(functions, template.FuncMap{
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		"toYaml": toYAML, "fromYaml": fromYAML, "fromJson": fromJSON,
		"required": required, "fail": fail, "keys": sortedKeys, "values": sortedValues,
		"lookup":        func(_, _, _, _ string) map[string]any { return map[string]any{} },
		"getHostByName": func(string) string { return "" },
	})
	return functions
})

func isFunction(name string) bool {
	_, known := stateless()[name]
	return known
}

func functionNames() []string { return slices.Collect(maps.Keys(stateless())) }

// function returns this run's implementation of a function, or nil for one that package template has built in.
func (r *run) function(name string) any {
	if sprigs, isMerge := merges[name]; isMerge {
		return r.limitedMerge(stateless()[sprigs].(mergeFunc))
	}
	function := stateless()[name]
	if stub := r.stub(name); stub != nil {
		function = stub
	} else if slices.Contains(engineFunctions, name) {
		function = func(args ...any) (any, error) { return r.callEngine(name, args) }
	}
	if function == nil || isFree(name) {
		return function
	}
	return r.metered(function, costOf(name))
}

// dict counts only its keys toward the limits, since it prints a key that is not a string.
// Its values are often a chart's root context.
func (r *run) dict(pairs ...any) (map[string]any, error) {
	for i := 0; i < len(pairs); i += 2 {
		if err := r.spendOn(reflect.ValueOf(pairs[i]), 0); err != nil {
			return nil, err
		}
	}
	return stateless()["dict"].(func(...any) map[string]any)(pairs...), nil
}

// callEngine calls a function of Helm's engine.
func (r *run) callEngine(name string, args []any) (any, error) {
	const engineSteps = 100
	call := name
	for i := range args {
		call += fmt.Sprintf(" (argument %d)", i)
	}
	result, err := evaluate(&chart.Chart{Metadata: &chart.Metadata{Name: "call"}}, nil, call, args)
	if err != nil {
		return nil, errors.New("it cannot take these arguments")
	}
	return result, r.step(engineSteps)
}

// Scope returns the root context that Helm gives a chart's templates. Its "Subcharts" has those of the subcharts.
// The chart and its subcharts must have no Templates.
func Scope(c *chart.Chart, values common.Values) (map[string]any, error) {
	dot, err := evaluate(c, values, ".", nil)
	scope, _ := dot.(common.Values)
	return scope, err
}

// evaluate runs one pipeline in Helm's engine, and returns its value. The pipeline may call (argument N).
func evaluate(c *chart.Chart, values common.Values, pipeline string, args []any) (result any, err error) {
	c.Templates = []*common.File{{Name: "templates/evaluate", Data: []byte("{{ keep (" + pipeline + ") }}")}}
	helm := engine.Engine{CustomTemplateFuncs: template.FuncMap{
		"argument": func(i int) any { return args[i] },
		"keep": func(value any) string {
			result = value
			return ""
		},
	}}
	_, err = helm.RenderWithContext(context.Background(), c, values)
	return result, err
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return fail(message)
	}
	return value, nil
}

// requiredOr returns a required that gives a fallback for an empty value, instead of failing.
func requiredOr(fallback string) func(string, any) any {
	return func(message string, value any) any {
		if _, err := required(message, value); err != nil {
			return fallback
		}
		return value
	}
}

func fail(message string) (string, error) {
	oneLine := strings.Join(strings.Fields(message), " ")
	return "", &Failure{Kind: Refusal, Message: cmp.Or(oneLine, "a value is required")}
}

// sortedKeys and sortedValues implement keys and values, whose order in Helm is random.
func sortedKeys(mappings ...map[string]any) []string {
	keys := []string{}
	for _, mapping := range mappings {
		keys = append(keys, slices.Sorted(maps.Keys(mapping))...)
	}
	return keys
}

func sortedValues(mapping map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(mapping) {
		values = append(values, mapping[key])
	}
	return values
}
