package flux

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/syncs"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// settings are the variables that the Kustomization sets. Many are set for all apps alike,
// so one that is not used is suspect only beside a variable of a like name that falls back on its default.
func (s *substitution) settings() (settings []unit.Setting) {
	defaults := slices.Sorted(maps.Keys(s.defaulted))
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		value := s.values[name]
		isOwn := value.holder.Object == s.owner.Object
		location := func() finding.Location { return value.holder.LocationOf(value.node) }
		setting := unit.Setting{List: "substitute", Location: location}
		if !s.used[name] && !s.isRefused {
			meant := likeName(name, defaults, isOwn)
			if meant == "" {
				continue
			}
			setting.Unused = func([]*unit.Unit) finding.Finding { return s.unused(name, meant, isOwn) }
		} else if !isOwn {
			continue // unused searches the files for the uses of a shared variable
		}
		settings = append(settings, setting)
	}
	return settings
}

// unused gives no finding if builds outside the input may share the variable.
func (s *substitution) unused(name, meant string, isOwn bool) finding.Finding {
	input, value := s.cluster.Input, s.values[name]
	f := value.holder.Fault(finding.UnmatchedSetting, value.node, "nothing uses the variable %s", name)
	if !input.IsListed(input.Files.RealPath(f.Location().File)) {
		return finding.Finding{}
	}
	isUsedWith := func(next rune) bool {
		use := "${" + name + string(next)
		return s.cluster.Mentions(use) || syncs.IsMentionedOutside(input, use)
	}
	if !isOwn && strings.ContainsFunc("}:=-+?^,/#%", isUsedWith) {
		return finding.Finding{}
	}
	if value.isSecret() {
		f = f.OnSecret()
	}
	return f.WithHelp(suggest.Question(meant) + " It falls back on its default at " + s.defaulted[meant]().String())
}

// likeName finds a name that is a typo away, or has the same words and at most one more. For a Kustomization's own
// variable one other word will do, if the last says what the value is, as in BACKUP_SIZE and VOLUME_SIZE.
func likeName(name string, candidates []string, isOwn bool) string {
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
