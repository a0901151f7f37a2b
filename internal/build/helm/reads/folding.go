package reads

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// foldable has the real functions, for constant folding.
var foldable = sync.OnceValue(func() map[string]any {
	functions := sprig.GenericFuncMap()
	functions["print"] = fmt.Sprint
	functions["printf"] = fmt.Sprintf
	return functions
})

// maxFolded bounds the size of a string that is passed to a real function.
const maxFolded = 1024

// wideVerb matches a verb of printf whose width could make a very long string.
var wideVerb = lazy.Regexp(`%[^a-zA-Z%]*(\d{3}|\*)`)

// folded calls the real function if all its arguments are constants, since the result may be a key or a
// template's name. For other arguments it uses the model otherwise.
func folded(otherwise resultFunc) resultFunc {
	return func(in *interpreter, c *call) (found set) {
		function := reflect.ValueOf(foldable()[c.name])
		choices := argumentsFor(function.Type(), c.args)
		if choices == nil || in.widening > 0 {
			return otherwise(in, c)
		}
		for _, args := range choices {
			if !in.step() {
				break
			}
			switch result := function.Call(args)[0].Interface().(type) {
			case string:
				in.steps += 4*objectSteps + len(result)
				found = found.with(in.constant(result))
			case []string:
				found = found.with(in.tupleOf(result))
			}
		}
		return found
	}
}

// argumentsFor lists each combination of the constants in some arguments.
// It returns nil if an argument is not constant or has the wrong type, or if there are too many combinations.
func argumentsFor(function reflect.Type, args []set) [][]reflect.Value {
	last := function.NumIn() - 1
	if len(args) < last || !function.IsVariadic() && len(args) != last+1 {
		return nil
	}
	choices := [][]reflect.Value{nil}
	for i, arg := range args {
		wanted := function.In(min(i, last))
		if function.IsVariadic() && i >= last {
			wanted = wanted.Elem()
		}
		if !isKnown(arg) || len(choices)*len(arg) > maxChoices {
			return nil
		}
		var longer [][]reflect.Value
		for _, o := range arg {
			if !reflect.TypeOf(o.literal).AssignableTo(wanted) {
				return nil
			}
			for _, choice := range choices {
				longer = append(longer, append(slices.Clip(choice), reflect.ValueOf(o.literal)))
			}
		}
		choices = longer
	}
	return choices
}

func isWide(format string) bool {
	return strings.Contains(format, "%") && wideVerb().MatchString(format)
}

func isKnown(objects set) bool {
	return len(objects) > 0 && objects.all(func(o *object) bool {
		return o.literal != nil && len(o.string()) <= maxFolded && !isWide(o.string())
	})
}

func (in *interpreter) tupleOf(items []string) set {
	key := fmt.Sprintf("%q", items)
	if in.tuples[key] == nil {
		var constants []set
		for _, item := range items {
			constants = append(constants, in.constant(item))
		}
		in.tuples[key] = in.fillTuple(in.newObject(collection), constants)[0]
	}
	return in.tuples[key].set()
}
