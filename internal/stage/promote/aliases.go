package promote

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
)

// aliasOf is the name that a built image had before an entry renamed it, or "". A rule may know it by either.
// Several entries may give one name, so this starts from the name in the object's file.
func (p *Promotion) aliasOf(o *overlay, u use) string {
	name, field := u.from.Name, u.field
	if len(o.aliases[name]) == 0 || field.ContainerName == "" {
		return o.onlyAlias(name)
	}
	if typed := u.unit.Original(u.object); typed != nil {
		fields := p.in.Images.Find(typed)
		if i := slices.IndexFunc(fields, func(f imagetable.Field) bool { return f.ContainerName == field.ContainerName }); i >= 0 {
			if alias, result := o.rename(fields[i].Image().Name); result == name {
				return alias
			}
		}
	}
	return o.onlyAlias(name)
}

// rename takes a name through all entries, and also gives the one that it had before the last new name.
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

// onlyAlias is "" unless the entries make a name out of just one other.
func (o *overlay) onlyAlias(name string) string {
	if aliases := o.aliases[name]; len(aliases) == 1 {
		return aliases[0]
	}
	return ""
}

// setByAlias edits the entry that renames each of the uses, so that those of other entries stay.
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
