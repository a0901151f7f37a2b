package expr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

func toValue(content map[string]any) traits.Mapper {
	return types.NewStringInterfaceMap(types.DefaultTypeAdapter, content)
}

// inKeyOrder makes a map iterate in the order of its keys. It returns any other value as it is.
func inKeyOrder(value ref.Val) ref.Val {
	if mapper, isMap := value.(traits.Mapper); isMap {
		return sortedMap{mapper}
	}
	return value
}

type sortedMap struct{ traits.Mapper }

func (m sortedMap) Iterator() traits.Iterator {
	var keys []ref.Val
	for all := m.Mapper.Iterator(); all.HasNext() == types.True; {
		keys = append(keys, all.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int { return cmp.Compare(keyText(a), keyText(b)) })
	return types.NewRefValList(types.DefaultTypeAdapter, keys).Iterator()
}

// keyText returns the text by which a key is sorted. It is empty for a type that CEL does not allow as a key.
func keyText(key ref.Val) string {
	switch key := key.(type) {
	case types.String:
		return string(key)
	case types.Int, types.Uint, types.Bool:
		return fmt.Sprint(key)
	}
	return ""
}

// overlay is a map in which a function supplies the values of some keys. The function returns nil for the other keys.
type overlay struct {
	traits.Mapper
	answer func(key string) ref.Val
}

func newOverlay(content map[string]any, answer func(key string) ref.Val) ref.Val {
	return &overlay{toValue(content), answer}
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
