package schemas

import (
	"os"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/apidata"
)

func TestDataIsOfTheLinkedVersion(t *testing.T) {
	module, err := os.ReadFile("../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(module), "k8s.io/kubernetes "+LinkedTag()+"\n") {
		t.Errorf("the data is of %s, and go.mod requires another version: run make generate", LinkedTag())
	}
}

func TestParseVersion(t *testing.T) {
	for version, want := range map[string]Version{
		"": Latest(), "1.34": 34, "v1.34.3": 34, "1.31.2-eks-1": 31, "v1.30.0+k3s1": 30,
		"1.3": 0, "1.29": 0, "1.99": 0, "2.34": 0, "34": 0, "latest": 0,
	} {
		if got, err := ParseVersion(version); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v; want %d", version, got, err, want)
		}
	}
}

func TestEveryServedKindResolvesInFull(t *testing.T) {
	for version := Oldest(); version <= Latest(); version++ {
		seen := map[string]bool{}
		var visit func(*apidata.Definition)
		visit = func(d *apidata.Definition) {
			if d == nil {
				return
			}
			if d.Ref != "" && !seen[d.Ref] {
				seen[d.Ref] = true
				target := version.Definition(d.Ref)
				if target == nil {
					t.Errorf("%s lacks %s", version, d.Ref)
				}
				visit(target)
			}
			visit(d.Items)
			visit(d.Values)
			for _, property := range d.Properties {
				visit(property)
			}
		}
		for _, r := range Resources() {
			if !r.ServedBy(int(version)) {
				continue
			}
			if r.Definition == "" {
				t.Errorf("%s/%s %s has no definition", r.Group, r.Version, r.Kind)
			}
			visit(&apidata.Definition{Ref: r.Definition})
		}
		if !seen["io.k8s.api.core.v1.Container"] {
			t.Errorf("%s has no containers", version)
		}
	}
}
