package unit

import (
	"sync"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// SecretValues are those that a build has handled outside Secrets.
type SecretValues struct {
	// CopySearches give the values that may have been copied from Secrets into other objects, where they stay secret.
	CopySearches []CopySearch
	// InputSearches give those that the build was given and puts into Secrets.
	InputSearches []InputSearch
	// Holders are the objects besides the deployer that the given values were written in, such as ConfigMaps.
	Holders []*manifest.Object
}

func (v *SecretValues) add(more SecretValues) {
	v.CopySearches = append(v.CopySearches, more.CopySearches...)
	v.InputSearches = append(v.InputSearches, more.InputSearches...)
	v.Holders = append(v.Holders, more.Holders...)
}

// The searches take time, so they run only once there is something to show.
type (
	// CopySearch gives a set that may spare some of the build's fields.
	CopySearch func() *secret.Set
	// InputSearch gives plain values.
	InputSearch func() []string
)

// secretInputs lists the values that the unit's deployer gave it, and that may end up in Secrets.
func (u *Unit) secretInputs() []string {
	if u.Deployer == nil {
		return nil
	}
	var values []string
	for _, search := range u.Secret.InputSearches {
		values = append(values, search()...)
	}
	if u.Missing == TheBuild || u.IsPostponed() { // only their names can tell
		values = append(values, secret.NamedPasswords(u.Deployer.Get("spec"))...)
	}
	// A postponed build lists all that may be secret, and only the finished one knows what is.
	if len(values) > 0 && u.FinishedIfPossible() != u {
		return u.FinishedIfPossible().secretInputs()
	}
	for _, value := range values { // a variable from further up may have been only this part
		values = append(values, secret.PasswordsWithin(value)...)
	}
	return values
}

// ObjectName has no namespace, since a build may give an object another than the one that was typed.
type ObjectName struct{ Kind, Name string }

// Secrets knows which secret values may stand in which objects of a run.
// It works each set out on first use, and is safe for concurrent use.
type Secrets struct {
	// receivers has the units that each object gives values to, directly or through other units.
	receivers func() map[ObjectName][]*Unit
	all       func() *secret.Set
	owners    func() map[*yamltext.Source]*Unit

	passwords, inherited, givenTo lazy.Map[*Unit, *secret.Set]
	copies                        lazy.Map[*Unit, secret.Masker]
	givenBy                       lazy.Map[ObjectName, *secret.Set]
}

// SecretsOf does no work yet.
func SecretsOf(units []*Unit) *Secrets {
	return &Secrets{
		receivers: sync.OnceValue(func() map[ObjectName][]*Unit { return receiversAmong(units) }),
		all:       sync.OnceValue(func() *secret.Set { return allSecretsOf(units) }),
		owners:    sync.OnceValue(func() map[*yamltext.Source]*Unit { return Owners(units) }),
	}
}

func receiversAmong(units []*Unit) map[ObjectName][]*Unit {
	receivers := map[ObjectName][]*Unit{}
	for _, u := range units {
		for above := u; above != nil && above.Deployer != nil; above = above.Parent {
			for _, giver := range above.givers() {
				name := ObjectName{giver.Kind, giver.Name()}
				receivers[name] = append(receivers[name], u)
			}
		}
	}
	return receivers
}

// givers are the objects that a unit's own build takes its settings and values from.
func (u *Unit) givers() []*manifest.Object {
	if u.Deployer == nil {
		return nil
	}
	return append([]*manifest.Object{u.Deployer}, u.Secret.Holders...)
}

// Givers has the objects that some units take their settings or values from.
func Givers(units []*Unit) map[ObjectName]bool {
	givers := map[ObjectName]bool{}
	for giver := range receiversAmong(units) {
		givers[giver] = true
	}
	return givers
}

// PasswordsOf has the values of a unit's Secrets that are hidden in all its objects, however they got there.
func (s *Secrets) PasswordsOf(u *Unit) *secret.Set {
	return s.passwords.Get(u, func(u *Unit) *secret.Set { return secret.Passwords(u.Documents().Documents) })
}

// GivenTo has the values that a unit is given and puts into Secrets.
func (s *Secrets) GivenTo(u *Unit) *secret.Set {
	return s.givenTo.Get(u, func(u *Unit) *secret.Set { return secret.NewSet(u.secretInputs()) })
}

// GivenBy has the values that an object, such as a HelmRelease, gives to units that put them into Secrets.
func (s *Secrets) GivenBy(giver ObjectName) *secret.Set {
	receivers := s.receivers()[giver]
	if receivers == nil {
		return &secret.Set{}
	}
	return s.givenBy.Get(giver, func(ObjectName) *secret.Set {
		var values []string
		for _, u := range receivers {
			values = append(values, u.secretInputs()...)
		}
		return secret.NewSet(values)
	})
}

// All is for the text of a whole file, which may belong to any unit.
func (s *Secrets) All() *secret.Set { return s.all() }

func allSecretsOf(units []*Unit) *secret.Set {
	all := secret.Passwords(Together(units...).Documents.Documents)
	for _, u := range units {
		all.Add(u.secretInputs()...)
	}
	return all
}
