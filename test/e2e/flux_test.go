//go:build e2e

package e2e

import "testing"

func TestBuildsAreThoseOfFlux(t *testing.T) {
	find(t, "flux")
	runScripts(t, "testdata/flux", nil)
}
