package gatewayapi

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestServes(t *testing.T) {
	for _, test := range []struct {
		listener string
		route    []string
		want     bool
	}{
		{"", []string{"a.org"}, true},
		{"a.org", nil, true},
		{"a.org", []string{"b.org", "a.org"}, true},
		{"a.org", []string{"www.a.org"}, false},
		{"*.a.org", []string{"a.org"}, false},
		{"*.a.org", []string{"x.y.a.org"}, true},
		{"*.a.org", []string{"xa.org"}, false},
		{"www.a.org", []string{"*.a.org"}, true},
		{"*.eu.a.org", []string{"*.a.org"}, true},
		{"*.eu.a.org", []string{"*.us.a.org"}, false},
		{"*.${DOMAIN}", []string{"a.org"}, true},
	} {
		if got := (Listener{Hostname: test.listener}).Serves(test.route); got != test.want {
			t.Errorf("%q for %q: got %t", test.listener, test.route, got)
		}
	}
}

func TestCarries(t *testing.T) {
	for _, test := range []struct {
		protocol, kind string
		want           bool
	}{
		{"HTTPS", "GRPCRoute", true},
		{"HTTPS", "TLSRoute", false},
		{"TLS", "TCPRoute", true},
		{"TCP", "UDPRoute", false},
		{"HBONE", "TCPRoute", true},
	} {
		route := schema.GroupKind{Group: Group, Kind: test.kind}
		if got := (Listener{Protocol: test.protocol}).Carries(route); got != test.want {
			t.Errorf("%s for %s: got %t", test.protocol, test.kind, got)
		}
	}
}

func TestPermits(t *testing.T) {
	http := schema.GroupKind{Group: Group, Kind: "HTTPRoute"}
	grpc := schema.GroupKind{Group: Group, Kind: "GRPCRoute"}
	service := schema.GroupKind{Kind: "Service"}
	secret := schema.GroupKind{Kind: "Secret"}
	grant := Grant{From: []End{{http, "net"}}, To: []End{{service, ""}, {secret, "tls"}}}
	for _, test := range []struct {
		from, to End
		want     bool
	}{
		{End{http, "net"}, End{service, "cart"}, true},
		{End{http, "net"}, End{secret, "tls"}, true},
		{End{http, "net"}, End{secret, "login"}, false},
		{End{http, "store"}, End{service, "cart"}, false},
		{End{grpc, "net"}, End{service, "cart"}, false},
	} {
		if got := grant.Permits(test.from, test.to); got != test.want {
			t.Errorf("%v to %v: got %t", test.from, test.to, got)
		}
	}
}
