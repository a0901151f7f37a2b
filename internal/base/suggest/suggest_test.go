package suggest

import "testing"

func TestNearest(t *testing.T) {
	fields := []string{"image", "imagePullPolicy", "name", "port", "ports"}
	for written, want := range map[string]string{
		"imagePullPolcy": "imagePullPolicy", "IMAGE": "image", "nmae": "name", "portz": "port",
		"registry": "", "tty": "",
	} {
		if got := Nearest(written, fields); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestSharedWordsMakeNoNameNear(t *testing.T) {
	names := []string{"mail-secret", "shop-config"}
	for written, want := range map[string]string{
		"mail-secrte": "mail-secret", "mial-secret": "mail-secret", "mailsecret": "mail-secret",
		"shop_config": "shop-config", "ship-config": "shop-config",
		"ci-secret": "", "shed-config": "",
	} {
		if got := Nearest(written, names); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestASharedEndMakesNoNameNear(t *testing.T) {
	names := []string{"mqPassword", "app-tls", "dbconfig"}
	for written, want := range map[string]string{
		"dbPassword": "", "DB_PASSWORD": "", "my-app-tls": "", "config": "",
		"qmPassword": "mqPassword", "nqPassword": "mqPassword", "MQ_PASSWORD": "mqPassword", "pp-tls": "app-tls",
	} {
		if got := Nearest(written, names); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}
