package order

import (
	"slices"
	"strings"
	"testing"
)

// cyclesOf reads events as "a:bc,d", in which a needs b or c, and d. The first is the only goal.
func cyclesOf(text string) (cycles []string) {
	events := map[rune]*event{}
	eventOf := func(name rune) *event {
		if events[name] == nil {
			events[name] = &event{name: string(name)}
		}
		return events[name]
	}
	for line := range strings.FieldsSeq(text) {
		eventOf(rune(line[0])).listNeeds = func() (needs []*need) {
			for choices := range strings.SplitSeq(line[2:], ",") {
				n := &need{}
				for _, name := range choices {
					n.anyOf = append(n.anyOf, eventOf(name))
				}
				needs = append(needs, n)
			}
			return needs
		}
	}
	breakCycles([]*event{eventOf(rune(text[0]))}, func(cycle []*need) *need {
		cycles = append(cycles, strings.Join(namesIn(cycle), ""))
		return cycle[len(cycle)-1]
	})
	return cycles
}

func TestBreakCycles(t *testing.T) {
	for _, c := range []struct {
		name, events string
		want         []string
	}{
		{"a chain", "a:b b:c", nil},
		{"two ways to one event", "a:b,c b:d c:d", nil},
		{"a need without a provider", "a:", nil},
		{"an event that needs itself", "a:a", []string{"a"}},
		{"what only waits for a cycle is no part of it", "a:b b:c c:b", []string{"bc"}},
		{"one provider is enough", "a:bc b:a", nil},
		{"all providers wait", "a:bc b:a c:a", []string{"ab"}},
		{"a met need hides no other", "a:b,c c:a", []string{"ac"}},
		{"two cycles through one event", "a:b,c b:a c:a", []string{"ab", "ac"}},
		{"no goal depends on the cycle", "a:b c:d d:c", nil},
	} {
		if got := cyclesOf(c.events); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
