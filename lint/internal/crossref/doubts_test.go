package crossref

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

func TestACollectionLeavesSomeObjectsToItsUsers(t *testing.T) {
	alone, deployed, tested := &unit.Unit{}, &unit.Unit{Placement: unit.Placement{Cluster: "prod"}}, &unit.Unit{Placement: unit.Placement{HasTestValues: true}}
	for name, c := range map[string]struct {
		referrer     *facts
		kind         string
		inCollection bool
	}{
		"a Secret":                        {&facts{unit: alone}, "Secret", true},
		"a Secret of a whole cluster":     {&facts{unit: deployed}, "Secret", false},
		"a ConfigMap":                     {&facts{unit: alone}, "ConfigMap", false},
		"a ConfigMap under a test's file": {&facts{unit: tested}, "ConfigMap", true},
		"a sample's account":              {&facts{unit: alone, source: "app/samples/pod.yaml"}, "ServiceAccount", true},
	} {
		for _, size := range []int{manyApplications - 1, manyApplications} {
			units := make([]*unit.Unit, size)
			for i := range units {
				units[i] = alone
			}
			v := &inventory{doubts: doubts{isCollection: isCollection(units)}}
			if got, want := v.mayBeElsewhere(c.referrer, c.kind, "login"), c.inCollection && size == manyApplications; got != want {
				t.Errorf("%s among %d units: got %t, want %t", name, size, got, want)
			}
		}
	}
}
