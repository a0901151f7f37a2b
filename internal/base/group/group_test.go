package group

import (
	"reflect"
	"testing"
)

func TestByKeepsTheOrder(t *testing.T) {
	got := By([]string{"b1", "a1", "b2", "c1", "a2"}, func(item string) byte { return item[0] })
	if want := [][]string{{"b1", "b2"}, {"a1", "a2"}, {"c1"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
