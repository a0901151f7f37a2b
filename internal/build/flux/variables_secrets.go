package flux

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Reports mask a Secret's value by searching for its text. So a variable from a Secret is substituted
// only where that search is sure to find the value, and stays a placeholder elsewhere.

var (
	// plainText matches a value that has no YAML syntax, and so reaches the object unchanged.
	plainText = lazy.Regexp(`^[\w-][^"'\\,:#\[\]{}]*[^\s"'\\,:#\[\]{}]$`)
	// alteredUse finds forms such as ${NAME:0:4} and ${NAME^^}, which write something other than the value.
	alteredUse = lazy.Regexp(`\$\{(\w+)(?:[#%/^,]|:[^-=+?])`)
	// namingKeys are the fields by which reports name objects and images. Their values are never masked.
	namingKeys = []string{"apiVersion", "kind", "name", "generateName", "namespace", "image"}
)

func isMaskable(text string) bool {
	return len(text) >= secret.MinMaskedLength && plainText().MatchString(text)
}

// exposedVariables returns the variables that an object uses where their values could not be masked.
func exposedVariables(o gitops.Object) map[string]bool {
	exposed := map[string]bool{}
	// A value in an object of Flux or Argo CD flows into other units, and into the names of what is pulled.
	isOfController := strings.HasSuffix(o.Group, ".fluxcd.io") ||
		o.Group == deployer.FluxOperator ||
		o.Group == deployer.Application.Group
	yamlnode.Walk(o.Node, func(key string, n *yaml.Node) bool {
		if isOfController || slices.Contains(namingKeys, key) {
			for _, name := range variablesIn(n.Value) {
				exposed[name] = true
			}
		}
		return true
	})
	for _, use := range alteredUse().FindAllSubmatch(o.Tree.Document.Body(), -1) {
		exposed[string(use[1])] = true
	}
	return exposed
}

// blank replaces the values of Secrets in the blanked documents. No field has this text by chance.
const blank = "_blank_"

// noteUses records the variables whose values an object alters, and those that it puts into a Secret.
func (s *substitution) noteUses(o gitops.Object) {
	body := o.Tree.Document.Body()
	for _, at := range alteredUse().FindAllSubmatchIndex(body, -1) {
		name := string(body[at[2]:at[3]])
		s.altered[name] = append(s.altered[name], useAtStart(body[at[0]:]))
	}
	if !secret.Is(o.Node) {
		return
	}
	for _, text := range secret.Data(o.Node) {
		for _, name := range variablesIn(text) {
			s.inSecrets[name] = true
		}
	}
}

// recordSecrets adds to the build which values went into the Secrets of the substituted sources,
// and which objects those values may be written in.
func (s *substitution) recordSecrets(filled []*yamltext.Source) {
	// Any other object may use the same variables, so passwords are hidden in all.
	var values, passwords []string
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		text := s.values[name].text
		isNamed := secret.IsPasswordName(name) && secret.MayBePassword(text)
		if isNamed || s.inSecrets[name] {
			values = append(values, text)
		}
		if isNamed || s.inSecrets[name] && secret.LooksLikePassword(text) {
			passwords = append(passwords, name)
		}
	}
	documents := func() []*yamltext.Document { return manifest.NewBatch(filled...).Documents }
	s.added.Secret.CopySearches = []unit.CopySearch{
		func() *secret.Set { return s.passwordsOf(passwords, documents()) },
		func() *secret.Set { return s.copiesIn(documents()) },
	}
	s.added.Secret.InputSearches = []unit.InputSearch{func() []string { return values }}
	s.added.Secret.ValueObjects = s.holders
}

// passwordsOf returns the values of the named variables, and what forms such as ${NAME^^} have made of them.
func (s *substitution) passwordsOf(names []string, filled []*yamltext.Document) *secret.Set {
	passwords := &secret.Set{}
	isCommon := secret.CommonWords(filled)
	valueOf := func(name string) (string, bool) { return s.values[name].asVariable(), true }
	for _, name := range names {
		if isCommon(s.values[name].text) {
			continue
		}
		passwords.Add(s.values[name].text)
		for _, use := range s.altered[name] {
			altered, _ := envsubst.Eval(use, valueOf) // a use that does not parse was not filled in
			passwords.Add(altered)
		}
	}
	return passwords
}

// copiesIn returns the values that were substituted from Secrets.
// The set leaves a field unmasked if it has such a value by chance, and so has it in the blanked document too.
func (s *substitution) copiesIn(filled []*yamltext.Document) *secret.Set {
	copies := &secret.Set{}
	for name := range s.copied {
		copies.Add(s.values[name].asVariable())
	}
	copies.Exempt(func() secret.Fields {
		blanked := yamltext.NewText("", bytes.Join(s.blanked, []byte("\n---\n")))
		return copies.Untouched(blanked.Documents(), filled)
	})
	return copies
}
