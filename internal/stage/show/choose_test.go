package show

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/unit"
)

func TestChoose(t *testing.T) {
	units := []*unit.Unit{
		{Placement: unit.Placement{Name: "prod: HelmRelease shop/cache"}},
		{Placement: unit.Placement{Name: "prod: Kustomization shop/web"}},
		{Placement: unit.Placement{Name: "unlisted files", Undeployed: true}},
	}
	for patterns, want := range map[string]string{
		"*":           "[prod: HelmRelease shop/cache prod: Kustomization shop/web] 1 <nil>",
		"*web,*cache": "[prod: HelmRelease shop/cache prod: Kustomization shop/web] 1 <nil>",
		"*web,*/web":  "[prod: Kustomization shop/web] 2 <nil>",
		"shop/web":    `[] 3 no unit matches "shop/web"; did you mean "prod: Kustomization shop/web"?`,
		"*web,*ca[c]he": `[prod: Kustomization shop/web] 2 no unit matches "*ca[c]he"; ` +
			`did you mean "prod: HelmRelease shop/cache"?`,
	} {
		chosen, others, err := Choose(units, strings.Split(patterns, ","))
		if got := fmt.Sprint(Names(chosen), len(others), err); got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", patterns, got, want)
		}
	}
}
