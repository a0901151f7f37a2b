package settle

import (
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// onePerKind lets the first finding about a whole kind stand for the others, and says how many there are.
func onePerKind(entries []*entry) []*entry {
	type statement struct {
		rule     *finding.Rule
		severity finding.Severity
		message  string
	}
	firsts, others := map[statement]*entry{}, map[*entry]int{}
	entries = slices.DeleteFunc(entries, func(e *entry) bool {
		if !e.Subject().WholeKind {
			return false
		}
		said := statement{e.Rule(), e.severity, e.Message()}
		first, seen := firsts[said]
		if seen {
			others[first]++
		} else {
			firsts[said] = e
		}
		return seen
	})
	for first, n := range others {
		first.Finding = first.WithMessage(fmt.Sprintf("%s (here and in %d more)", first.Message(), n))
	}
	return entries
}
