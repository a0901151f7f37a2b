package promote

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// trace is the way of an image through the overlay's own functions.
type trace struct {
	// last is the image as they leave it.
	last use
	// first is the image as they get it. It has no object if a patch of theirs has added the image.
	first use
	// rules are those that match it, in the order in which they apply.
	rules []rule
}

// rule is one of a function's.
type rule struct {
	config *manifest.Object
	// node is nil unless the rule stands under render.images.
	node *yaml.Node
}

// imageKey finds an image again in another state of its object.
type imageKey struct{ object, field string }

func keyOf(u use, object string) imageKey {
	path := yamlnode.FormatPath(u.object.Steps(u.field.NodeToBlame()))
	return imageKey{object, cmp.Or(u.field.ContainerName, path)}
}

// keyInCall goes by the ID that kustomize has given the object, which the function does not change.
func keyInCall(u use) imageKey { return keyOf(u, u.object.Annotation(host.KustomizeAnnotation)) }

func keyBetweenCalls(u use) imageKey { return keyOf(u, u.object.Resource().String()) }

// imagesIn gives those of a build at one of its calls.
func (p *Promotion) imagesIn(built *unit.Unit, objects unit.Built) uses {
	return p.imagesOf(built.AsOf(objects))
}

// givenTo has the images of a call's input.
func (p *Promotion) givenTo(built *unit.Unit, call unit.Call) map[imageKey]use {
	given := map[imageKey]use{}
	for _, u := range p.imagesIn(built, call.Input) {
		given[keyInCall(u)] = u
	}
	return given
}

// tracesOf has one for each image of the last own function's output.
func (p *Promotion) tracesOf(built *unit.Unit) (traces []trace) {
	for _, call := range built.Calls {
		if call.Own == nil {
			continue
		}
		earlier := map[imageKey]trace{}
		for _, t := range traces {
			earlier[keyBetweenCalls(t.last)] = t
		}
		traces = nil
		given, function := p.givenTo(built, call), p.in.ImagesOf(call)
		for _, output := range p.imagesIn(built, call.Output) {
			input, isGiven := given[keyInCall(output)]
			t := trace{first: input}
			if !isGiven {
				input = output
			} else if known, isKnown := earlier[keyBetweenCalls(input)]; isKnown {
				t = known
			}
			t.last = output
			for _, i := range function.Rules(input.object, input.field.ContainerName, input.from) {
				t.rules = append(slices.Clip(t.rules), ruleAt(call.Own, i))
			}
			traces = append(traces, t)
		}
	}
	return traces
}

func ruleAt(config *manifest.Object, i int) rule {
	if nodes := yamlnode.Items(config.Get("render", "images")); i < len(nodes) {
		return rule{config, nodes[i]}
	}
	return rule{config: config}
}

// decider is the last rule that has a say in what is to change, or else in the version. It is zero if there is none.
// A rule that matches by name has a say in a new name, since it would not match that.
func (t trace) decider() rule {
	from, to := t.last.from, t.last.to
	renames := to.Name != from.Name
	onlyRenames := renames && to.Tag == from.Tag && to.Digest == from.Digest
	for _, r := range slices.Backward(t.rules) {
		change := changeOf(r.node)
		decidesName := renames && (change.Name != "" || matchedName(r.node) != "")
		decidesVersion := !onlyRenames && (change.Tag != "" || change.Digest != "")
		if decidesName || decidesVersion || r.node == nil {
			return r
		}
	}
	return rule{}
}
