package check

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func (s *Subject) isEncrypted() bool { return s.Get("sops", "mac") != nil }

// Content is the object as it reaches the server, which is without SOPS's own record.
func (s *Subject) Content() *yaml.Node {
	if !s.isEncrypted() {
		return s.Node
	}
	content := *s.Node
	content.Content = slices.Clone(content.Content)
	yamlnode.Delete(&content, "sops")
	return &content
}

// hasPlaceholders reports whether a ${VAR} in the object is filled in later. clusterctl does that in the files that it names so.
func (s *Subject) hasPlaceholders() bool {
	return s.Scope.Placeholders || s.Unit.Placeholders && !s.isSparedByFlux() ||
		strings.HasPrefix(filepath.Base(s.Tree.Document.Source.Name), "cluster-template")
}

// isSparedByFlux reports whether the object opts out of its Kustomization's variables, so that its text is final.
func (s *Subject) isSparedByFlux() bool {
	owner := s.Unit.Deployer
	if owner == nil || owner.GroupKind() != deployer.FluxKustomization || !deployer.DisablesSubstitution(s.Get("metadata")) {
		return false
	}
	// commonMetadata comes too late to opt out, and the Kustomization's own settings may bring variables that are still open.
	isOpen := func(text string) bool { return placeholder.In(text, placeholder.Variable) }
	return !deployer.DisablesSubstitution(owner.Get("spec", "commonMetadata")) &&
		!slices.ContainsFunc(yamlnode.Texts(owner.Get("spec")), isOpen)
}

// IsOpaque reports whether text stands for a value that is filled in or decrypted later.
func (s *Subject) IsOpaque(text string) bool {
	return placeholder.In(text, placeholder.Any) && placeholder.In(text, s.opaqueForms())
}

// opaqueForms are the forms of placeholder that something may still replace in this object.
func (s *Subject) opaqueForms() (forms placeholder.Form) {
	if s.Unfinished() || s.hasPlaceholders() {
		forms |= placeholder.Variable
	}
	if s.Unfinished() || s.isInKustomize() {
		forms |= placeholder.Reference
	}
	if s.isEncrypted() {
		forms |= placeholder.Encrypted
	}
	return forms
}

// CountOpaque counts the opaque values at and below n.
func (s *Subject) CountOpaque(n *yaml.Node) (count int) {
	if forms := s.opaqueForms(); forms != 0 {
		yamlnode.Walk(n, func(key string, n *yaml.Node) bool {
			if placeholder.In(n.Value, forms) {
				count++
			}
			return key != "sops"
		})
	}
	return count
}
