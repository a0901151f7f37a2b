package kustomize

import (
	"slices"
)

// flatMap calls partsOf for each item, and joins the results.
func flatMap[Item, Part any](items []Item, partsOf func(Item) []Part) (all []Part) {
	for _, item := range items {
		all = append(all, partsOf(item)...)
	}
	return all
}

// without returns a copy of a list that lacks the unwanted items.
func without[Item any](list []Item, unwanted func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// editEach replaces a list with an edited copy.
func editEach[Item any](list *[]Item, edit func(*Item)) {
	*list = slices.Clone(*list)
	for i := range *list {
		edit(&(*list)[i])
	}
}
