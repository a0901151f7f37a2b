package flux

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/bootstrap"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// settings lists the Kustomization's variables for the review of unused settings. Many variables are set for all apps
// alike. So an unused one is reported only if a variable with a similar name falls back on its default.
func (s *substitution) settings() (settings []unit.Setting) {
	defaults := slices.Sorted(maps.Keys(s.defaulted))
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		value := s.values[name]
		isOwn := value.holder.Object == s.owner.Object
		location := func() finding.Location { return value.holder.LocationOf(value.node) }
		setting := unit.Setting{List: "substitute", Location: location}
		if !s.used[name] && !s.isRefused {
			meant := similarName(name, defaults, isOwn)
			if meant == "" {
				continue
			}
			setting.Unused = func([]*unit.Unit) finding.Finding { return s.unused(name, meant, isOwn) }
		} else if !isOwn {
			continue // other builds may use a shared variable, so s.unused searches the files for it
		}
		settings = append(settings, setting)
	}
	return settings
}

// unused reports an unused variable, and suggests the name that was meant.
// It returns the zero Finding if other builds may use the variable, even builds outside the input.
func (s *substitution) unused(name, meant string, isOwn bool) finding.Finding {
	input := s.cluster.Input
	value := s.values[name]
	f := value.holder.FindingAt(finding.UnmatchedSetting, value.node, "nothing uses the variable %s", name)
	if !input.IsListed(input.Files.RealPath(f.Location().File)) {
		return finding.Finding{}
	}
	isUsedWith := func(next rune) bool {
		use := "${" + name + string(next)
		return s.cluster.Mentions(use) || bootstrap.IsMentionedOutside(input, use)
	}
	if !isOwn && strings.ContainsFunc("}:=-+?^,/#%", isUsedWith) {
		return finding.Finding{}
	}
	if value.isSecret() {
		f = f.OnSecret()
	}
	return f.WithHelp(suggest.Question(meant) + " It falls back on its default at " + s.defaulted[meant]().String())
}

// similarName returns the candidate that is a typo away from a name, or has the same words and at most one more.
// For a Kustomization's own variable, one word may differ if the last word is the same and not vague,
// as in BACKUP_SIZE and VOLUME_SIZE. It returns "" if no candidate is similar.
func similarName(name string, candidates []string, isOwn bool) string {
	if nearest := suggest.Nearest(name, candidates); nearest != "" {
		return nearest
	}
	words := wordsOf(name)
	last := words[len(words)-1]
	for _, candidate := range candidates {
		others := wordsOf(candidate)
		shared := sets.New(words...).Intersection(sets.New(others...)).Len()
		if max(len(words), len(others)) > shared+1 {
			continue
		}
		isWithin := shared > 1 && shared == min(len(words), len(others))
		if isWithin || isOwn && last == others[len(others)-1] && !slices.Contains(vagueWords, last) {
			return candidate
		}
	}
	return ""
}

// vagueWords end the names of many variables that have nothing in common.
var vagueWords = []string{"name", "namespace", "enabled"}

var wordBoundary = lazy.Regexp(`([a-z])([A-Z])`)

// wordsOf splits a name such as DISK_SIZE or diskSize.
func wordsOf(name string) []string {
	return strings.Split(strings.ToLower(wordBoundary().ReplaceAllString(name, "${1}_$2")), "_")
}
