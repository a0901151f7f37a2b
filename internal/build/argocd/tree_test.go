package argocd

import "testing"

// util/versions/tags.go: IsConstraint.
func TestRevisionsThatAreRanges(t *testing.T) {
	for revision, want := range map[string]bool{
		"1.*": true, "1.2.x": true, ">=1.0.0 <2": true, "~1.2": true, "*": true,
		"": false, "v1.2.0": false, "1.2": false, "1.0.0-fix": false,
		"next": false, "hotfix/1.x": false, "3f2a9c1": false,
	} {
		if got := isRange(revision); got != want {
			t.Errorf("%q: got %t, want %t", revision, got, want)
		}
	}
}
