package unit

import (
	"sync"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// SecretValues records the secret values that a build has handled outside of Secret objects.
type SecretValues struct {
	// CopySearches find the values that may have been copied from Secrets into other objects, where they stay secret.
	CopySearches []CopySearch
	// InputSearches find the values that the build was given and puts into Secrets.
	InputSearches []InputSearch
	// ValueObjects are the objects besides the deployer that the given values are written in, such as ConfigMaps.
	ValueObjects []*manifest.Object
}

func (v *SecretValues) add(more SecretValues) {
	v.CopySearches = append(v.CopySearches, more.CopySearches...)
	v.InputSearches = append(v.InputSearches, more.InputSearches...)
	v.ValueObjects = append(v.ValueObjects, more.ValueObjects...)
}

// The searches take time, so they run only once there is something to show.
type (
	// CopySearch returns a set of values. The set may exempt fields of the build that match only by chance.
	CopySearch func() *secret.Set
	// InputSearch returns plain values.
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
	if u.Missing == TheBuild || u.IsPostponed() { // without the objects, only the keys' names show what is secret
		values = append(values, secret.NamedPasswords(u.Deployer.Get("spec"))...)
	}
	// A postponed build lists all that may be secret, and only the finished one knows what is.
	if len(values) > 0 && u.FinishedIfPossible() != u {
		return u.FinishedIfPossible().secretInputs()
	}
	for _, value := range values { // a variable of a parent unit may have supplied only the password within a value
		values = append(values, secret.PasswordsWithin(value)...)
	}
	return values
}

// ObjectName identifies an object. It has no namespace, since a build may change the one that was written.
type ObjectName struct{ Kind, Name string }

// Secrets knows which secret values may appear in which objects of a run.
// It computes each set on first use, and is safe for concurrent use.
type Secrets struct {
	// receivers maps an object to the units that it provides values to, directly or through other units.
	receivers func() map[ObjectName][]*Unit
	all       func() *secret.Set
	owners    func() map[*yamltext.Source]*Unit

	passwords  lazy.Map[*Unit, *secret.Set]
	inherited  lazy.Map[*Unit, *secret.Set]
	copies     lazy.Map[*Unit, secret.Masker]
	providedTo lazy.Map[*Unit, *secret.Set]
	providedBy lazy.Map[ObjectName, *secret.Set]
}

// NewSecrets returns the Secrets of a run's units. It does no work until a set is asked for.
func NewSecrets(units []*Unit) *Secrets {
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
			for _, provider := range above.providers() {
				name := ObjectName{provider.Kind, provider.Name()}
				receivers[name] = append(receivers[name], u)
			}
		}
	}
	return receivers
}

// providers lists the objects that a unit's own build takes its settings and values from.
func (u *Unit) providers() []*manifest.Object {
	if u.Deployer == nil {
		return nil
	}
	return append([]*manifest.Object{u.Deployer}, u.Secret.ValueObjects...)
}

// Providers returns the objects that any of the units takes its settings or values from.
func Providers(units []*Unit) map[ObjectName]bool {
	providers := map[ObjectName]bool{}
	for provider := range receiversAmong(units) {
		providers[provider] = true
	}
	return providers
}

// PasswordsOf returns the values of a unit's Secrets that are hidden in all its objects, however they got there.
func (s *Secrets) PasswordsOf(u *Unit) *secret.Set {
	return s.passwords.Get(u, func(u *Unit) *secret.Set { return secret.Passwords(u.Documents().Documents) })
}

// ProvidedTo returns the values that a unit is given and puts into Secrets.
func (s *Secrets) ProvidedTo(u *Unit) *secret.Set {
	return s.providedTo.Get(u, func(u *Unit) *secret.Set { return secret.NewSet(u.secretInputs()) })
}

// ProvidedBy returns the values that an object, such as a HelmRelease, provides to units that put them into Secrets.
func (s *Secrets) ProvidedBy(provider ObjectName) *secret.Set {
	receivers := s.receivers()[provider]
	if receivers == nil {
		return &secret.Set{}
	}
	return s.providedBy.Get(provider, func(ObjectName) *secret.Set {
		var values []string
		for _, u := range receivers {
			values = append(values, u.secretInputs()...)
		}
		return secret.NewSet(values)
	})
}

// All returns the secret values of all units. It serves to mask a whole file, which may belong to any unit.
func (s *Secrets) All() *secret.Set { return s.all() }

func allSecretsOf(units []*Unit) *secret.Set {
	all := secret.Passwords(NewCluster(units...).Documents.Documents)
	for _, u := range units {
		all.Add(u.secretInputs()...)
	}
	return all
}
