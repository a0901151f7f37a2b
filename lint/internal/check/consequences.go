package check

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/apiserver"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// podEntryUse matches the path of a field by which a container refers to one of its pod's volumes or resource claims.
var podEntryUse = lazy.Regexp(`^(.*)\.\w*[cC]ontainers\[\d+\]\.(volumeMounts|volumeDevices|resources\.claims)\[`)

// isConsequence reports whether an error is only the consequence of a malformed or opaque value.
func (s *Subject) isConsequence(at fieldRef, err *field.Error) bool {
	if err.Type == field.ErrorTypeTooLong && err.Field == "" {
		return false // The size of the whole object does not depend on one value.
	}
	if value, ok := err.BadValue.(string); ok && s.IsOpaque(value) {
		return true
	}
	if strings.HasPrefix(err.Field, "data[") && deployer.GetsDataLater(s.Node) {
		return true
	}
	missing := at.absent != "" && err.Type == field.ErrorTypeRequired
	if !missing && s.isAboutOpaque(at.node, err) {
		return true
	}
	if s.malformed == nil {
		return false
	}
	if s.misspelt[fieldRef{at.node, firstKey(at.absent)}] || s.hasMalformedChild[at.node] && !missing {
		return true
	}
	isMalformed := func(step yamlnode.Step) bool { return s.malformed[step.Node()] }
	return s.malformed[s.Node] || slices.ContainsFunc(s.Steps(at.node), isMalformed)
}

// isAboutOpaque reports whether an error on n judges an opaque value, or a mapping or list that contains one.
func (s *Subject) isAboutOpaque(n *yaml.Node, err *field.Error) bool {
	if s.IsOpaque(n.Value) {
		return true
	}
	return !isScalar(err.BadValue) && s.CountOpaque(n) > 0 && err.Type != field.ErrorTypeForbidden
}

// isCausedElsewhere reports whether an error is only the consequence of a fault in another part of the object.
func (s *Subject) isCausedElsewhere(at fieldRef, err *field.Error) bool {
	if apiserver.SelectorMismatch.Matches(err) {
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
	// Upstream's validation treats an entry that has any error as absent.
	entries := yamlnode.Get(pod, list)
	if s.misspelt[fieldRef{pod, list}] || s.malformed[entries] {
		return true
	}
	return slices.ContainsFunc(yamlnode.Items(entries), func(entry *yaml.Node) bool {
		isNamed := at.node.Value != "" && yamlnode.TextAt(entry, "name") == at.node.Value
		return isNamed || s.malformed[entry] || s.hasMalformed(entry, "name")
	})
}

// hasMalformed reports whether a mapping's field is misspelt, or holds something that could not be decoded.
func (s *Subject) hasMalformed(mapping *yaml.Node, key string) bool {
	return s.misspelt[fieldRef{mapping, key}] || s.holdsMalformed(yamlnode.Get(mapping, key))
}

func (s *Subject) holdsMalformed(n *yaml.Node) bool {
	return n != nil && (s.malformed[n] || slices.ContainsFunc(n.Content, s.holdsMalformed))
}

// isInKustomize reports whether kustomize handed the object to Slipway as a plugin.
// Kustomize fills in its vars, and the namespaces of references, only after all plugins have run.
func (s *Subject) isInKustomize() bool { return host.IsInKustomize(s.Node) }

// isCompletedByKustomize reports whether an error is about a reference's absent namespace, which kustomize will add.
func (s *Subject) isCompletedByKustomize(at fieldRef, err *field.Error) bool {
	if at.absent != "namespace" || err.Type != field.ErrorTypeRequired || !s.isInKustomize() {
		return false
	}
	kind := schema.GroupKind{Kind: "Service"}
	if strings.HasPrefix(err.Field, "subjects[") {
		kind.Kind = "ServiceAccount"
	}
	// The reference still has the name from before kustomize's renames.
	name := yamlnode.TextAt(at.node, "name")
	hadName := func(id host.ID) bool { return id.Name == name }
	return slices.ContainsFunc(s.Cluster.Search(kind, kind.Kind), func(target *index.Entry) bool {
		if target.IsExisting() {
			return false
		}
		return target.Name == name || slices.ContainsFunc(host.PreviousIDs(target.Object().Node), hadName)
	})
}

// withoutWiderEnums drops a list of supported values if another error on the same field allows only some of them.
// For example, a Job's restartPolicy is validated first as that of any pod, and then against the Job's shorter list.
func (s *Subject) withoutWiderEnums(errs field.ErrorList) field.ErrorList {
	lists := map[fieldRef][][]string{}
	for _, err := range errs {
		if values := apiserver.SupportedValues(err); values != nil {
			at := s.locate(err)
			lists[at] = append(lists[at], values)
		}
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		values := apiserver.SupportedValues(err)
		isNew := func(value string) bool { return !slices.Contains(values, value) }
		return values != nil && slices.ContainsFunc(lists[s.locate(err)], func(other []string) bool {
			return len(other) < len(values) && !slices.ContainsFunc(other, isNew)
		})
	})
}
