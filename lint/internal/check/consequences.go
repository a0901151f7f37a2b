package check

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// podEntryUse matches the fields by which a container names an entry of one of its pod's lists.
var podEntryUse = lazy.Regexp(`^(.*)\.\w*[cC]ontainers\[\d+\]\.(volumeMounts|volumeDevices|resources\.claims)\[`)

// followsElsewhere reports whether an error is only the consequence of a fault in another part of the object.
func (s *Subject) followsElsewhere(at place, err *field.Error) bool {
	if apiserver.SelectorMismatch.Has(err) {
		return s.hasMalformed(s.Get("spec"), "selector")
	}
	if err.Type != field.ErrorTypeNotFound {
		return false
	}
	use := podEntryUse().FindStringSubmatch(err.Field)
	if use == nil {
		return false
	}
	pod, _ := yamlnode.Follow(s.Node, use[1])
	list := "volumes"
	if use[2] == "resources.claims" {
		list = "resourceClaims"
	}
	// Validation takes an entry that has any fault to be absent.
	entries := yamlnode.Get(pod, list)
	return s.misspelt[place{pod, list}] || s.malformed[entries] || slices.ContainsFunc(yamlnode.Items(entries), func(entry *yaml.Node) bool {
		return s.malformed[entry] || s.hasMalformed(entry, "name") || at.node.Value != "" && yamlnode.TextAt(entry, "name") == at.node.Value
	})
}

// hasMalformed reports whether a mapping's field is misspelt, or holds something that could not be decoded.
func (s *Subject) hasMalformed(mapping *yaml.Node, key string) bool {
	return s.misspelt[place{mapping, key}] || s.holdsMalformed(yamlnode.Get(mapping, key))
}

func (s *Subject) holdsMalformed(n *yaml.Node) bool {
	return n != nil && (s.malformed[n] || slices.ContainsFunc(n.Content, s.holdsMalformed))
}

// isInKustomize reports whether kustomize handed the object to Slipway as a plugin.
// It fills in its vars, and the namespaces of references, only after all plugins have run.
func (s *Subject) isInKustomize() bool { return host.IsInKustomize(s.Node) }

// isFilledInLater reports whether an error is about the absent namespace of a reference that kustomize will complete.
func (s *Subject) isFilledInLater(at place, err *field.Error) bool {
	if at.rest != "namespace" || err.Type != field.ErrorTypeRequired || !s.isInKustomize() {
		return false
	}
	kind, name := schema.GroupKind{Kind: "Service"}, yamlnode.TextAt(at.node, "name")
	if strings.HasPrefix(err.Field, "subjects[") {
		kind.Kind = "ServiceAccount"
	}
	// The reference still has the name from before kustomize's renames.
	hadName := func(id host.ID) bool { return id.Name == name }
	return slices.ContainsFunc(s.Cluster.Search(kind, kind.Kind), func(target *index.Entry) bool {
		return !target.IsExisting() && (target.Name == name || slices.ContainsFunc(host.PreviousIDs(target.Object().Node), hadName))
	})
}
