package promote

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// use is an image of a build, and what the settings make of it.
type use struct {
	object   *manifest.Object
	field    imagetable.Field
	from, to image.Reference
	// alias is the name that an entry renamed it from, or "".
	alias string
}

// uses all have one name, spelt in one way, and so are matched by the same entries.
type uses []use

// usesByName is in the order of the build. It is empty if there is no build.
func (p *Promotion) usesByName(o *overlay, built *unit.Unit) []uses {
	if built.Missing == unit.TheBuild {
		return nil
	}
	var all uses
	for _, object := range built.Documents().Objects() {
		for _, field := range p.in.Images.Find(object) {
			from := field.Image()
			alias := p.aliasOf(o, built, object, field)
			to := p.in.Images.Wanted(object, field.ContainerName, from, alias)
			if !field.Accepts(to) {
				to = from // Images.Stays reports it.
			}
			all = append(all, use{object, field, from, to, alias})
		}
	}
	return group.By(all, func(u use) string { return u.from.Name })
}

// isInContainer holds for the fields that every images entry reaches.
func isInContainer(field imagetable.Field) bool {
	return field.Node != nil && (field.Container.List == "containers" || field.Container.List == "initContainers")
}

func (all uses) inContainers() uses {
	return slices.DeleteFunc(slices.Clone(all), func(u use) bool { return !isInContainer(u.field) })
}

func (all uses) toChange() uses {
	return slices.DeleteFunc(slices.Clone(all), func(u use) bool { return u.to == u.from })
}

// change has the parts that one entry must set. It is not ok if nothing is to change, or if no one entry suits all uses.
func (all uses) change() (change image.Reference, ok bool) {
	for _, u := range all {
		if u.to.Name != u.from.Name {
			change.Name = u.to.Name
		}
		if u.to.Tag != u.from.Tag || u.to.Digest != u.from.Digest {
			change.Tag, change.Digest = u.to.Tag, u.to.Digest
		}
	}
	isMissed := func(u use) bool { return u.from.With(change) != u.to }
	return change, change != image.Reference{} && !slices.ContainsFunc(all, isMissed)
}
