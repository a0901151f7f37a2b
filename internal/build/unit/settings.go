package unit

import (
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Setting is an entry that a build is given, such as a patch or a variable.
// Two builds share a setting if they have it from the same location.
type Setting struct {
	// List names the list or mapping that has the entry. Locations are compared only within the same List.
	List string
	// Location returns where the setting is written. It may be slow.
	Location func() finding.Location
	// Unused is nil if the setting may affect this build. Otherwise it works like UnreadValue.Finding.
	Unused func(others []*Unit) finding.Finding
}

// ReviewSettings returns a build with only a review, which reports each of the settings that affects no build at all.
func ReviewSettings(from files.Files, settings func() []Setting) Built {
	r := &settingsReader{from: from, all: sync.OnceValue(settings)}
	return Built{Reviews: []Review{{Reader: r}}}
}

// settingsReader is the Reader for the settings of one build.
type settingsReader struct {
	from files.Files
	all  func() []Setting
	// used has the settings that may have an effect, by their List.
	used lazy.Map[string, map[Value]bool]
}

func (r *settingsReader) Unread() (unread []UnreadValue) {
	for _, s := range r.all() {
		if s.Unused != nil {
			unread = append(unread, UnreadValue{Value: r.valueOf(s), Finding: s.Unused})
		}
	}
	return unread
}

func (r *settingsReader) Reads(value Value) bool {
	return value.IsSetting && r.used.Get(value.Key, r.usedIn)[value]
}

func (r *settingsReader) usedIn(list string) map[Value]bool {
	used := map[Value]bool{}
	for _, s := range r.all() {
		if s.List == list && s.Unused == nil {
			used[r.valueOf(s)] = true
		}
	}
	return used
}

func (r *settingsReader) valueOf(s Setting) Value {
	location := s.Location()
	return Value{
		Key:       s.List,
		File:      r.from.RealPath(location.File),
		Line:      location.Span.Line,
		Column:    location.Span.Column,
		IsSetting: true,
	}
}
