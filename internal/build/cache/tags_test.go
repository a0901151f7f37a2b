package cache

import (
	"strings"
	"testing"
)

func TestHighestTagInRange(t *testing.T) {
	tags := strings.Fields("main v1.2.0 v1.10.0 1.9.0 v1.11 2.0.0+b 2.0.0+a v3.0.0-beta.1 v3.0.0-rc.1 20240101")
	for _, c := range []struct {
		within   string
		selector Selector
		want     string
	}{
		{"1.x", Selector{}, "v1.10.0"},
		{"1.x", Selector{TakesShortTags: true}, "v1.11"},
		{">=1.0.0 <1.10.0", Selector{}, "1.9.0"},
		{"*", Selector{}, "2.0.0+b"},
		{">=0.0.0-0", Selector{}, "v3.0.0-rc.1"},
		{">=0.0.0-0", Selector{TagFilter: "beta"}, "v3.0.0-beta.1"},
		{"4.x", Selector{}, "no tag matches the range, of the 10 that there are"},
		{"newest", Selector{}, "the version is not a semver range"},
		{"*", Selector{TagFilter: "("}, "the filter of tags is not a regular expression"},
	} {
		got, err := Item{Version: c.within, Selector: c.selector}.HighestTag(tags)
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), ":")
		}
		if got != c.want {
			t.Errorf("%s with %+v: got %q, want %q", c.within, c.selector, got, c.want)
		}
	}
}
