package suggest

import "testing"

func TestClosest(t *testing.T) {
	names := []string{
		"plain files",
		"prod: HelmRelease shop/cache-warmer",
		"prod: HelmRelease shop/cache",
		"test: Kustomization shop/mail",
	}
	for pattern, want := range map[string]string{
		"prod: HelmRelease shop/cahce": "prod: HelmRelease shop/cache",
		"shop/cache":                   "prod: HelmRelease shop/cache",
		"*mil":                         "test: Kustomization shop/mail",
		"*warmr":                       "prod: HelmRelease shop/cache-warmer",
		"test*kustomisation*":          "test: Kustomization shop/mail",
		"plain":                        "plain files",
	} {
		if got := Closest(pattern, names); got != want {
			t.Errorf("%q gives %q, want %q", pattern, got, want)
		}
	}
}
