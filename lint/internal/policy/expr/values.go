package expr

import (
	"maps"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// inKeyOrder makes expressions go through an object's maps by key, so that a computed message is the same in each run.
func inKeyOrder(env *cel.Env) (*cel.Env, error) {
	return cel.CustomTypeAdapter(&adapter{env.CELTypeAdapter()})(env)
}

// adapter turns JSON into CEL's values, and leaves the rest to another.
type adapter struct{ other types.Adapter }

var jsonAdapter = &adapter{types.DefaultTypeAdapter}

func (a *adapter) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case ref.Val:
		return value
	case string:
		return types.String(value)
	case []any:
		return types.NewDynamicList(a, value)
	case map[string]any:
		return sortedMap{types.NewStringInterfaceMap(a, value)}
	}
	return a.other.NativeToValue(value)
}

type sortedMap struct{ traits.Mapper }

func (m sortedMap) Iterator() traits.Iterator {
	return types.NewStringList(jsonAdapter, slices.Sorted(maps.Keys(m.Value().(map[string]any)))).Iterator()
}

func (m sortedMap) IsZeroValue() bool { return m.Size() == types.IntZero }

// overlay is a map of which a function answers for some keys. It gives nil for the others.
type overlay struct {
	traits.Mapper
	answer func(key string) ref.Val
}

func newOverlay(content map[string]any, answer func(key string) ref.Val) ref.Val {
	return &overlay{jsonAdapter.NativeToValue(content).(traits.Mapper), answer}
}

func (o *overlay) Find(key ref.Val) (ref.Val, bool) {
	name, _ := key.(types.String)
	if value := o.answer(string(name)); value != nil {
		return value, true
	}
	return o.Mapper.Find(key)
}

func (o *overlay) Get(key ref.Val) ref.Val {
	if value, found := o.Find(key); found {
		return value
	}
	return o.Mapper.Get(key)
}

func (o *overlay) Contains(key ref.Val) ref.Val {
	value, found := o.Find(key)
	if types.IsError(value) {
		return value
	}
	return types.Bool(found)
}
