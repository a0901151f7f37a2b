package settings

import (
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func TestFlagsAllowExceptions(t *testing.T) {
	for flags, want := range map[string]bool{
		"":                              false,
		"--enablePolicyException":       true,
		"--enablePolicyException=false": false,
		"--enablePolicyException=${ON}": true,

		"--enablePolicyException --exceptionNamespace=shop":    true,
		"--enablePolicyException --exceptionNamespace=*":       true,
		"--enablePolicyException --exceptionNamespace=$(NAME)": true,
		"--enablePolicyException --exceptionNamespace=other":   false,
		"--enablePolicyException --exceptionNamespace other":   false,
	} {
		var s Settings
		s.readFlags(strings.Fields(flags))
		if got := s.AllowsExceptionsIn("shop"); got != want {
			t.Errorf("%q: got %t, want %t", flags, got, want)
		}
	}
}

func TestChartConfigAddsFilters(t *testing.T) {
	for _, c := range []struct{ namespace, values, want string }{
		{"", "", "[*/*,kyverno,*]"},
		{"policy", "not a mapping", "[*/*,policy,*]"},
		{"policy", "namespaceOverride: own", "[*/*,own,*]"},
		{"", "config: {resourceFiltersInclude: ['[Pod,a,b]']}", "[Pod,a,b] [*/*,kyverno,*]"},
		{"", "config: {resourceFiltersIncludeNamespaces: [shop]}", "[*/*,shop,*] [*/*,kyverno,*]"},
	} {
		got := chartConfig(c.namespace, yamlnode.NewString(c.values))["resourceFilters"]
		if want := defaultFilters + " " + c.want; got != want {
			t.Errorf("%q in %q: got %q, want %q", c.values, c.namespace, got, want)
		}
	}
}
