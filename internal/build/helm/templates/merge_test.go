package templates

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
)

func randomMapping(random *rand.Rand, depth int) map[string]any {
	mapping := map[string]any{}
	for range random.IntN(4) {
		values := []any{nil, "", "text", 0.0, 1.0, false, []any{}, []any{"item"}, map[string]any(nil)}
		if depth > 0 {
			inner := randomMapping(random, depth-1)
			values = append(values, inner, inner, inner, inner, inner, inner, common.Values(inner))
		}
		mapping[string(rune('a'+random.IntN(3)))] = values[random.IntN(len(values))]
	}
	return mapping
}

func TestMergeIsSprigs(t *testing.T) {
	for name, worker := range merges {
		theirs := stateless()[worker].(mergeFunc)
		for seed := range uint64(2000) {
			mergeWith := func(merge mergeFunc) (result any) {
				defer func() {
					if recover() != nil {
						result = "it fails"
					}
				}()
				random := rand.New(rand.NewPCG(seed, 0))
				result, _ = merge(randomMapping(random, 3), randomMapping(random, 3), randomMapping(random, 3))
				return result
			}
			b := &budget{ctx: t.Context()}
			if got, want := mergeWith(b.limitedMerge(theirs)), mergeWith(theirs); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s, seed %d: got %v, want %v", name, seed, got, want)
			}
		}
	}
}
