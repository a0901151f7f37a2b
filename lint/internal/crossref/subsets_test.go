package crossref

import "testing"

func TestWhichHostsADestinationRuleCovers(t *testing.T) {
	for _, test := range []struct {
		rule, ruleNamespace, host string
		want                      bool
	}{
		{"cart", "store", "cart", true},
		{"cart", "", "cart", true},
		{"cart", "other", "cart", false},
		{"cart", "store", "cart.store", false},
		{"cart.store.svc.cluster.local", "other", "cart", true},
		{"cart", "store", "cart.store.svc.example", true},
		{"*.store.svc.cluster.local", "other", "cart", true},
		{"*.other.svc.cluster.local", "other", "cart", false},
		{"*.svc.cluster.local", "other", "cart", true},
		{"*.local", "other", "cart", true},
		{"*", "other", "cart", true},
		{"*.example.org", "store", "cart", false},
		{"*.example.org", "store", "pay.example.org", true},
		{"${HOST}", "store", "cart", true},
	} {
		if got := meshHostOf(test.rule, test.ruleNamespace).mayCover(meshHostOf(test.host, "store")); got != test.want {
			t.Errorf("%s in %q for %s: got %t", test.rule, test.ruleNamespace, test.host, got)
		}
	}
}
