package parallel

import (
	"slices"
	"strconv"
	"testing"
)

func TestMapKeepsOrder(t *testing.T) {
	if got := Map([]int{3, 1, 2, 5, 4}, strconv.Itoa); !slices.Equal(got, []string{"3", "1", "2", "5", "4"}) {
		t.Errorf("got %v", got)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	Each(4, func(int) { panic("broken") })
}
