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

// Labelled is a fact that describes something a selector can match: an object, or the pods that it creates.
type Labelled struct {
	// Kind is the kind that a selector must ask for. For a pod template it is Pod.
	Kind   string
	Labels [][2]string
	// Ports lists the names of its ports. Nil means that it may have any.
	Ports []string
}

// LabelPairs converts a mapping of labels to the form that Labelled uses, which is far smaller than a map.
func LabelPairs(labels *yaml.Node) (list [][2]string) {
	for key, value := range yamlnode.Entries(labels) {
		list = append(list, [2]string{key, yamlnode.Text(value)})
	}
	return list
}

// Target is something that a selector can match, with the object that it comes from.
type Target struct {
	*Labelled
	Owner *Entry
}

// Labels finds targets by a label's key and value. Either may be Any.
type Labels struct{ Table[Target] }

// UnknownValue is the value under which Labels lists a label whose real value is filled in later.
const UnknownValue = "*"

// Labelled returns the targets of a kind. Unless ownerGroup is Any, their owners must be in that API group.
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
			value = UnknownValue
		}
		l.Add(key, Any, namespace, target)
		if value != Any {
			l.Add(key, value, namespace, target)
		}
	}
}

// Select lists the targets that match, up to a limit.
// An invalid selector has been reported already, so it is treated as matching one target without an owner.
func (l Labels) Select(selector *metav1.LabelSelector, namespace string, limit int) (matching []Target) {
	// The labels are compared directly, since upstream's selectors validate each one.
	onlyExpressions := &metav1.LabelSelector{MatchExpressions: selector.MatchExpressions}
	expressions, err := metav1.LabelSelectorAsSelector(onlyExpressions)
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

// candidates returns the targets that meet the selector's most selective requirement. They include all that match.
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
