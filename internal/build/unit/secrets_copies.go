package unit

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
)

// State is one state of an object that is to be shown.
type State struct {
	Unit   *Unit
	Object *manifest.Object
	// Root is the object's node, or a changed copy of that.
	Root *yaml.Node
}

// HiderOf hides all that must not be shown of an object.
// A plan has two states of it, and each hides the other's secrets too.
func (s *Secrets) HiderOf(states ...State) *secret.Hider {
	var masker secret.Masker
	var trees []secret.Tree
	for _, state := range states {
		masker = append(masker, s.In(state.Unit)...)
		masker = append(masker, s.GivenBy(ObjectName{state.Object.Kind, state.Object.Name()}))
		trees = append(trees, secret.Tree{Root: state.Root, Document: state.Object.Tree})
	}
	return secret.NewHider(masker, trees...)
}

// In has the values that are hidden in all of a unit's objects.
func (s *Secrets) In(u *Unit) secret.Masker { return append(s.CopiesIn(u), s.PasswordsOf(u)) }

// CopiesIn has the values that builds may have copied from Secrets into any part of a unit's objects, even their names.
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

// InheritedBy has the secret values that reach a unit from others. What is hidden in a HelmRelease,
// or in a ConfigMap with its values, goes on into the release's objects.
func (s *Secrets) InheritedBy(u *Unit) *secret.Set {
	return s.inherited.Get(u, func(u *Unit) *secret.Set {
		inherited := &secret.Set{}
		// Each unit that gives values is added once, and asked for its own givers in turn.
		units := []*Unit{u}
		for i := 0; i < len(units); i++ {
			for _, giver := range units[i].givers() {
				owner := cmp.Or(s.owners()[giver.Tree.Document.Source], units[i].Parent)
				if owner == nil {
					continue
				}
				for _, value := range s.handedOn(owner, giver) {
					inherited.Add(secret.Cases(value)...)
				}
				if !slices.Contains(units, owner) {
					units = append(units, owner)
				}
			}
		}
		return inherited
	})
}

// handedOn lists the secret values that one of a unit's objects has.
func (s *Secrets) handedOn(owner *Unit, giver *manifest.Object) (values []string) {
	if secret.Is(giver.Node) { // the build that reads it records what it takes
		return nil
	}
	copies, passwords := s.copiedBy(owner), s.PasswordsOf(owner)
	secret.EachField(giver.Node, func(_ *yaml.Node, field secret.Field) {
		for _, set := range copies {
			for _, match := range set.FindIn(field) {
				values = append(values, match.Value)
			}
		}
		for _, match := range passwords.Find(field.Text) {
			if !secret.MayBeChance(match.Value) { // the next build knows better where an ordinary word goes
				values = append(values, match.Value)
			}
		}
	})
	return values
}
