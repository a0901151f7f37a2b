package expr

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apiserver/pkg/cel/mutation"
	"k8s.io/apiserver/pkg/cel/mutation/dynamic"
)

// A value's weight estimates its size in bytes, with all nested values.
const (
	// maxWeight is the most that one call may make or traverse.
	maxWeight = 64 << 20
	// itemWeight is what each value weighs, besides its text.
	itemWeight = 64
	// stepWeight is how much can be traversed for one unit of CEL's cost.
	stepWeight = 4 * itemWeight
)

func sizeOf(value ref.Val) int {
	switch value := value.(type) {
	case types.String:
		return len(value)
	case traits.Sizer:
		size, _ := value.Size().(types.Int)
		return int(size)
	}
	return 0
}

// IsTooLarge reports whether a value is too large to be written out.
func IsTooLarge(value ref.Val) bool { return weigh(value) > maxWeight }

// weigh returns a value's weight. A nested value that occurs many times counts each time.
// It stops counting above maxWeight.
func weigh(value ref.Val) int {
	var w weigher
	w.add(value)
	return w.weight
}

type weigher struct{ weight int }

// add adds the weight of a JSON or CEL value, and reports whether the total is still within maxWeight.
func (w *weigher) add(value any) bool {
	w.weight += itemWeight
	switch value := value.(type) {
	case string:
		w.weight += len(value)
	case []any:
		for _, item := range value {
			if !w.add(item) {
				break
			}
		}
	case map[string]any:
		for key, item := range value {
			w.weight += len(key)
			if !w.add(item) {
				break
			}
		}
	case *types.Optional:
		return !value.HasValue() || w.add(value.GetValue())
	case *mutation.JSONPatchVal:
		w.weight += len(value.Path) + len(value.From)
		w.add(value.Val)
	case *dynamic.ObjectVal:
		w.add(value.Value()) // Its fields were weighed when it was made.
	case traits.Iterable:
		w.addItems(value)
	case ref.Val:
		w.weight += sizeOf(value)
	}
	return w.weight <= maxWeight
}

func (w *weigher) addItems(collection traits.Iterable) {
	mapper, isMap := collection.(traits.Mapper)
	if isMap {
		if content, isJSON := mapper.Value().(map[string]any); isJSON {
			w.add(content)
			return
		}
	}
	for items := collection.Iterator(); items.HasNext() == types.True; {
		if item := items.Next(); !w.add(item) || isMap && !w.add(mapper.Get(item)) {
			return
		}
	}
}
