package promote

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// hasOwnFunction reports whether the overlay's own kustomization, and not only a base, runs Slipway as a function.
func hasOwnFunction(built *unit.Unit) bool {
	isOwn := func(c unit.Call) bool { return c.OriginalConfig != nil }
	return built.Missing != unit.TheBuild && slices.ContainsFunc(built.Calls, isOwn)
}

// addFunctionAliases lets a rule match an image by the name that it had before a base's function renamed it.
func (p *Promotion) addFunctionAliases(o *overlay, built *unit.Unit) {
	for _, call := range built.Calls {
		if call.OriginalConfig != nil {
			continue
		}
		given := p.givenTo(built, call)
		for _, output := range p.imagesIn(built, call.Output) {
			o.addAlias(given[keyInCall(output)].from.Name, output.from.Name)
		}
	}
}

// usesAround returns the uses of an overlay that has functions of its own. For each rule that decides an image, it
// returns all the images that the rule matches, as the functions output them. It returns the undecided images as
// the functions receive them, since entries and files can change them only at that point.
func (p *Promotion) usesAround(o *overlay, built *unit.Unit) (all uses) {
	traces := p.tracesOf(built)
	decides := map[rule]bool{}
	var undecided uses
	for i := range traces {
		t := &traces[i]
		p.findWanted(o, t)
		if r := t.decider(); r != (rule{}) {
			decides[r] = true
		} else if t.first.object != nil {
			change, _ := uses{t.last}.change()
			t.first.to = t.first.from.With(change)
			undecided = append(undecided, t.first)
		}
	}
	for _, t := range traces {
		for _, r := range t.rules {
			if decides[r] {
				t.last.rule = r
				all = append(all, t.last)
			}
		}
	}
	return append(all, undecided...)
}

// findWanted sets the image that the settings ask for. They may match it by any name that it has had.
func (p *Promotion) findWanted(o *overlay, t *trace) {
	t.last.alias = t.first.from.Name
	t.last.to = p.wanted(t.last)
	if t.first.object == nil {
		return
	}
	t.first.alias = p.aliasOf(o, t.first)
	if t.last.to == t.last.from {
		earliest := t.last
		earliest.alias = t.first.alias
		t.last.to = p.wanted(earliest)
	}
}

// setRule edits a function's rule where it is written, if that file may be changed.
func (p *Promotion) setRule(r rule, change image.Reference) {
	location := r.config.Location(r.config.Steps(r.node))
	if r.node != nil && location.Span.Document != nil && p.in.Files.CheckWrite(location.File) == nil {
		p.entriesOf(location.Span.Document.Source).editRule(location.Span.Document.Offset(), r.node, change)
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
