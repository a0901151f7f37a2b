package placeholder

import "testing"

func TestIn(t *testing.T) {
	for text, has := range map[string]Form{
		"shop":                0,
		"$NAME {a} (b)":       0,
		"shop:${TAG}":         Variable,
		"--url=$(HOST)":       Reference,
		"${A}/$(B)":           Variable | Reference,
		"ENC[AES256_GCM,d:x]": Encrypted,
		"see ENC[x]":          0,
	} {
		for forms := range Any + 1 {
			if got, want := In(text, forms), has&forms != 0; got != want {
				t.Errorf("In(%q, %03b) = %t", text, forms, got)
			}
		}
	}
}
