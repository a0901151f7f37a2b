package helm

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/build/helm/samples"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// maskedValues returns a variant's settings as a tree, masking secrets taken from the chart's or the user's files.
func (r *rendering) maskedValues(settings []explore.Setting) *yaml.Node {
	tree := &valuesTree{root: nodeWithNulls(explore.Variant{Settings: settings}.Values()), explored: settings}
	passwords := secret.NamedPasswords(tree.root)
	secrets := r.secretEverywhere()
	inFiles := r.settingsInFiles()
	for _, s := range tree.settings() {
		text := yamlnode.Text(s.node())
		if s.node().Kind != yaml.ScalarNode || !secret.MayBePassword(text) || text == samples.StubPassword {
			continue
		}
		isInFile := slices.ContainsFunc(inFiles, s.isCopyOf)
		if !isInFile && s.explored().Kind == explore.MadeUp {
			continue
		}
		isKnown := slices.Contains(passwords, text) || slices.ContainsFunc(secrets, s.isCopyOf)
		if isKnown || (isInFile || secret.LooksLikePassword(text)) && r.mayGoIntoSecret(s) {
			yamlnode.SetText(s.node(), secret.Masked)
		} else if masked := (secret.Masker{secret.NewSet(secret.PasswordsWithin(text))}).Mask(text); masked != text {
			yamlnode.SetText(s.node(), masked)
		}
	}
	return tree.root
}

// settingsInFiles lists the settings of the user, of the charts' defaults and of ci/.
func (r *rendering) settingsInFiles() []*setting {
	isExplored := func(s *setting) bool { return s.tree.explored != nil }
	found := slices.DeleteFunc(slices.Clone(r.settings()), isExplored)
	if chart := Load(r.input, r.Chart); chart != nil {
		for _, file := range r.testValues(chart) {
			for _, tree := range treesOf(file) {
				found = append(found, tree.settings()...)
			}
		}
	}
	return found
}

// isCopyOf compares two settings' texts. A short text also needs the same key, since many values happen to be 1.
func (s *setting) isCopyOf(other *setting) bool {
	text := s.node().Value
	return other.node().Value == text && (len(text) >= secret.MinMaskedLength || other.key() == s.key())
}

// mayGoIntoSecret also uses the templates' text, since a variant may disable a Secret or fail before it is printed.
// It ignores numbers, which in a Secret's configuration are mostly ports and counts.
func (r *rendering) mayGoIntoSecret(s *setting) bool {
	text := s.node().Value
	if s.node().Tag != yamlnode.StringTag || len(text) < secret.MinMaskedLength || !r.mayBeSecret(s) {
		return false
	}
	isGivenByUser := slices.ContainsFunc(r.settings(), func(other *setting) bool {
		return other.isGiven() && other.tree.explored == nil && s.isCopyOf(other)
	})
	isNamed := s.isNamedIn(r.secretNames())
	return r.printed == nil || isGivenByUser || isNamed || r.isSecret(s) || secret.LooksLikePassword(text)
}
