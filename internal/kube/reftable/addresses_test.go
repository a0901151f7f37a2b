package reftable

import (
	"slices"
	"testing"
)

func TestAddressesInAText(t *testing.T) {
	for text, want := range map[string][]string{
		"db.shop.svc": {"db shop "},
		"postgres://a:b@db.shop.svc.cluster.local:1/c": {"db shop 1"},
		"db.shop.svc.cluster.local.:1":                 {"db shop 1"},
		"a.shop.svc:1,b.mail.svc:2":                    {"a shop 1", "b mail 2"},
		"db-0.db.shop.svc.cluster.local":               {"db shop "},
		"db.shop.svc:${PORT}":                          {"db shop "},
		".svc":                                         nil,
		"shop.svc.cluster.local":                       nil,
		"*.shop.svc":                                   nil,
		"db.shop.svcs":                                 nil,
		"db.shop.svc.clusterset.local:1":               nil,
		"db.shop.svc.example.com":                      nil,
		"${APP}-db.shop.svc":                           nil,
		"$db.shop.svc":                                 nil,
		"{{ .Values.db.shop.svc }}":                    nil,
		"a: 1\n  # db.shop.svc":                        nil,
	} {
		var got []string
		for _, a := range addressesIn(text) {
			got = append(got, a.Service+" "+a.Namespace+" "+a.Port)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
