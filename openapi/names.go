package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
)

// ErrUnknownKind is wrapped in the error for a name that no kind has.
var ErrUnknownKind = errors.New("unknown kind")

// Resolve returns the kinds that a name means, in any spelling that kubectl
// accepts: Deployment, deployments.apps, deployment.v1.apps, deploy. Only a
// category such as "all" gives several; a name that two groups share is refused.
//
// The embedded projects are searched only if no other kind has the name. If two of them
// share it, the error is also an ErrUnknownKind, since the cluster may have just one.
func (c *Catalog) Resolve(name string) ([]*Kind, error) {
	own := c.Kinds()
	if kinds, err := c.resolveAmong(own, name); kinds != nil || err != nil {
		return kinds, err
	}
	embedded := c.ProjectKinds()
	kinds, err := c.resolveAmong(embedded, name)
	if err != nil {
		return nil, ambiguousProjectError{err}
	}
	if kinds != nil {
		return kinds, nil
	}
	hint := cmp.Or(suggest.Hint(name, spellingsOf(own)), suggest.Hint(name, spellingsOf(embedded)))
	return nil, fmt.Errorf("%w %q%s", ErrUnknownKind, name, hint)
}

// ambiguousProjectError is the error for a name that several of the embedded projects have.
type ambiguousProjectError struct{ error }

func (ambiguousProjectError) Is(target error) bool { return target == ErrUnknownKind }

func spellingsOf(kinds []*Kind) (spellings []string) {
	for _, kind := range kinds {
		spellings = append(spellings, kind.Kind, kind.Plural)
		spellings = append(spellings, kind.ShortNames...)
	}
	return spellings
}

// resolveAmong looks for a name among some kinds. It returns nil and no error if none has the name.
func (c *Catalog) resolveAmong(kinds []*Kind, name string) ([]*Kind, error) {
	word, qualifier, qualified := strings.Cut(strings.ToLower(name), ".")
	var byName, byShortName, byCategory []*Kind
	for _, kind := range kinds {
		if qualified {
			kind = c.qualifiedBy(kind, qualifier)
			if kind == nil {
				continue
			}
		}
		switch {
		case word == "":
		case word == kind.Plural || word == kind.Singular || strings.EqualFold(word, kind.Kind):
			byName = append(byName, kind)
		case slices.Contains(kind.ShortNames, word):
			byShortName = append(byShortName, kind)
		case !qualified && slices.Contains(kind.Categories, word):
			byCategory = append(byCategory, kind)
		}
	}
	if byName == nil {
		byName = byShortName
	}
	// Prefer the kind whose group was given in full, and then the core group, which users cannot name.
	if i := slices.IndexFunc(byName, func(k *Kind) bool { return k.Group == qualifier }); i >= 0 {
		return byName[i : i+1], nil
	}
	switch {
	case len(byName) == 1:
		return byName, nil
	case len(byName) > 1:
		var candidates []string
		for _, kind := range byName {
			candidates = append(candidates, kind.Singular+"."+kind.Group)
		}
		return nil, fmt.Errorf("%q is ambiguous: it could be %s", name, strings.Join(candidates, " or "))
	}
	return byCategory, nil
}

// qualifiedBy returns the version of kind that "GROUP" or "VERSION.GROUP" names, or nil.
func (c *Catalog) qualifiedBy(kind *Kind, qualifier string) *Kind {
	inGroup := func(group string) bool { return kind.Group == group || strings.HasPrefix(kind.Group, group+".") }
	if inGroup(qualifier) {
		return kind
	}
	version, group, _ := strings.Cut(qualifier, ".")
	for _, served := range slices.Concat(c.versions[kind.GroupKind()], c.ProjectVersions(kind.GroupKind())) {
		if served.Version == version && inGroup(group) {
			return served
		}
	}
	return nil
}
