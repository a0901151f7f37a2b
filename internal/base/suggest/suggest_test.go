package suggest

import "testing"

func TestNearest(t *testing.T) {
	fields := []string{"image", "imagePullPolicy", "name", "port", "ports"}
	for typed, want := range map[string]string{
		"imagePullPolcy": "imagePullPolicy", "IMAGE": "image", "nmae": "name", "portz": "port", "registry": "", "tty": "",
	} {
		if got := Nearest(typed, fields); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestSharedWordsMakeNoNameNear(t *testing.T) {
	names := []string{"mail-secret", "shop-config"}
	for typed, want := range map[string]string{
		"mail-secrte": "mail-secret", "mial-secret": "mail-secret", "mailsecret": "mail-secret", "shop_config": "shop-config", "ci-secret": "", "ship-config": "shop-config", "shed-config": "",
	} {
		if got := Nearest(typed, names); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestASharedEndMakesNoNameNear(t *testing.T) {
	names := []string{"mqPassword", "app-tls", "dbconfig"}
	for typed, want := range map[string]string{
		"dbPassword": "", "DB_PASSWORD": "", "my-app-tls": "", "config": "",
		"qmPassword": "mqPassword", "nqPassword": "mqPassword", "MQ_PASSWORD": "mqPassword", "pp-tls": "app-tls",
	} {
		if got := Nearest(typed, names); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
