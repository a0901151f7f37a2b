package secret

import "testing"

func TestLooksLikePassword(t *testing.T) {
	for text, want := range map[string]bool{
		"quince4pips":                    true,
		"quince!pips":                    true,
		"db://me:quince4pips@host":       true,
		"postgres":                       false,
		"kube-prometheus-stack-2":        false,
		"https://postgres15.example.com": false,
		"${DATABASE_PASSWORD}":           false,
		"123456789012":                   false,
	} {
		if got := LooksLikePassword(text); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}
