package crossref

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/secretkeys"
)

// workloads are the kinds that people confuse with one another.
var workloads = []string{"Deployment", "StatefulSet", "DaemonSet", "Rollout"}

// helpForOtherKind returns help for a reference that has the right name but a sibling kind,
// such as Issuer for ClusterIssuer.
func (x *examination) helpForOtherKind(wanted index.Ref) string {
	if wanted.Kind == "" {
		return ""
	}
	siblings := []string{"Cluster" + wanted.Kind}
	if namespaced, isClusterWide := strings.CutPrefix(wanted.Kind, "Cluster"); isClusterWide {
		siblings = []string{namespaced}
	} else if slices.Contains(workloads, wanted.Kind) {
		siblings = workloads
	}
	namespace := cmp.Or(wanted.Namespace, x.entry.ScopedNamespace())
	for _, kind := range siblings {
		exists := index.IsWellKnown(kind, namespace, wanted.Name) || len(x.Find(kind, wanted.Name, namespace)) > 0
		if exists && kind != wanted.Kind {
			return fmt.Sprintf("there is %s %s of that name: did you mean kind: %[2]s?", articleOf(kind), kind)
		}
	}
	return ""
}

// helpForProducerName returns help for a reference that names an ExternalSecret or a Certificate instead of its Secret.
func (x *examination) helpForProducerName(wanted index.Ref) string {
	if wanted.GroupKind != reftable.Secret {
		return ""
	}
	for _, kind := range []string{"ExternalSecret", "Certificate"} {
		for _, producer := range x.Find(kind, wanted.Name, wanted.Namespace) {
			generated := index.FactOf[index.GeneratedObjects](producer)
			if len(generated) == 0 || mayBeAmended(producer) {
				continue
			}
			if generated[0].Kind == wanted.Kind && !isFilledInLater(generated[0].Name) {
				question := suggest.Question(generated[0].Name)
				return fmt.Sprintf("that is the name of %s %s: %s", articleOf(kind), kind, question)
			}
		}
	}
	return ""
}

// The longest lists that help shows in full.
const (
	maxListedNames = 6
	maxListedKeys  = 8
)

// suggestAmong returns help that suggests the nearest of the names, or lists all of them if they are few.
func suggestAmong(name string, names []string) string {
	if len(names) > index.MaxCandidates {
		return ""
	}
	if question := suggest.DidYouMean(name, names); question != "" || len(names) == 0 || len(names) > maxListedNames {
		return question
	}
	return "it has " + strings.Join(names, ", ")
}

// suggestKey is like suggestAmong for the keys that controllers write, which may repeat or be patterns.
// It never suggests a pattern as the key that was meant.
func suggestKey(key string, keys secretkeys.Set) string {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if near := suggest.Nearest(key, keys); near != "" && !secretkeys.IsPattern(near) {
		return suggest.Question(near)
	}
	if len(keys) > maxListedKeys || slices.Contains(keys, "") {
		return ""
	}
	return "the keys are " + strings.Join(keys, ", ")
}

func articleOf(kind string) string {
	if strings.ContainsAny(kind[:1], "AEIO") {
		return "an"
	}
	return "a"
}
