package promote

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// imagePair is an image as a function hands it back, and as it was given that.
type imagePair struct {
	after use
	// before has no object if a patch of the function has added the image.
	before use
}

// pairsOf pairs the images of a call by their objects and containers.
func (p *Promotion) pairsOf(call unit.Call) (pairs []imagePair) {
	type key struct{ object, field string }
	keyOf := func(u use) key {
		path := yamlnode.FormatPath(u.object.Steps(u.field.Site()))
		return key{u.object.Annotation(host.KustomizeAnnotation), cmp.Or(u.field.ContainerName, path)}
	}
	given := map[key]use{}
	for _, u := range p.imagesOf(call.Input.Objects()) {
		given[keyOf(u)] = u
	}
	for _, u := range p.imagesOf(call.Output.Objects()) {
		pairs = append(pairs, imagePair{after: u, before: given[keyOf(u)]})
	}
	return pairs
}

// addFunctionAliases lets a rule know an image by the name that it had before a base's function.
func (p *Promotion) addFunctionAliases(o *overlay, built *unit.Unit) {
	for _, call := range built.Calls {
		if own := o.ownCall(built); call.IsValidator || own != nil && call.Config == own.Config {
			continue
		}
		for _, pair := range p.pairsOf(call) {
			o.addAlias(pair.before.from.Name, pair.after.from.Name)
		}
	}
}

// ownCall is that of the overlay's Function, or nil.
func (o *overlay) ownCall(built *unit.Unit) *unit.Call {
	for _, call := range slices.Backward(built.Calls) {
		if o.Function != nil && !call.IsValidator {
			return &call
		}
	}
	return nil
}

// usesAround gives the images that a rule of the overlay's function decides, as that leaves them.
// It gives the others as the function gets them, since entries and files can change them only there.
func (p *Promotion) usesAround(o *overlay, built *unit.Unit, call unit.Call) (all uses) {
	input := built.Midway(call.Input)
	for _, pair := range p.pairsOf(call) {
		before, after := pair.before, pair.after
		after.alias = before.from.Name
		after.to = p.wanted(after)
		if before.object != nil {
			before.unit = input
			before.alias = p.aliasOf(o, before)
			if after.to == after.from {
				after.to = p.wanted(use{object: after.object, field: after.field, from: after.from, alias: before.alias})
			}
		}
		after.unit = built.Midway(call.Output)
		after.rule = o.ruleFor(pair)
		if after.rule != nil {
			all = append(all, after)
		} else if before.object != nil {
			change, _ := uses{after}.change()
			before.to = before.from.With(change)
			all = append(all, before)
		}
	}
	return all
}

// ruleFor is the last rule of the overlay's function that has a say in an image, or nil.
func (o *overlay) ruleFor(pair imagePair) *yaml.Node {
	result := pair.after.from
	names := []string{"", image.Normalize(pair.before.from.Name), image.Normalize(result.Name)}
	for _, rule := range slices.Backward(yamlnode.Items(o.Function.Get("images"))) {
		change := changeOf(rule)
		container := yamlnode.TextAt(rule, "container")
		hasName := slices.Contains(names, image.Normalize(yamlnode.TextAt(rule, "name")))
		hasContainer := container == "" || container == pair.after.field.ContainerName
		// Whether its target has matched shows in the result.
		hasHeld := result.With(image.Reference{Tag: change.Tag, Digest: change.Digest}) == result
		if hasName && hasContainer && hasHeld && change != (image.Reference{}) {
			return rule
		}
	}
	return nil
}

// setRule edits a rule of the overlay's function where it is written, if that may be changed.
func (p *Promotion) setRule(o *overlay, rule *yaml.Node, change image.Reference) {
	place := o.Function.Place(o.Function.Steps(rule))
	if place.Span.Document != nil && p.in.Files.CheckWrite(place.File) == nil {
		p.entriesOf(place.Span.Document.Source).editRule(place.Span.Document.Offset(), rule, change)
	}
}

// editRule edits the copies of a rule in the document at an offset, which is a configuration or has one inline.
func (e *entries) editRule(offset int, rule *yaml.Node, change image.Reference) {
	editIn := func(config *yaml.Node) {
		for _, written := range yamlnode.Items(yamlnode.Get(config, "render", "images")) {
			if yamlnode.Equal(written, rule) {
				e.edit(written, change)
			}
		}
	}
	for _, tree := range e.trees {
		if tree.Document.Offset() != offset {
			continue
		}
		editIn(tree.Root)
		for _, entry := range yamlnode.Items(yamlnode.Get(tree.Root, "transformers")) {
			inline := readEntries(yamltext.NewText("", []byte(entry.Value)))
			for _, config := range inline.trees {
				editIn(config.Root)
			}
			if pieces, err := inline.write(); err == nil { // or else the check of the build reports the image
				yamlnode.SetText(entry, string(yamltext.Join(pieces)))
			}
		}
	}
}
