package check

import (
	"cmp"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Verdict is what the families say of one object on its own. It retains no YAML tree.
type Verdict struct {
	Findings []finding.Finding
	// CutShort means that some checks were skipped.
	CutShort bool
	// Notices say which checks were skipped and why, unless the unit's own findings do.
	Notices []finding.Finding
	Facts   []index.Fact
	// Unserved means that the server has no such kind.
	Unserved       bool
	UnjudgedValues int
	ApplyEffect    ApplyEffect
	// DependsOnPrevious is false if the verdict on a new object also holds for an update that changes nothing.
	DependsOnPrevious bool
	// DependsOnFile means that the verdict may not hold for the same text in another file.
	DependsOnFile bool
	Reads         Reads
}

// Judge runs the families on the subject. The object's previous state may be nil.
func (s *Subject) Judge(families []Family, previous *manifest.Object) Verdict {
	s.previous = previous
	s.verdict.ApplyEffect = s.ApplyEffect()
	for i := 0; i < len(families) && !s.IsUnserved(); i++ {
		s.needs = families[i].Needs
		for _, need := range s.needs {
			need.provide(s)
		}
		if check := families[i].Check; check != nil {
			check(s)
		}
	}
	s.reportUnchecked()
	s.hidePreviousSecrets()
	s.verdict.UnjudgedValues += s.CountOpaque(s.Node)
	s.Record(families)
	s.verdict.Reads = s.Cluster.reads
	return s.verdict
}

// Record calls each family's Record, and returns the facts that they kept.
func (s *Subject) Record(families []Family) []index.Fact {
	s.needs = nil
	for i := range families {
		if record := families[i].Record; record != nil {
			record(s)
		}
	}
	return s.verdict.Facts
}

// hidePreviousSecrets masks any key of a damaged previous Secret that the findings of an update quote.
// The settle stage cannot do that, since it never sees the previous state.
func (s *Subject) hidePreviousSecrets() {
	if len(s.verdict.Findings) == 0 {
		return
	}
	// A new object is searched too, as if it were its own previous state. The call of Previous then keeps its verdict
	// from being reused for an update that changes nothing.
	_, keys := secret.Within(cmp.Or(s.previous, s.Object).Node)
	if len(keys) == 0 || s.Previous() == nil {
		return
	}
	set := secret.NewSet(keys)
	set.AddWords(keys...) // a short key is hidden in a field's path too
	masker := secret.Masker{set}
	for i, f := range s.verdict.Findings {
		s.verdict.Findings[i] = f.WithMessage(masker.Mask(f.Message())).WithField(masker.Mask(f.Field()))
	}
}
