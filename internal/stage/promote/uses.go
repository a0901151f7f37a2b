package promote

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// use is one image field of a build, with its present image and the one that the settings ask for.
type use struct {
	// unit is the build that has the object.
	unit     *unit.Unit
	object   *manifest.Object
	field    imagetable.Field
	from, to image.Reference
	// alias is the name that an entry or a function renamed it from, or "".
	alias string
	// rule is the rule of the overlay's function that is to change the image. It is zero if there is none.
	rule rule
}

func (u use) isByRule() bool { return u.rule != rule{} }

// uses are changed together. They are matched by one rule, or share a name and so are matched by the same entries.
type uses []use

func (p *Promotion) imagesOf(built *unit.Unit) (all uses) {
	for _, object := range built.Documents().Objects() {
		for _, field := range p.in.Images.Find(object) {
			all = append(all, use{unit: built, object: object, field: field, from: field.Image()})
		}
	}
	return all
}

func (p *Promotion) wanted(u use) image.Reference {
	if to := p.in.Images.Wanted(u.object, u.field.ContainerName, u.from, u.alias); u.field.Accepts(to) {
		return to
	}
	return u.from // Images.Stays reports it.
}

// builtUses returns the images of the finished build, in its order. There are none if the build has failed.
func (p *Promotion) builtUses(o *overlay, built *unit.Unit) []uses {
	if built.Missing == unit.TheBuild {
		return nil
	}
	all := p.imagesOf(built)
	for i := range all {
		all[i].alias = p.aliasOf(o, all[i])
		all[i].to = p.wanted(all[i])
	}
	return all.byDecider()
}

// decidedUses returns the images at the point of the build where an edit of the overlay can change them.
func (p *Promotion) decidedUses(o *overlay, built *unit.Unit) []uses {
	if hasOwnFunction(built) {
		return p.usesAround(o, built).byDecider()
	}
	return p.builtUses(o, built)
}

func (all uses) byDecider() []uses {
	type decider struct {
		name string
		rule rule
	}
	return group.By(all, func(u use) decider {
		if u.isByRule() {
			return decider{rule: u.rule}
		}
		return decider{name: u.from.Name}
	})
}

// isInContainer reports whether a field is a container's image, which every images entry applies to.
func isInContainer(field imagetable.Field) bool {
	return field.Node != nil && (field.Container.List == "containers" || field.Container.List == "initContainers")
}

func (all uses) inContainers() uses {
	return slices.DeleteFunc(slices.Clone(all), func(u use) bool { return !isInContainer(u.field) })
}

func (all uses) toChange() uses {
	return slices.DeleteFunc(slices.Clone(all), func(u use) bool { return u.to == u.from })
}

// change returns the parts of the image that one entry must set.
// It is not ok if nothing is to change, or if no single entry suits all uses.
func (all uses) change() (change image.Reference, ok bool) {
	for _, u := range all {
		if u.to.Name != u.from.Name {
			change.Name = u.to.Name
		}
		if u.to.Tag != u.from.Tag || u.to.Digest != u.from.Digest {
			change.Tag = u.to.Tag
			change.Digest = u.to.Digest
		}
	}
	isMissed := func(u use) bool { return u.from.With(change) != u.to }
	return change, change != image.Reference{} && !slices.ContainsFunc(all, isMissed)
}
