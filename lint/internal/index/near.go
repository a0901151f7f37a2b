package index

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// FewEnough bounds the search for a near name, which would otherwise be quadratic.
const FewEnough = 200

// namesBeside lists the names that a kind has, or will have, in a namespace. It gives none if they are too many.
func (c *Complete) namesBeside(wanted Ref) []string {
	made := c.provided.Find(wanted.Kind, Any, wanted.Namespace)
	if len(c.Find(wanted.Kind, Any, wanted.Namespace))+len(made) > FewEnough {
		return nil
	}
	names := Names(c.matching(wanted, Any, wanted.Namespace))
	for _, p := range made {
		if !p.IsPrefix && !p.IsAlias {
			names = append(names, p.Name)
		}
	}
	return names
}

// plainTypo gives the name that was misspelt, or that differs only in the word for an environment.
func plainTypo(name string, names []string) string {
	if near := suggest.Typo(name, names); near != "" || len(names) == 0 {
		return near
	}
	bare := withoutEnvironment(name)
	i := slices.IndexFunc(names, func(other string) bool { return withoutEnvironment(other) == bare })
	if i >= 0 && bare != "" {
		return names[i]
	}
	return ""
}

// oneWordApart gives a name that has a word more or less at one end, as vault-main has than vault.
func oneWordApart(name string, names []string) string {
	extends := func(long, short string) bool {
		_, withoutFirst, hasWords := strings.Cut(long, "-")
		return hasWords && (short == withoutFirst || short == long[:strings.LastIndexByte(long, '-')])
	}
	for _, other := range names {
		if extends(name, other) || extends(other, name) {
			return other
		}
	}
	return ""
}

var environments = []string{
	"dev", "development", "test", "qa", "uat", "stg", "stage", "staging", "prd", "prod", "production",
}

func withoutEnvironment(name string) string {
	isEnvironment := func(word string) bool { return slices.Contains(environments, word) }
	return strings.Join(slices.DeleteFunc(strings.Split(name, "-"), isEnvironment), "-")
}

// mayBeFilledIn reports whether one of some names has variables that may turn it into name.
func mayBeFilledIn(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool {
		start, _, _ := strings.Cut(other, "${")
		end := other[strings.LastIndexByte(other, '}')+1:]
		return placeholder.In(other, placeholder.Variable) && strings.HasPrefix(name, start) && strings.HasSuffix(name, end)
	})
}
