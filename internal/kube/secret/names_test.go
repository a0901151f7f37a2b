package secret

import (
	"strings"
	"testing"
)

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
