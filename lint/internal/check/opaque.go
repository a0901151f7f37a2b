package check

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func isEncrypted(o *manifest.Object) bool { return o.Get("sops", "mac") != nil }

// Content is an object as it reaches the server, which is without SOPS's own record.
func Content(o *manifest.Object) *yaml.Node {
	if !isEncrypted(o) {
		return o.Node
	}
	content := *o.Node
	content.Content = slices.Clone(content.Content)
	yamlnode.Delete(&content, "sops")
	return &content
}

// hasPlaceholders reports whether a ${VAR} in the object is filled in later.
func (s *Subject) hasPlaceholders() bool {
	return s.fileHasVariables || s.unitHasVariables && !s.isSparedByFlux()
}

// isSparedByFlux reports whether the object opts out of its Kustomization's variables, so that its text is final.
func (s *Subject) isSparedByFlux() bool {
	return s.canOptOut && deployer.DisablesSubstitution(s.Get("metadata"))
}

func letsObjectsOptOut(u *unit.Unit) bool {
	owner := u.Deployer
	if owner.GroupKind() != deployer.FluxKustomization {
		return false
	}
	// commonMetadata comes too late to opt out, and the Kustomization's own settings may bring variables that are still open.
	isOpen := func(text string) bool { return placeholder.In(text, placeholder.Variable) }
	return !deployer.DisablesSubstitution(owner.Get("spec", "commonMetadata")) &&
		!slices.ContainsFunc(yamlnode.Texts(owner.Get("spec")), isOpen)
}

// IsOpaque reports whether text stands for a value that is filled in or decrypted later.
func (s *Subject) IsOpaque(text string) bool {
	return placeholder.In(text, placeholder.Any|placeholder.Masked) && placeholder.In(text, s.opaqueForms())
}

// opaqueForms are the forms of placeholder that something may still replace in this object.
func (s *Subject) opaqueForms() (forms placeholder.Form) {
	if s.mayBePartial() || s.hasPlaceholders() {
		forms |= placeholder.Variable
	}
	if s.mayBePartial() || s.isInKustomize() {
		forms |= placeholder.Reference
	}
	if isEncrypted(s.Object) {
		forms |= placeholder.Encrypted
	}
	if s.isShown {
		forms |= placeholder.Masked
	}
	return forms
}

// CountOpaque counts the opaque values at and below n.
func (s *Subject) CountOpaque(n *yaml.Node) int {
	return yamlnode.CountPlaceholders(n, s.opaqueForms())
}
