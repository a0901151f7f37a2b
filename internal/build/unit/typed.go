package unit

import "github.com/slipway-krm/slipway/internal/kube/manifest"

// Typed gives a built object as its file has it, or nil if it stands in none.
func (u *Unit) Typed(built *manifest.Object) *manifest.Object {
	start := u.Locate(FieldAt(built, nil)).Span
	if start.Document == nil {
		return nil
	}
	for _, typed := range manifest.Parse(start.Document).Objects {
		if typed.Kind == built.Kind && typed.Place(nil).Span.From == start.From {
			return typed
		}
	}
	return nil
}
