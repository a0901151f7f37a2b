package secret

import (
	"strings"
	"testing"
)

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

func TestPasswordNames(t *testing.T) {
	for names, want := range map[string]bool{
		"password adminPassword DB_PASSWORD_2 apiKey token webhookSecret":         true,
		"password_prod PASSWORD_ADMIN passwordStaging db.password.readonly":       true,
		"passwordFile PASSWORD_MIN_LENGTH passwordSecretName password_encryption": false,
		"existingPassword passwordless onepassword-connect --password-stdin":      false,
		"secretName compass automountServiceAccountToken":                         false,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := IsPasswordName(name); got != want {
				t.Errorf("%s: got %v, want %v", name, got, want)
			}
		}
	}
}
