package check

import (
	"cmp"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Verdict is what the families say of one object on its own. It holds no tree.
type Verdict struct {
	Findings []finding.Finding
	// CutShort says that checks were left out. Notices say which and why, unless the unit's findings do.
	CutShort bool
	Notices  []finding.Finding
	Facts    []index.Fact
	// Unserved says that the server has no such kind.
	Unserved       bool
	UnjudgedValues int
	Applying       Applying
	// DependsOnPrevious is false if a new object's verdict also holds where its previous state is the same text.
	DependsOnPrevious bool
	// DependsOnFile says that the verdict may not hold for the same text in another file.
	DependsOnFile bool
	Reads         Reads
}

// Judge takes the subject through the families. Its previous state may be nil.
func (s *Subject) Judge(families []Family, previous *manifest.Object) Verdict {
	s.earlier = previous
	s.verdict.Applying = s.Applying()
	for i := 0; i < len(families) && !s.IsUnserved(); i++ {
		s.needs = families[i].Needs
		for _, need := range s.needs {
			need.provide(s)
		}
		if check := families[i].Check; check != nil {
			check(s)
		}
	}
	s.noteGaps()
	s.hidePreviousSecrets()
	s.verdict.UnjudgedValues += s.CountOpaque(s.Node)
	s.Record(families)
	s.verdict.Reads = s.Cluster.reads
	return s.verdict
}

// Record lets the families keep their facts of the subject.
func (s *Subject) Record(families []Family) []index.Fact {
	s.needs = nil
	for i := range families {
		if record := families[i].Record; record != nil {
			record(s)
		}
	}
	return s.verdict.Facts
}

// hidePreviousSecrets masks what an update's findings quote of a damaged earlier Secret, which the settle stage never sees.
func (s *Subject) hidePreviousSecrets() {
	if len(s.verdict.Findings) == 0 {
		return
	}
	// A new object stands in for a previous state of the same text, so that its verdict is not taken for that update's.
	_, keys := secret.Within(cmp.Or(s.earlier, s.Object).Node)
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
