// Package secretkeys works out which keys a controller writes into the Secret that it creates,
// and which keys an ExternalSecret's templates read.
package secretkeys

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// Set is a set of keys, in which * is a wildcard for unknown text. No real key has that character.
type Set []string

// unknown is the wildcard. On its own it matches every key.
const unknown = "*"

func setOf(keys ...string) Set {
	set := make(Set, len(keys))
	for i, key := range keys {
		set[i] = key
		if placeholder.In(key, placeholder.Any) {
			set[i] = unknown
		}
	}
	return set
}

// IsOpen reports whether the set may have any key at all.
func (s Set) IsOpen() bool { return slices.Contains(s, unknown) }

// MayHave reports whether a key can be among the set's.
func (s Set) MayHave(key string) bool {
	return s.IsOpen() || slices.Contains(s, key) || placeholder.In(key, placeholder.Any) ||
		slices.ContainsFunc(s, func(own string) bool { return IsPattern(own) && wildcard.Stars(own)(key) })
}

// IsPattern reports whether only a part of a key is known.
func IsPattern(key string) bool { return strings.Contains(key, unknown) }
