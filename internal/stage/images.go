package stage

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Images exposes the render stage's image settings to code that lists images, or changes them by other means.
type Images interface {
	// Find lists an object's image fields, including those that the setting imageFields adds.
	Find(*manifest.Object) []imagetable.Field
	// Wanted returns the image that the settings would turn from into. The rules that match count as used.
	// The object may be nil. The alias is another name that a rule may know the image by, or "".
	Wanted(object *manifest.Object, container string, from image.Reference, alias string) image.Reference
	// Rules returns the index of each image rule that matches an image, in the order in which they apply.
	Rules(object *manifest.Object, container string, from image.Reference) []int
	// Stays reports any text in an object that still names an image which the settings change.
	Stays(*manifest.Object) []finding.Finding
	// Exempt exempts the matching fields from image changes. It must be called before any document is rendered.
	Exempt(func(*manifest.Object, imagetable.Field) bool)
}
