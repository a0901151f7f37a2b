package stage

import (
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// Images is what the render stage knows about images, for those who list them or change them by other means.
type Images interface {
	// Find lists an object's images, with those of the setting imageFields.
	Find(*manifest.Object) []imagetable.Field
	// Wanted is what the settings make of an image. The rules that match count as used.
	// The object may be nil. The alias is another name that a rule may know the image by, or "".
	Wanted(object *manifest.Object, container string, from image.Reference, alias string) image.Reference
	// Rules gives the index of each image rule that matches an image, in the order in which they apply.
	Rules(object *manifest.Object, container string, from image.Reference) []int
	// Stays reports the text in an object that still names what the settings change.
	Stays(*manifest.Object) []finding.Finding
	// Spare keeps rendering from changing some images. It must be called before any document is rendered.
	Spare(func(*manifest.Object, imagetable.Field) bool)
}
