package promote

import (
	"cmp"
	"slices"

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
func (p *Promotion) usesByName(o *overlay, built *unit.Unit) (groups []uses) {
	if built.Missing == unit.TheBuild {
		return nil
	}
	indices := map[string]int{}
	for _, object := range built.Documents().Objects() {
		for _, field := range p.in.Images.Find(object) {
			from := field.Image()
			if _, known := indices[from.Name]; !known {
				indices[from.Name], groups = len(groups), append(groups, nil)
			}
			alias := p.aliasOf(o, built, object, field)
			to := p.in.Images.Wanted(object, field.ContainerName, from, alias)
			if !field.Accepts(to) {
				to = from // Images.Stays reports it.
			}
			groups[indices[from.Name]] = append(groups[indices[from.Name]], use{object, field, from, to, alias})
		}
	}
	return groups
}

// isInContainer holds for the fields that every images entry reaches.
func isInContainer(field imagetable.Field) bool {
	return field.Node != nil && (field.Container.List == "containers" || field.Container.List == "initContainers")
}

func (all uses) inContainers() uses {
	return slices.DeleteFunc(slices.Clone(all), func(u use) bool { return !isInContainer(u.field) })
}

func (all uses) byAlias() (groups []uses) {
	for _, u := range all {
		if i := slices.IndexFunc(groups, func(group uses) bool { return group[0].alias == u.alias }); i >= 0 {
			groups[i] = append(groups[i], u)
		} else {
			groups = append(groups, uses{u})
		}
	}
	return groups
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
	isMissed := func(u use) bool { return changed(u.from, change) != u.to }
	return change, change != image.Reference{} && !slices.ContainsFunc(all, isMissed)
}

// changed is what an entry makes of an image.
func changed(from, change image.Reference) image.Reference {
	from.Name = cmp.Or(change.Name, from.Name)
	if change.Tag != "" || change.Digest != "" {
		from.Tag, from.Digest = change.Tag, change.Digest
	}
	return from
}
