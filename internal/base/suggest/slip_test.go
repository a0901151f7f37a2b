package suggest

import "testing"

func TestSlip(t *testing.T) {
	for _, c := range []struct {
		typed, meant string
		isSlip       bool
	}{
		{"sepc", "spec", true},
		{"dnsName", "dnsNames", true},
		{"secret_name", "secretName", true},
		{"pkcs8", "PKCS8", true},
		{"matchExpresion", "matchExpressions", true},
		{"spec", "spec", false},
		{"http3", "http2", false},
		{"maxReplicas", "minReplicas", false},
		{"egressDeny", "ingressDeny", false},
		{"TCPRoute", "TLSRoute", false},
		{"cb", "ca", false},
		{"", "-", false},
	} {
		if got := Slip(c.typed, []string{c.meant}); (got == c.meant) != c.isSlip {
			t.Errorf("Slip(%q, %q) = %q", c.typed, c.meant, got)
		}
	}
}
