package argocd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// refusedEdits reports the options that Argo CD fails to write into the folder's kustomization.
// The build goes on as if it had, so that other faults show too.
func (s *source) refusedEdits(own *yaml.Node) (refusals []finding.Finding) {
	option := func(name string) *yaml.Node { return s.get("kustomize", name) }
	labels, includesTemplates := yamlnode.Get(own, "commonLabels"), option("labelIncludeTemplates")
	if yamlnode.IsTrue(option("labelWithoutSelector")) {
		labels = pairsWithoutSelector(own, yamlnode.IsTrue(includesTemplates))
	} else if yamlnode.IsTrue(includesTemplates) && !yamlnode.IsEmpty(option("commonLabels")) {
		f := s.Invalid(includesTemplates, "kustomize refuses labelIncludeTemplates without labelWithoutSelector")
		refusals = append(refusals, f.WithHelp("set both, or neither for labels that also go into templates and selectors"))
	}
	refusals = append(refusals, s.clashes("label", option("commonLabels"), labels, "forceCommonLabels")...)
	annotations := yamlnode.Get(own, "commonAnnotations")
	refusals = append(refusals, s.clashes("annotation", option("commonAnnotations"), annotations, "forceCommonAnnotations")...)

	// Each of these edits writes the file anew, and leaves an empty key out.
	earlier := []string{"namePrefix", "nameSuffix", "images", "replicas", "commonLabels", "commonAnnotations", "namespace"}
	isRewritten := slices.ContainsFunc(earlier, func(name string) bool { return isSet(option(name)) })
	if patches := yamlnode.Get(own, "patches"); patches != nil && yamlnode.IsNull(patches) && isSet(option("patches")) && !isRewritten {
		f := s.Invalid(option("patches"), "Argo CD cannot add patches, since the kustomization has that key without a list")
		refusals = append(refusals, f.WithHelp("remove the key at "+s.LocationOf(patches).String()))
	}
	return refusals
}

// pairsWithoutSelector are those of the kustomization's first entry of labels that is of the sort that is added. They may be nil.
func pairsWithoutSelector(own *yaml.Node, includesTemplates bool) *yaml.Node {
	for _, entry := range yamlnode.Items(yamlnode.Get(own, "labels")) {
		includes := func(key string) bool { return yamlnode.IsTrue(yamlnode.Get(entry, key)) }
		if !includes("includeSelectors") && includes("includeTemplates") == includesTemplates {
			return yamlnode.Get(entry, "pairs")
		}
	}
	return nil
}

// clashes reports each added key that the kustomization has too, even with the same value, unless an option forces it.
func (s *source) clashes(what string, added, own *yaml.Node, force string) (refusals []finding.Finding) {
	if yamlnode.IsTrue(s.get("kustomize", force)) {
		return nil
	}
	for key, value := range yamlnode.Entries(added) {
		if first := yamlnode.Get(own, key); first != nil {
			f := s.Invalid(value, "the kustomization has the %s %q already, so Argo CD cannot add it", what, key)
			refusals = append(refusals, f.WithHelp("set "+force+": true, or remove the one at "+s.LocationOf(first).String()))
		}
	}
	return refusals
}
