package apiserver

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

func TestLongListsMergeAsUpstreamMergesThemWhole(t *testing.T) {
	e := &endpoint{kind: schema.GroupVersionKind{Version: "v1", Kind: "Pod"}}
	patchMeta := must(strategicpatch.NewPatchMetaFromStruct(must(legacyscheme.Scheme.New(e.kind))))
	random := rand.New(rand.NewPCG(1, 2))
	pod := func(numbers []int) *yaml.Node {
		var env, volumes strings.Builder
		for _, i := range numbers {
			value := []string{"", "value: a", "value: b", "value: null"}[random.IntN(4)]
			fmt.Fprintf(&env, "{name: v%d, %s}, ", i, value)
			fmt.Fprintf(&volumes, "{name: v%d, %s: {}}, ", i, []string{"emptyDir", "secret"}[random.IntN(2)])
		}
		const format = "{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, env: [%s]}], volumes: [%s]}}"
		return readObject(fmt.Sprintf(format, &env, &volumes)).Node
	}
	nulls := regexp.MustCompile(`,"\w+":null`) // decoding drops them
	withoutNulls := func(text string) string { return nulls.ReplaceAllString(text, "") }
	for round := range 30 {
		applied := random.Perm(100)[:10+random.IntN(80)]
		stored := applied[random.IntN(5):]
		if round%3 == 0 {
			stored = append([]int{200}, stored...) // someone else's item
		}
		sides := mergeSides{pod(applied), pod(random.Perm(100)[:10+random.IntN(80)]), pod(stored)}
		got := withoutNulls(string(must(e.threeWayPatch(sides))))
		want := withoutNulls(string(must(sides.strategicMerge(patchMeta))))
		if got != want {
			t.Fatalf("round %d gives\n%s\nwant\n%s", round, got, want)
		}
	}
}
