package unit

import (
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

func TestARecoveredPanicIsAFindingThatQuotesNoValue(t *testing.T) {
	var none []Built
	for ending, build := range map[string]func() (Built, error){
		"with length 0":   func() (Built, error) { return none[0], nil },
		"was not checked": func() (Built, error) { panic("hunter2") },
	} {
		locate := func() finding.Location { return finding.Location{File: "a.yaml"} }
		built, err := RecoverPanics("shop", locate, build)()
		if err != nil || built.Missing != TheBuild || len(built.Findings) != 1 {
			t.Fatalf("got %+v, %v", built, err)
		}
		if f := built.Findings[0]; !strings.HasSuffix(f.Message(), ending) || f.Location().File != "a.yaml" {
			t.Errorf("got %q in %q", f.Message(), f.Location().File)
		}
	}
}
