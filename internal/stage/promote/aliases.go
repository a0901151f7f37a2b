package promote

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
)

// aliasOf returns the name that a built image had before an entry renamed it, or "". A rule may match either name.
// Several entries may rename to the same name, so this starts from the name in the object's own file.
func (p *Promotion) aliasOf(o *overlay, u use) string {
	name := u.from.Name
	container := u.field.ContainerName
	if len(o.aliases[name]) == 0 || container == "" {
		return o.onlyAlias(name)
	}
	if original := u.unit.Original(u.object); original != nil {
		fields := p.in.Images.Find(original)
		isSameContainer := func(f imagetable.Field) bool { return f.ContainerName == container }
		if i := slices.IndexFunc(fields, isSameContainer); i >= 0 {
			if alias, result := o.rename(fields[i].Image().Name); result == name {
				return alias
			}
		}
	}
	return o.onlyAlias(name)
}

// rename applies all entries to a name. It returns the name before the last rename, and the result.
func (o *overlay) rename(name string) (alias, result string) {
	for _, entry := range o.Images {
		if entry.NewName != "" && entry.NewName != name && image.Split(entry.Name).Name == name {
			alias, name = name, entry.NewName
		}
	}
	return alias, name
}

func (o *overlay) addAlias(alias, name string) {
	if alias != "" && name != "" && alias != name && !slices.Contains(o.aliases[name], alias) {
		o.aliases[name] = append(o.aliases[name], alias)
	}
}

// onlyAlias returns the name that the entries rename to this one, or "" unless there is exactly one such name.
func (o *overlay) onlyAlias(name string) string {
	if aliases := o.aliases[name]; len(aliases) == 1 {
		return aliases[0]
	}
	return ""
}

// setByAlias edits the entry that renames each of the uses, so that the uses of other entries do not change.
// It edits nothing and returns false if a use that is to change has no such entry in the overlay itself.
func (o *overlay) setByAlias(all uses) bool {
	groups := group.By(all, func(u use) string { return u.alias })
	groups = slices.DeleteFunc(groups, func(group uses) bool { return len(group.toChange()) == 0 })
	for _, group := range groups {
		if _, ok := group.change(); !ok || o.entries.renamer(group[0].alias, group[0].from.Name) == nil {
			return false
		}
	}
	for _, group := range groups {
		change, _ := group.change()
		o.entries.edit(o.entries.renamer(group[0].alias, group[0].from.Name), change)
	}
	return true
}
