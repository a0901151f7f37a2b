package secret

import (
	"regexp"
	"testing"
)

// hidden marks the text that a case expects to be masked.
var hidden = regexp.MustCompile(`(?s)«(.*?)»`)

func checkMasks(t *testing.T, mask func(string) string, cases ...string) {
	t.Helper()
	for _, marked := range cases {
		text := hidden.ReplaceAllString(marked, "$1")
		want := hidden.ReplaceAllString(marked, Masked)
		if got := mask(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPasswordOfAnAddressIsMasked(t *testing.T) {
	checkMasks(t, Masker{}.Mask,
		"https://bot:«pip»@example.com/shop.git",
		"ssh://bot:«p@ip»@example.com:22/shop.git, or redis://:«123»@cache",
		"https://bot:«a/b»@example.com/shop.git https://bot:«/b»@example.com/shop.git",
		"https://«token»@example.com and https://«ghp4quince4pips»:«x-oauth-basic»@example.com",
		`"https:\/\/bot:«pip»@example.com"`,
		"to=https%3A%2F%2Fbot%3A«pip»%40example.com",
		"bot:«pip»@tcp(db:3306)/shop",
		"https://example.com/a?access_token=«pip»&b=c",
		`{"a":"https://example.com","b":"jane@example.com"}`,
		"ssh://git@example.com/shop.git git@example.com:team/shop.git user:jane@example.com",
		"oci://example.com:5000/shop@sha256:12 docker://shop:1@sha256:12 shop:1@sha256:12",
		"https://example.com:8443/@team/shop https://bot:${TOKEN}@example.com",
		`spec.password: Invalid value, and unknown field "token": no`,
	)
}

func TestValueThatIsNamedLikeAPasswordIsMasked(t *testing.T) {
	checkMasks(t, Masker{}.MaskData,
		"user: me\npassword: «two words» # a note\nhost: db",
		"- apiKey: '«it''s»'\n  DB_PASS: \"«a\\\"b»\"",
		"db: {password: «7», host: db}",
		`{"token":«123»,"adminPassword":"«/run/pip»"}`,
		"password: |\n  «one: a\n  two»\nhost: db",
		"password: «one\n  two»\nhost: db",
		"- name: DB_PASSWORD\n  value: «pip»\n- name: HOST\n  value: db",
		"env: [{name: API_TOKEN, value: «pip»}]",
		"password = «two words»\nhost = db",
		"run --password «pip» --token=«a&b» --host db",
		"DBPASS=«pip»\nSECRET_KEY_BASE=«pip»\nmasterKey: «pip»\npasscode: «12»\ndatabase: shop\ncode: 12",
		`password: "«{{pip»"`,
		"token={{ .token }}&a --token={{.token | trim}} b --token={{ token }}",
		"Server=db;Pwd=«pip»;Port=1",
		"token:\n  secretKeyRef: {name: a}\nprivateKey: {size: 1}\npassword:\nhost: db",
		"automountServiceAccountToken: yes\ntoken: false\nbypass: a\nexistingSecretKey: a\nimage: a/token:1",
		"password: ${PASSWORD}\ntoken: \"{{ .token }}\"\nthe password is long",
	)
}

func TestCredentialIsMaskedByItsForm(t *testing.T) {
	const line = "cXVpbmNlIGFuZCBtZWRsYXIgYW5kIHNsb2U"
	pem := func(label, body string) string {
		return "-----BEGIN " + label + "-----" + body + "-----END " + label + "-----"
	}
	checkMasks(t, Masker{}.MaskData,
		pem("RSA PRIVATE KEY", "\n«Proc-Type: 4,ENCRYPTED\n\n"+line+"»\n")+"\n"+pem("CERTIFICATE", "\n"+line+"\n"),
		pem("PGP PRIVATE KEY BLOCK", " «"+line+"» ")+pem("PRIVATE KEY", "«"+line+"»"),
		"-----BEGIN OPENSSH PRIVATE KEY-----\n«"+line+"»",
		"it starts with -----BEGIN PRIVATE KEY----- and goes on",
		`{"auths":{"example.com":{"auth":"«bWU6cGlw»"}}}`,
		"_auth=«bWU6cGlw»\nauth: none\nauth=basic",
	)
	checkMasks(t, Masker{}.Mask, "bad value "+pem("PRIVATE KEY", " «"+line+"» "))
}
