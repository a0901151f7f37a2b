package fix

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// sideEffect is a change in what a unit builds that no fix intends, and that no finding may show. For example, a
// template takes the string "false" for true, and a patch whose target names an old apiVersion stops applying.
type sideEffect struct {
	unit string
	// object is zero if the unit has gained or lost objects.
	// Otherwise file is where the object is written, and field is the first one that differs.
	object      finding.Resource
	file, field string
}

// comparison is the difference between the units of two builds.
type comparison struct {
	sideEffects []sideEffect
	// changesProvider is set if an object that a unit takes values from has changed, such as a HelmRelease.
	changesProvider bool
}

// compare compares the units as built without the offers and as built with them.
func compare(before, after []*unit.Unit, offers []*offer) (all comparison) {
	c := comparer{corrections: correctionsOf(offers), providers: unit.Providers(before)}
	waiting := map[string][]*unit.Unit{}
	for _, u := range after {
		waiting[u.Name] = append(waiting[u.Name], u)
	}
	var pairs [][2]*unit.Unit
	for _, u := range before {
		if later := waiting[u.Name]; len(later) == 0 {
			all.sideEffects = append(all.sideEffects, sideEffect{unit: u.Name})
		} else {
			pairs = append(pairs, [2]*unit.Unit{u, later[0]})
			waiting[u.Name] = later[1:]
		}
	}
	for _, u := range after {
		if len(waiting[u.Name]) > 0 {
			all.sideEffects = append(all.sideEffects, sideEffect{unit: u.Name})
		}
	}
	all.add(parallel.Map(pairs, func(pair [2]*unit.Unit) comparison { return c.compareUnits(pair[0], pair[1]) }))
	return all
}

func (c *comparison) add(parts []comparison) {
	for _, part := range parts {
		c.sideEffects = append(c.sideEffects, part.sideEffects...)
		c.changesProvider = c.changesProvider || part.changesProvider
	}
}

type comparer struct {
	corrections
	providers map[unit.ObjectName]bool
}

func (c comparer) compareUnits(before, after *unit.Unit) (all comparison) {
	was, is := before.Documents().Documents, after.Documents().Documents
	was, is = notAmong(was, is), notAmong(is, was)
	if before.Missing != after.Missing || len(was) != len(is) {
		return comparison{sideEffects: []sideEffect{{unit: before.Name}}}
	}
	parts := make([]comparison, len(was))
	parallel.Each(len(was), func(i int) {
		parts[i] = c.compareDocuments(before, manifest.Parse(was[i]), manifest.Parse(is[i]))
	})
	all.add(parts)
	return all
}

// notAmong returns the documents whose text is not among the others, so that unchanged documents are never parsed.
func notAmong(documents, others []*yamltext.Document) []*yamltext.Document {
	counts := map[string]int{}
	for _, other := range others {
		counts[string(other.Body())]++
	}
	return slices.DeleteFunc(slices.Clone(documents), func(document *yamltext.Document) bool {
		text := string(document.Body())
		counts[text]--
		return counts[text] >= 0
	})
}

func (c comparer) compareDocuments(u *unit.Unit, before, after *manifest.Parsed) (all comparison) {
	if len(before.Objects) != len(after.Objects) {
		return comparison{sideEffects: []sideEffect{{unit: u.Name}}}
	}
	for i, object := range before.Objects {
		d := differ{
			corrections: c.corrections,
			kind:        object.Kind,
			isProvider:  c.providers[unit.ObjectName{Kind: object.Kind, Name: object.Name()}],
			isUnbuilt:   u.Missing == unit.TheBuild,
		}
		all.changesProvider = all.changesProvider || d.isProvider
		if field, differs := d.firstDifference("", object.Node, after.Objects[i].Node); differs {
			file := u.Locate(unit.FieldAt(object, nil)).File
			all.sideEffects = append(all.sideEffects, sideEffect{u.Name, *object.Resource(), file, field})
		}
	}
	return all
}

// differ compares the two states of one object.
type differ struct {
	corrections
	kind string
	// isProvider is set if a unit takes values from the object, which may then pass the faulty text on in any field.
	isProvider bool
	// isUnbuilt is set if the unit's build has failed, so that the object is only one of its inputs.
	isUnbuilt bool
}

// firstDifference returns the first field at or below a path whose change is not one of the corrections.
func (d differ) firstDifference(path string, before, after *yaml.Node) (field string, differs bool) {
	switch {
	case yamlnode.IsMapping(before) && yamlnode.IsMapping(after) && len(before.Content) == len(after.Content):
		return d.firstDifferentEntry(path, before, after)
	case yamlnode.IsList(before) && yamlnode.IsList(after) && len(before.Content) == len(after.Content):
		for i, item := range before.Content {
			if field, differs := d.firstDifference(path+anyIndex, item, after.Content[i]); differs {
				return field, true
			}
		}
		return "", false
	case yamlnode.Equal(before, after):
		return "", false
	}
	areScalars := before.Kind == yaml.ScalarNode && after.Kind == yaml.ScalarNode
	return path, !areScalars || !d.isCorrectedValue(path, before, after)
}

func (d differ) firstDifferentEntry(path string, before, after *yaml.Node) (field string, differs bool) {
	inBefore, inAfter := yamlnode.Lookup(before), yamlnode.Lookup(after)
	for key, value := range yamlnode.Entries(before) {
		field := yamlnode.JoinPath(path, key)
		if later := inAfter(key); later != nil {
			if field, differs := d.firstDifference(field, value, later); differs {
				return field, true
			}
			continue
		}
		// The content of a renamed field is not compared, since the build's own settings may now apply to it.
		name := d.newNames[fieldOfKind{d.kind, field}]
		if d.isProvider {
			name = cmp.Or(name, d.newWords[key])
		}
		if name == "" || inBefore(name) != nil || inAfter(name) == nil {
			return field, true
		}
	}
	return "", false
}

func (d differ) isCorrectedValue(path string, before, after *yaml.Node) bool {
	at := fieldOfKind{d.kind, path}
	wasText, isText := before.Tag == yamlnode.StringTag, after.Tag == yamlnode.StringTag
	switch {
	case wasText && isText && path == "apiVersion":
		// A build that failed may have patches that name the old version.
		return !d.isUnbuilt && d.newValues[newValue{at, after.Value}]
	case wasText && isText:
		return d.isProvider && d.isCorrectedText(before.Value, after.Value)
	case before.Value == after.Value && d.requotedFields[at]:
		return true // kustomize gives a patch's value the quotes of the one that it replaces
	case wasText:
		return d.isRequoted(at, before.Value)
	}
	return isText && d.isRequoted(at, after.Value)
}

func (d differ) isRequoted(at fieldOfKind, word string) bool {
	return d.newValues[newValue{at, word}] || d.isProvider && d.requotedWords[word]
}
