package kustomize

import (
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// declaredVar is an entry of vars, with the kustomization that declares it.
type declaredVar struct {
	types.Var
	in *layer
	// size is the size of its value.
	size int64
	// inner has the vars that its value refers to in turn.
	inner []string
}

// fillVars counts what the vars write into the objects, which kustomize does at the end of a build.
func (fan *fanOut) fillVars(objects []*outline) {
	if len(fan.vars) == 0 || fan.refusal != nil {
		return
	}
	declared := map[string]*declaredVar{}
	for _, v := range fan.vars {
		if declared[v.Name] == nil { // kustomize refuses a repeat
			declared[v.Name] = v
			v.measure(objects)
		}
	}
	sizes := filledSizes(declared, fan.maxSubstitutions())
	for _, o := range objects {
		for _, name := range referencesIn(o.trees...) {
			if v := declared[name]; v != nil {
				fan.copyInto(o, v.in, "vars", sizes[name])
			}
		}
	}
}

func (v *declaredVar) measure(objects []*outline) {
	var values []*yaml.Node
	object := resid.ResId{Gvk: v.ObjRef.Gvk, Name: v.ObjRef.Name}
	values, v.size = valuesAt(objects, newField(object, v.FieldRef.FieldPath))
	for _, value := range values {
		if inner := referencesIn(value); len(inner) > len(v.inner) {
			v.inner = inner
		}
	}
}

// maxSubstitutions is how often vars may be substituted in one field: once for each entry of varReference
// that leads to it. Two of kustomize's built-in entries can lead to the same field.
func (b *build) maxSubstitutions() int {
	count := 2
	for _, l := range b.layers {
		for _, root := range flatMap(l.Configurations, l.settingRoots) {
			count += len(yamlnode.Items(getFolded(root.Node, "varReference")))
		}
	}
	return count
}

// filledSizes returns the size that each var grows to in a field that is substituted several times.
func filledSizes(declared map[string]*declaredVar, substitutions int) (sizes map[string]int64) {
	for range substitutions {
		next := map[string]int64{}
		for name, v := range declared {
			next[name] = v.size
			for _, inner := range v.inner {
				next[name] = min(next[name]+sizes[inner], sumCap)
			}
		}
		if maps.Equal(next, sizes) {
			break
		}
		sizes = next
	}
	return sizes
}

// referencesIn lists the name of each $(NAME).
func referencesIn(trees ...*yaml.Node) (names []string) {
	for _, tree := range trees {
		yamlnode.Each(tree, func(n *yaml.Node) {
			for _, after := range strings.Split(n.Value, "$(")[1:] {
				name, _, _ := strings.Cut(after, ")")
				names = append(names, name)
			}
		})
	}
	return names
}
