package suggest

import "testing"

func TestTypo(t *testing.T) {
	for _, c := range []struct {
		written, meant string
		isTypo         bool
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
		if got := Typo(c.written, []string{c.meant}); (got == c.meant) != c.isTypo {
			t.Errorf("Typo(%q, %q) = %q", c.written, c.meant, got)
		}
	}
}
