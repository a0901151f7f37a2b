//go:build e2e

package e2e

import "testing"

func TestChartsAreThoseOfHelm(t *testing.T) {
	runScripts(t, "testdata/helm", nil)
}
