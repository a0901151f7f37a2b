package order

import (
	"slices"
	"strings"
	"testing"
)

// circlesOf reads events as "a:bc,d", in which a needs b or c, and d. The first is the only goal.
func circlesOf(text string) (circles []string) {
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
	breakCircles([]*event{eventOf(rune(text[0]))}, func(circle []*need) *need {
		circles = append(circles, strings.Join(namesIn(circle), ""))
		return circle[len(circle)-1]
	})
	return circles
}

func TestBreakCircles(t *testing.T) {
	for _, c := range []struct {
		name, events string
		want         []string
	}{
		{"a chain", "a:b b:c", nil},
		{"two ways to one event", "a:b,c b:d c:d", nil},
		{"a need without a source", "a:", nil},
		{"an event that needs itself", "a:a", []string{"a"}},
		{"what only waits for a circle is no part of it", "a:b b:c c:b", []string{"bc"}},
		{"one source is enough", "a:bc b:a", nil},
		{"all sources wait", "a:bc b:a c:a", []string{"ab"}},
		{"a met need hides no other", "a:b,c c:a", []string{"ac"}},
		{"two circles through one event", "a:b,c b:a c:a", []string{"ab", "ac"}},
		{"no goal rests on the circle", "a:b c:d d:c", nil},
	} {
		if got := circlesOf(c.events); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
