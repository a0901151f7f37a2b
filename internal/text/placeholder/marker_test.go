package placeholder

import "testing"

func TestMarkersAreDistinguishedFromTypos(t *testing.T) {
	for text, want := range map[string]bool{
		"$NAMESPACE": true, "shop-{{ stage }}": true, "<path:vault/shop#host>": true,
		"__TAG__": true, "%STAGE%-shop": true,
		"@VERSION@": true, "#{Replicas}#": true, "$n": true, "vault:shop#host": true, "ChangeMe": true, "TBD": true,
		"Shop_Team": false, "ALWAYS": false, "512MiB": false, "5 min": false, "web_1": false, "50%": false,
		"pa$$word": false, "p@Ss": false, "": false,
	} {
		if got := IsMarker(text); got != want {
			t.Errorf("%q: got %t, want %t", text, got, want)
		}
	}
}
