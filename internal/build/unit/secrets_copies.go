package unit

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
)

// ObjectState is one state of an object that is to be shown.
type ObjectState struct {
	Unit   *Unit
	Object *manifest.Object
	// Root is the object's node, or a changed copy of it.
	Root *yaml.Node
}

// HiderOf returns a Hider for everything in an object that must not be shown.
// A plan has two states of an object, and each hides the other's secrets too.
func (s *Secrets) HiderOf(states ...ObjectState) *secret.Hider {
	var masker secret.Masker
	var trees []secret.Tree
	for _, state := range states {
		masker = append(masker, s.HiddenIn(state.Unit)...)
		masker = append(masker, s.ProvidedBy(ObjectName{state.Object.Kind, state.Object.Name()}))
		trees = append(trees, secret.Tree{Root: state.Root, Document: state.Object.Tree})
	}
	return secret.NewHider(masker, trees...)
}

// HiddenIn returns the values that are hidden in all of a unit's objects.
func (s *Secrets) HiddenIn(u *Unit) secret.Masker { return append(s.CopiesIn(u), s.PasswordsOf(u)) }

// CopiesIn returns the values that builds may have copied from Secrets into a unit's objects, even into their names.
func (s *Secrets) CopiesIn(u *Unit) secret.Masker {
	return slices.Concat(s.copiedBy(u), secret.Masker{s.InheritedBy(u)})
}

func (s *Secrets) copiedBy(u *Unit) secret.Masker {
	return s.copies.Get(u, func(u *Unit) (sets secret.Masker) {
		for _, search := range u.Secret.CopySearches {
			sets = append(sets, search())
		}
		return sets
	})
}

// InheritedBy returns the secret values that reach a unit from other units. For example, a value that is hidden in a
// HelmRelease, or in a ConfigMap with its values, is hidden in the release's objects too.
func (s *Secrets) InheritedBy(u *Unit) *secret.Set {
	return s.inherited.Get(u, func(u *Unit) *secret.Set {
		inherited := &secret.Set{}
		// Each unit that provides values is visited once, and its own providers are followed in turn.
		units := []*Unit{u}
		for i := 0; i < len(units); i++ {
			for _, provider := range units[i].providers() {
				owner := cmp.Or(s.owners()[provider.Tree.Document.Source], units[i].Parent)
				if owner == nil {
					continue
				}
				for _, value := range s.secretsWithin(owner, provider) {
					inherited.Add(secret.CaseVariants(value)...)
				}
				if !slices.Contains(units, owner) {
					units = append(units, owner)
				}
			}
		}
		return inherited
	})
}

// secretsWithin lists the secret values that appear in provider, which is an object of owner.
func (s *Secrets) secretsWithin(owner *Unit, provider *manifest.Object) (values []string) {
	if secret.Is(provider.Node) { // the build that reads it records what it takes
		return nil
	}
	copies := s.copiedBy(owner)
	passwords := s.PasswordsOf(owner)
	secret.EachField(provider.Node, func(_ *yaml.Node, field secret.Field) {
		for _, set := range copies {
			for _, match := range set.FindIn(field) {
				values = append(values, match.Value)
			}
		}
		for _, match := range passwords.Find(field.Text) {
			if !secret.MayBeCoincidence(match.Value) { // the next build knows better where an ordinary word goes
				values = append(values, match.Value)
			}
		}
	})
	return values
}
