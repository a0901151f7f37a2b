package reftable

import (
	"strings"
	"testing"
)

// FuzzFreeText checks that each address and mention that is found is really in the text.
func FuzzFreeText(f *testing.F) {
	f.Add("--url", "postgres://a:b@db.shop.svc.cluster.local:1/c,.svc")
	f.Add("expression", "request.namespace in ['shop'] && user == 'system:serviceaccount:shop:a'")
	f.Add("", "kubectl -n shop get shop/a.b spiffe://a/ns/shop/sa/b db.shop.")
	search := Search{Namespaces: map[string]bool{"shop": true}}
	f.Fuzz(func(t *testing.T, label, text string) {
		for _, a := range addressesIn(text) {
			written := text[a.From:a.To]
			host := a.Service + "." + a.Namespace + AddressHint
			if !strings.HasPrefix(written, host) || !strings.HasSuffix(written, a.Port) {
				t.Fatalf("%q is not %+v", written, a)
			}
		}
		for _, ref := range search.mentionsIn(label, text, nil) {
			if ref.Namespace != "shop" || !strings.Contains(text, "shop") || !strings.Contains(text, ref.Name) {
				t.Fatalf("%q does not mention %+v", text, ref)
			}
		}
	})
}
