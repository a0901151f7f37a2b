package index

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Labelled is the fact that a selector may match an object, or something that is made from it.
type Labelled struct {
	// Kind is what it is selected as. That of a pod template is Pod.
	Kind   string
	Labels [][2]string
	// Ports has the names of its ports. Nil means any.
	Ports []string
}

// Pairs gives a mapping of labels in the form that Labelled has, which is far smaller than a map.
func Pairs(labels *yaml.Node) (list [][2]string) {
	for key, value := range yamlnode.Entries(labels) {
		list = append(list, [2]string{key, yamlnode.Text(value)})
	}
	return list
}

// Target is what a selector has matched.
type Target struct {
	*Labelled
	Owner *Entry
}

// Labels finds targets by a label's key and value. Either may be Any.
type Labels struct{ Table[Target] }

// Unknown is the value under which Labels has a label that is filled in later.
const Unknown = "*"

// Labelled gives what is selected as a kind. If ownerGroup is not Any, it gives only what objects of that group make.
func (c *Complete) Labelled(kind, ownerGroup string) Labels {
	return c.labels.Get(schema.GroupKind{Group: ownerGroup, Kind: kind}, func(schema.GroupKind) Labels {
		l := Labels{Table[Target]{}}
		for _, e := range c.All {
			for labelled := range Facts[*Labelled](e) {
				if labelled.Kind == kind && (ownerGroup == Any || ownerGroup == e.Group) {
					l.add(Target{labelled, e})
				}
			}
		}
		return l
	})
}

func (l Labels) add(target Target) {
	namespace := target.Owner.ScopedNamespace()
	l.Add(Any, Any, namespace, target)
	for _, label := range target.Labels {
		key, value := label[0], label[1]
		if placeholder.In(value, placeholder.Any) {
			value = Unknown
		}
		l.Add(key, Any, namespace, target)
		if value != Any {
			l.Add(key, value, namespace, target)
		}
	}
}

// Select lists the targets that match, up to a limit.
// An invalid selector has an error already, so it is taken to match a target without an owner.
func (l Labels) Select(selector *metav1.LabelSelector, namespace string, limit int) (matching []Target) {
	// The labels are compared directly, since upstream's selectors validate each one.
	expressions, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: selector.MatchExpressions})
	if err != nil {
		return []Target{{Labelled: &Labelled{}}}
	}
	for _, target := range l.candidates(selector, namespace) {
		set := make(labels.Set, len(target.Labels))
		for _, label := range target.Labels {
			set[label[0]] = label[1]
		}
		if labels.ValidatedSetSelector(selector.MatchLabels).Matches(set) && expressions.Matches(set) {
			matching = append(matching, target)
		}
		if len(matching) == limit {
			break
		}
	}
	return matching
}

// candidates gives the targets that meet the selector's rarest demand for a label.
func (l Labels) candidates(selector *metav1.LabelSelector, namespace string) []Target {
	candidates := l.Find(Any, Any, namespace)
	narrow := func(key string, values ...string) {
		var carrying [][]Target
		count := 0
		for _, value := range values {
			carrying = append(carrying, l.Find(key, value, namespace))
			count += len(carrying[len(carrying)-1])
		}
		if count < len(candidates) && len(carrying) == 1 {
			candidates = carrying[0]
		} else if count < len(candidates) {
			candidates = slices.Concat(carrying...)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		narrow(key, selector.MatchLabels[key])
	}
	for _, e := range selector.MatchExpressions {
		switch e.Operator {
		case metav1.LabelSelectorOpIn:
			narrow(e.Key, e.Values...)
		case metav1.LabelSelectorOpExists:
			narrow(e.Key, Any)
		}
	}
	return candidates
}
