package argocd

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// origins leads from the nodes of trees that are put together for an object back to where they were typed.
// Such trees share their nodes, so none is ever changed.
type origins struct {
	gitops.Object
	// elsewhere places the nodes that are not the object's own.
	elsewhere map[*yaml.Node]placer
}

type placer func(*yaml.Node) finding.Place

func newOrigins(o gitops.Object) origins {
	return origins{Object: o, elsewhere: map[*yaml.Node]placer{}}
}

func (o origins) placeOf(n *yaml.Node) finding.Place {
	if place := o.elsewhere[n]; place != nil {
		return place(n)
	}
	return o.PlaceOf(n)
}

// locate places the last node along some steps whose origin is known. If there is none, it places whole.
func (o origins) locate(steps []yamlnode.Step, whole *yaml.Node) finding.Place {
	for _, step := range slices.Backward(steps) {
		if o.elsewhere[step.Node()] != nil || len(o.Steps(step.Node())) > 0 {
			return o.placeOf(step.Node())
		}
	}
	return o.placeOf(whole)
}

// adopt records how to place the nodes of a tree that was parsed from other text.
func (o origins) adopt(root *yaml.Node, place placer) *yaml.Node {
	yamlnode.Walk(root, func(_ string, n *yaml.Node) bool {
		o.elsewhere[n] = place
		return true
	})
	return root
}

// madeFrom gives a new node the place of the node that it was made from.
func (o origins) madeFrom(from, made *yaml.Node) *yaml.Node {
	o.elsewhere[made] = func(*yaml.Node) finding.Place {
		place := o.placeOf(from)
		place.Exact = false
		return place
	}
	return made
}

// merge lays one tree over another, as a JSON merge patch does.
func (o origins) merge(base, over *yaml.Node) *yaml.Node {
	if over == nil {
		return base
	}
	if !yamlnode.IsMapping(base) || !yamlnode.IsMapping(over) {
		return over
	}
	merged, inBase, inOver := o.madeFrom(base, yamlnode.NewMapping()), yamlnode.Lookup(base), yamlnode.Lookup(over)
	for key, value := range yamlnode.Entries(base) {
		if patch := inOver(key); patch == nil || !yamlnode.IsNull(patch) {
			put(merged, key, o.merge(value, patch))
		}
	}
	for key, value := range yamlnode.Entries(over) {
		if inBase(key) == nil && !yamlnode.IsNull(value) {
			put(merged, key, value)
		}
	}
	return merged
}

// put adds a key that a new mapping lacks. An absent value adds nothing.
func put(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	if value != nil {
		mapping.Content = append(mapping.Content, yamlnode.NewString(key), value)
	}
	return mapping
}

func mappingOf(key string, value *yaml.Node) *yaml.Node {
	return put(yamlnode.NewMapping(), key, value)
}

// without is a mapping less some of its keys.
func (o origins) without(mapping *yaml.Node, keys ...string) *yaml.Node {
	rest := o.madeFrom(mapping, yamlnode.NewMapping())
	for key, value := range yamlnode.Entries(mapping) {
		if !slices.Contains(keys, key) {
			put(rest, key, value)
		}
	}
	return rest
}

// readFile gives the first document of a file, which is nil if the file is empty.
func (o origins) readFile(input *load.Input, path string) (*yaml.Node, error) {
	source, err := snapshot.Source(input.Files, path)
	if err != nil {
		return nil, err
	}
	tree := firstTree(source)
	switch {
	case tree == nil:
		return nil, nil
	case tree.Root == nil:
		return nil, fault{manifest.FlawsOf(tree)[0]}
	}
	file := manifest.Data(tree)
	return o.adopt(tree.Root, func(n *yaml.Node) finding.Place { return file.Place(file.Steps(n)) }), nil
}

// firstTree is nil if no document has content. A tree without a root has the flaw that says why.
func firstTree(source *yamltext.Source) *yamltext.Tree {
	for _, document := range source.Documents() {
		if tree := document.Parse(); !yamlnode.IsNull(tree.Root) || tree.IsBroken() {
			return tree
		}
	}
	return nil
}

// fault is an error that ends one source or generator, and not the run.
type fault struct{ finding.Finding }

func (f fault) Error() string { return f.Message() }

// findingOf reports false for an error that is no fault.
func findingOf(err error) (finding.Finding, bool) {
	f, isFault := errors.AsType[fault](err)
	return f.Finding, isFault
}

func (o origins) report(rule *finding.Rule, at *yaml.Node, format string, args ...any) finding.Finding {
	return o.Finding(rule, at, format, args...).In(o.placeOf(at))
}

// invalid reports something that Argo CD refuses.
func (o origins) invalid(at *yaml.Node, format string, args ...any) fault {
	return fault{o.report(finding.GitOpsInvalid, at, format, args...)}
}

// unchecked reports something that Slipway cannot follow.
func (o origins) unchecked(at *yaml.Node, format string, args ...any) fault {
	return fault{o.report(finding.Unchecked, at, format, args...)}
}

func (f fault) withHelp(help string) fault { return fault{f.WithHelp(help)} }

// isSet tells a value from the zero of its type, which Argo CD takes for an absent one.
func isSet(n *yaml.Node) bool {
	switch {
	case yamlnode.IsMapping(n):
		for _, value := range yamlnode.Entries(n) {
			if isSet(value) {
				return true
			}
		}
		return false
	case yamlnode.IsEmpty(n):
		return false
	case n.Tag == yamlnode.BoolTag:
		return yamlnode.IsTrue(n)
	}
	return yamlnode.IsList(n) || n.Value != ""
}
