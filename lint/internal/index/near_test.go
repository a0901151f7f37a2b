package index

import "testing"

func TestObviousTypo(t *testing.T) {
	names := []string{"till-login", "mail-prod", "shard-1", "prod"}
	for name, want := range map[string]string{
		"till-logn":      "till-login",
		"till-dev-login": "till-login",
		"mail":           "mail-prod",
		"mail-staging":   "mail-prod",
		"till-keys":      "",
		"till-old-login": "",
		"shard-2":        "",
		"dev":            "",
	} {
		if got := obviousTypo(name, names); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestMayBeFilledIn(t *testing.T) {
	names := []string{"login", "db-${ENV}-keys"}
	for name, want := range map[string]bool{"db-prod-keys": true, "db-prod": false, "login": false} {
		if got := mayBeFilledIn(name, names); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}
