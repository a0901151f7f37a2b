package argocd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// checkEdits reports the options that Argo CD fails to write into own, which is the folder's kustomization.
// The build goes on as if it had succeeded, so that other mistakes are reported too.
func (s *source) checkEdits(own *yaml.Node) []finding.Finding {
	ownAnnotations := yamlnode.Get(own, "commonAnnotations")
	return slices.Concat(
		s.checkLabelEdits(own),
		s.conflicts("annotation", s.option("commonAnnotations"), ownAnnotations, "forceCommonAnnotations"),
		s.checkPatchEdits(own),
	)
}

func (s *source) checkLabelEdits(own *yaml.Node) (refusals []finding.Finding) {
	labels := yamlnode.Get(own, "commonLabels")
	includesTemplates := s.option("labelIncludeTemplates")
	if yamlnode.IsTrue(s.option("labelWithoutSelector")) {
		labels = pairsWithoutSelector(own, yamlnode.IsTrue(includesTemplates))
	} else if yamlnode.IsTrue(includesTemplates) && !yamlnode.IsEmpty(s.option("commonLabels")) {
		f := s.Invalid(includesTemplates, "kustomize refuses labelIncludeTemplates without labelWithoutSelector")
		const help = "set both, or neither for labels that also go into templates and selectors"
		refusals = append(refusals, f.WithHelp(help))
	}
	return append(refusals, s.conflicts("label", s.option("commonLabels"), labels, "forceCommonLabels")...)
}

// earlierEdits are the options that Argo CD applies before patches. Each rewrites the file, and drops any empty key.
var earlierEdits = []string{
	"namePrefix", "nameSuffix", "images", "replicas", "commonLabels", "commonAnnotations", "namespace",
}

func (s *source) checkPatchEdits(own *yaml.Node) []finding.Finding {
	patches := yamlnode.Get(own, "patches")
	hasEmptyKey := patches != nil && yamlnode.IsNull(patches)
	isRewritten := slices.ContainsFunc(earlierEdits, func(name string) bool { return isSet(s.option(name)) })
	if !hasEmptyKey || isRewritten || !isSet(s.option("patches")) {
		return nil
	}
	const message = "Argo CD cannot add patches, since the kustomization has that key without a list"
	f := s.Invalid(s.option("patches"), message)
	return []finding.Finding{f.WithHelp("remove the key at " + s.LocationOf(patches).String())}
}

// pairsWithoutSelector returns the pairs that `kustomize edit` would add to, or nil. They are those of the first entry
// of labels that has no includeSelectors and the same includeTemplates.
func pairsWithoutSelector(own *yaml.Node, includesTemplates bool) *yaml.Node {
	for _, entry := range yamlnode.Items(yamlnode.Get(own, "labels")) {
		includes := func(key string) bool { return yamlnode.IsTrue(yamlnode.Get(entry, key)) }
		if !includes("includeSelectors") && includes("includeTemplates") == includesTemplates {
			return yamlnode.Get(entry, "pairs")
		}
	}
	return nil
}

// conflicts reports each added key that the kustomization has too, even with the same value, unless force is set.
func (s *source) conflicts(what string, added, own *yaml.Node, force string) (refusals []finding.Finding) {
	if yamlnode.IsTrue(s.option(force)) {
		return nil
	}
	for key, value := range yamlnode.Entries(added) {
		if first := yamlnode.Get(own, key); first != nil {
			f := s.Invalid(value, "the kustomization has the %s %q already, so Argo CD cannot add it", what, key)
			help := "set " + force + ": true, or remove the one at " + s.LocationOf(first).String()
			refusals = append(refusals, f.WithHelp(help))
		}
	}
	return refusals
}
