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

// trace follows an image through the overlay's own functions.
type trace struct {
	// last is the image in the output of the last function.
	last use
	// first is the image in the input of the first function. It has no object if a function's patch added the image.
	first use
	// rules are the rules that match the image, in the order in which they apply.
	rules []rule
}

// rule is an image rule in a function's configuration.
type rule struct {
	config *manifest.Object
	// node is nil unless the rule is written under render.images.
	node *yaml.Node
}

// imageKey identifies an image field across two states of its object.
type imageKey struct{ object, field string }

func keyOf(u use, object string) imageKey {
	path := yamlnode.FormatPath(u.object.Steps(u.field.NodeToBlame()))
	return imageKey{object, cmp.Or(u.field.ContainerName, path)}
}

// keyInCall uses the ID that kustomize has given the object, which the function does not change.
func keyInCall(u use) imageKey { return keyOf(u, u.object.Annotation(host.KustomizeAnnotation)) }

func keyBetweenCalls(u use) imageKey { return keyOf(u, u.object.Resource().String()) }

// imagesIn returns the images in the input or the output of one of a build's calls.
func (p *Promotion) imagesIn(built *unit.Unit, objects unit.Built) uses {
	return p.imagesOf(built.AsOf(objects))
}

// givenTo returns the images in a call's input.
func (p *Promotion) givenTo(built *unit.Unit, call unit.Call) map[imageKey]use {
	given := map[imageKey]use{}
	for _, u := range p.imagesIn(built, call.Input) {
		given[keyInCall(u)] = u
	}
	return given
}

// tracesOf returns a trace for each image in the output of the overlay's last function of its own.
func (p *Promotion) tracesOf(built *unit.Unit) (traces []trace) {
	for _, call := range built.Calls {
		if call.OriginalConfig == nil {
			continue
		}
		earlier := map[imageKey]trace{}
		for _, t := range traces {
			earlier[keyBetweenCalls(t.last)] = t
		}
		traces = nil
		given := p.givenTo(built, call)
		function := p.in.ImagesOf(call)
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
				t.rules = append(slices.Clip(t.rules), ruleAt(call.OriginalConfig, i))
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

// decider returns the last rule that controls the part of the image which is to change, or else its version. It is
// zero if there is none. A rule that matches by name controls a rename too, since it would not match the new name.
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
