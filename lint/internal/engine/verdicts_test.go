package engine

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage"
)

func TestAVerdictSetKeepsTheLatestAndOneForEachCluster(t *testing.T) {
	for _, c := range []struct {
		// Each letter is a cluster that adds a verdict.
		added                     string
		moreRuns                  bool
		wantListed, wantDisplaced string
	}{
		{"ab", true, "ba", ""},
		{"abcdef", false, "fedc", ""},
		{"abcdef", true, "fedc", "ab"},
		{"abcdea", true, "aedc", "b"},
		{"abcda", true, "adcb", ""},
	} {
		r := &run{job: stage.Job{Clusters: make([]*unit.Cluster, 6), MoreRuns: c.moreRuns}}
		var set verdictSet
		for _, name := range c.added {
			set.add(&clusterRun{run: r, name: string(name)}, verdict{})
		}
		var listed string
		for _, v := range set.list {
			listed += v.cluster
		}
		displaced := strings.Join(slices.Sorted(maps.Keys(set.displaced)), "")
		if listed != c.wantListed || displaced != c.wantDisplaced {
			t.Errorf("%+v: got %q listed and %q displaced", c, listed, displaced)
		}
	}
}
