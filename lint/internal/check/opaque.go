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

// Content returns an object as it reaches the server, which is without the metadata that SOPS adds.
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
	return s.fileHasVariables || s.unitHasVariables && !s.optsOutOfSubstitution()
}

// optsOutOfSubstitution reports whether the object disables its Kustomization's variables, so that its text is final.
func (s *Subject) optsOutOfSubstitution() bool {
	return s.canOptOut && deployer.DisablesSubstitution(s.Get("metadata"))
}

// letsObjectsOptOut reports whether a unit's objects can opt out of Flux's variable substitution by an annotation.
func letsObjectsOptOut(u *unit.Unit) bool {
	owner := u.Deployer
	if owner.GroupKind() != deployer.FluxKustomization {
		return false
	}
	// commonMetadata is applied too late to opt out. And the Kustomization's own settings may bring in variables
	// that have not been substituted yet.
	hasVariable := func(text string) bool { return placeholder.In(text, placeholder.Variable) }
	return !deployer.DisablesSubstitution(owner.Get("spec", "commonMetadata")) &&
		!slices.ContainsFunc(yamlnode.Texts(owner.Get("spec")), hasVariable)
}

// IsOpaque reports whether the real value of text is unknown, because it is filled in or decrypted later.
func (s *Subject) IsOpaque(text string) bool {
	return placeholder.In(text, placeholder.Any|placeholder.Masked) && placeholder.In(text, s.opaqueForms())
}

// opaqueForms returns the forms of placeholder that something may still replace in this object.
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
	if s.isShowOutput {
		forms |= placeholder.Masked
	}
	return forms
}

// CountOpaque counts the opaque values at and below n.
func (s *Subject) CountOpaque(n *yaml.Node) int {
	return yamlnode.CountPlaceholders(n, s.opaqueForms())
}
