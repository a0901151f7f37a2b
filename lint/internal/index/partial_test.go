package index

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestACollectionLeavesSomeObjectsToItsUsers(t *testing.T) {
	alone := &unit.Unit{}
	deployed := &unit.Unit{Placement: unit.Placement{Cluster: "prod"}}
	tested := &unit.Unit{Placement: unit.Placement{HasTestValues: true}}
	for name, test := range map[string]struct {
		referrer     *Entry
		kind         string
		inCollection bool
	}{
		"a Secret":                        {entryIn(alone, "pod.yaml"), "Secret", true},
		"a Secret of a whole cluster":     {entryIn(deployed, "pod.yaml"), "Secret", false},
		"a ConfigMap":                     {entryIn(alone, "pod.yaml"), "ConfigMap", false},
		"a ConfigMap under a test's file": {entryIn(tested, "pod.yaml"), "ConfigMap", true},
		"a sample's account":              {entryIn(alone, "app/samples/pod.yaml"), "ServiceAccount", true},
	} {
		for _, size := range []int{manyApplications - 1, manyApplications} {
			units := make([]*unit.Unit, size)
			for i := range units {
				units[i] = alone
			}
			c := &Complete{isCollection: isCollection(units)}
			want := test.inCollection && size == manyApplications
			if got := c.mayBeElsewhere(test.referrer, test.kind, "login"); got != want {
				t.Errorf("%s among %d units: got %t, want %t", name, size, got, want)
			}
		}
	}
}

func entryIn(u *unit.Unit, file string) *Entry {
	return &Entry{Document: &Document{Unit: u, Document: &yamltext.Document{Source: &yamltext.Source{Name: file}}}}
}
