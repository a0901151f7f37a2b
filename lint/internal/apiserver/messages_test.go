package apiserver

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestDetailDropsWhatOnlyUpstreamNeeds(t *testing.T) {
	for _, c := range []struct{ detail, want string }{
		{
			"must be a name (e.g. 'a',  or 'b', regex used for validation is '[a-z]+')",
			"must be a name (e.g. 'a', or 'b')",
		},
		{"spec is immutable\n@@ -1 +1 @@\n- \"StorageClassName\": \"fast\"", "spec is immutable"},
		{"must match: &LabelSelector{MatchLabels:map[string]string{}}", "must match"},
		{`conflicts with core.Toleration{Key:"a"}`, "conflicts with"},
		{"hostIP set without hostPort: {Name: HostPort:0 ContainerPort:80}", "hostIP set without hostPort"},
		{"spec.code in body should match '^[A-Z]{2}$'", "should match '^[A-Z]{2}$'"},
		{`spec.day in body must be of type date: "soon"`, "must be of type date"},
		{
			"Checked value must be of type integer with format int32 in spec.decks",
			"must be of type integer with format int32",
		},
		{".spec.n accessor error: map[] is of the type map[string]interface {}, expected a", "expected a"},
	} {
		if got := Detail(&field.Error{Detail: c.detail}); got != c.want {
			t.Errorf("%q: got %q, want %q", c.detail, got, c.want)
		}
	}
}
