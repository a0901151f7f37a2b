package lint

import (
	"reflect"
	"testing"
)

func TestWith(t *testing.T) {
	for name, c := range map[string]struct{ base, other, want Config }{
		"a single value is replaced, unless the other has none": {
			base:  Config{PodSecurity: "baseline", ApplyMode: "server"},
			other: Config{PodSecurity: "restricted", Placeholders: true},
			want:  Config{PodSecurity: "restricted", ApplyMode: "server", Placeholders: true},
		},
		"a list is added to": {
			base:  Config{Skip: []string{"Pod"}},
			other: Config{Skip: []string{"Job"}},
			want:  Config{Skip: []string{"Pod", "Job"}},
		},
		"the other's pattern wins over a full name": {
			base:  Config{Rules: map[string]Severity{"ref/missing-key": Error, "server/*": Off}},
			other: Config{Rules: map[string]Severity{"ref/missing-k*": Off}},
			want:  Config{Rules: map[string]Severity{"ref/missing-key": Off, "server/*": Off}},
		},
		"what is about the whole run, or names files, stays out": {
			other: Config{Disabled: true, Cache: "cache", Exclude: []string{"*"}, Schemas: []string{"crds"}},
		},
	} {
		if got := c.base.With(c.other); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
