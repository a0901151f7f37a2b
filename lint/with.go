package lint

import (
	"cmp"
	"maps"
	"slices"
)

// With gives the settings with those that another configuration makes for judging objects, except those that name files.
// A single value replaces this one's, and a list adds to it. The other's rules must be valid.
func (c Config) With(other Config) Config {
	c.DefaultNamespace = cmp.Or(other.DefaultNamespace, c.DefaultNamespace)
	c.KubernetesVersion = cmp.Or(other.KubernetesVersion, c.KubernetesVersion)
	c.ApplyMode = cmp.Or(other.ApplyMode, c.ApplyMode)
	c.PodSecurity = cmp.Or(other.PodSecurity, c.PodSecurity)
	c.FailOn = cmp.Or(other.FailOn, c.FailOn)
	c.NoCatalog = c.NoCatalog || other.NoCatalog
	c.Placeholders = c.Placeholders || other.Placeholders
	c.Skip = slices.Concat(c.Skip, other.Skip)
	c.Overrides = slices.Concat(c.Overrides, other.Overrides)
	if len(other.Rules) > 0 {
		rules := map[string]Severity{}
		maps.Copy(rules, c.Rules)
		_ = setSeverities(rules, other.Rules) // by their full names, which win over any pattern
		c.Rules = rules
	}
	return c
}
