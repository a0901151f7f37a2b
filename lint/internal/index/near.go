package index

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
)

// MaxCandidates limits the number of names that are searched for a near miss, since that would otherwise be quadratic.
const MaxCandidates = 200

// candidateNames lists the names that a kind has, or will have, in a namespace. It returns nil if there are too many.
func (c *Complete) candidateNames(wanted Ref) []string {
	generated := c.generated.Find(wanted.Kind, Any, wanted.Namespace)
	if len(c.Find(wanted.Kind, Any, wanted.Namespace))+len(generated) > MaxCandidates {
		return nil
	}
	names := Names(c.matching(wanted, Any, wanted.Namespace))
	for _, g := range generated {
		if !g.IsPrefix && !g.IsAlias {
			names = append(names, g.Name)
		}
	}
	return names
}

// obviousTypo returns the name of which name is a misspelling, or from which it differs only in a word such as prod.
func obviousTypo(name string, names []string) string {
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

// oneWordApart returns a name that has one word more or less than name at either end, such as vault-main for vault.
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

// mayBeFilledIn reports whether substituting the variables in one of the names may turn it into name.
func mayBeFilledIn(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool {
		if !placeholder.In(other, placeholder.Variable) {
			return false
		}
		start, _, _ := strings.Cut(other, "${")
		end := other[strings.LastIndexByte(other, '}')+1:]
		return strings.HasPrefix(name, start) && strings.HasSuffix(name, end)
	})
}
