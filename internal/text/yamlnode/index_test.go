package yamlnode

import (
	"slices"
	"strconv"
	"testing"
)

func TestAnIndexFindsEntriesOfLargeCollections(t *testing.T) {
	mapping, list := NewMapping(), NewList()
	for i := range 2 * FewKeys {
		Set(mapping, strconv.Itoa(i), NewInt(0))
		list.Content = append(list.Content, NewString(strconv.Itoa(i%FewKeys)))
	}
	var index Index
	if got := []int{index.IndexOf(mapping, "7"), index.IndexOf(mapping, "new")}; !slices.Equal(got, []int{14, -1}) {
		t.Errorf("the keys are at %v", got)
	}
	Set(mapping, "new", NewInt(0))
	if got := index.IndexOf(mapping, "new"); got != 4*FewKeys {
		t.Errorf("an added key is at %d", got)
	}
	if got := index.ItemsWith(list, "", "7"); !slices.Equal(got, []int{7, 7 + FewKeys}) {
		t.Errorf("the items are at %v", got)
	}
}
