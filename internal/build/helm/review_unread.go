package helm

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Unread implements unit.Reader. Of the keys that have no effect, it lists only the topmost.
func (r *review) Unread() (values []unit.UnreadValue) {
	if r.readable() == nil || len(r.members) == 0 {
		return nil
	}
	for _, tree := range r.given {
		values = append(values, r.unreadGiven(tree)...)
	}
	for _, m := range r.members {
		if r.shouldReportDefaults(m) {
			values = append(values, r.unreadDefaults(m)...)
		}
	}
	return values
}

func (r *review) unreadGiven(tree *valuesTree) (values []unit.UnreadValue) {
	tree.walk(func(s *setting) bool {
		if r.isExempt(s.path) || placeholder.In(s.key(), placeholder.Variable) {
			return false
		}
		if s.isItem() {
			return true
		}
		reach := r.readable().Values.Reach(s.path)
		meant := r.hiddenNearMiss(s)
		if reach != reads.Read && !r.hasDefault(s.path) {
			meant = r.nearMiss(s)
		}
		switch {
		case meant != "" && !holdsAnchor(s):
			values = append(values, unit.UnreadValue{
				Value:      r.valueOf(s),
				IsNearMiss: true,
				Finding:    func([]*unit.Unit) finding.Finding { return r.findingOfNearMiss(s, meant) },
			})
		case reach == reads.Read:
			return true
		case !r.mayHaveEffect(s) && r.shouldReportGiven(s) && !r.hasOtherUse(s):
			values = append(values, r.unread(s))
		}
		return false
	})
	return values
}

// unreadDefaults lists a member's unread defaults. It searches once for all releases that share an analysis.
func (r *review) unreadDefaults(m *member) (values []unit.UnreadValue) {
	type key struct {
		analysis *reads.Analysis
		keys     string
	}
	trees := r.defaultsOf(m)
	if len(trees) == 0 {
		return nil
	}
	settings, _ := load.Once(r.input, key{r.readable(), reads.PathKey(m.keys)}, func() (found []*setting, _ error) {
		for _, tree := range trees {
			tree.walk(func(s *setting) bool {
				isExport := s.parent == nil && s.key() == "exports" // for a parent's import-values
				if isExport || r.isExempt(s.path) {
					return false
				}
				isUsed := s.isItem() || r.mayHaveEffect(s)
				if !isUsed && !r.hasOtherUse(s) {
					found = append(found, s)
				}
				return r.readable().Values.Reach(s.path) == reads.Read
			})
		}
		return found, nil
	})
	for _, s := range settings {
		values = append(values, r.unread(s))
	}
	return values
}

func (r *review) unread(s *setting) unit.UnreadValue {
	report := func([]*unit.Unit) finding.Finding { return r.findingOfUnread(s) }
	return unit.UnreadValue{Value: r.valueOf(s), Finding: report}
}

func (r *review) findingOfUnread(s *setting) finding.Finding {
	help := r.helpForUnread(s)
	if help == "" && len(yamlnode.Keys(s.node())) == 1 { // the path of its only child says more
		return r.findingOfUnread(s.children()[0])
	}
	location := r.locationOfKey(s)
	if s.isGiven() && mayShowText(s, location) {
		location.Secrecy = finding.Secret // only a use of the value could show whether it is a secret
	}
	return finding.New(finding.HelmUnreadValue, "no template reads the value %s", s.name()).WithHelp(help).In(location)
}

// mayShowText reports whether a key's line may hold a string, its own or that of another key.
func mayShowText(s *setting, location finding.Location) bool {
	if s.node().Tag == yamlnode.StringTag || location.Span.Document == nil {
		return true
	}
	return strings.ContainsAny(location.Span.Excerpt().Text, "{[")
}

func (r *review) findingOfNearMiss(s *setting, meant string) finding.Finding {
	location := r.locationOfKey(s)
	if r.mayBeSecret(&setting{tree: s.tree, keys: append(slices.Clone(s.keys[:len(s.keys)-1]), meant)}) {
		location.Secrecy = finding.Secret
	}
	f := finding.New(finding.HelmUnknownValue, "the chart has no value %s", s.name())
	return f.WithHelp(suggest.Question(meant)).In(location)
}

// isNamed reports whether a template names a value. It is false for one that is only within a mapping read whole.
func (r *review) isNamed(path []string) bool { return len(r.readable().Values.At(path)) > 0 }

// mayHaveEffect reports whether a setting is read, or whether a template may notice that its key is there.
func (r *review) mayHaveEffect(s *setting) bool {
	values := r.readable().Values
	switch reach := values.Reach(s.path); {
	case reach == reads.Read, r.isExempt(s.path):
		return true
	case reach == reads.Unread:
		return false
	}
	parent := s.path[:len(s.path)-1]
	for _, v := range values.At(parent) {
		if v.Has(reads.Counted) || slices.ContainsFunc(v.Uses, isUnset) {
			return true
		}
	}
	// The mapping is tested, so this key matters only if no other key that is read makes it non-empty anyway.
	keys := yamlnode.Keys(s.step.Parent)
	if s.isGiven() {
		keys = append(keys, r.defaultKeys(parent)...)
	}
	return !slices.ContainsFunc(keys, func(key string) bool {
		value := yamlnode.Get(s.step.Parent, key)
		isTakenAway := value != nil && yamlnode.IsNull(value)
		return !isTakenAway && values.Reach(append(slices.Clip(parent), key)) == reads.Read
	})
}

func isUnset(use reads.Use) bool { return use.Function == "unset" }
