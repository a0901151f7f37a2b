package lint

import (
	"cmp"
	"maps"
	"slices"
)

// With returns c, overlaid with other's settings for judging objects. Settings that name files to read are not taken.
// A single value replaces c's, and a list is appended to c's. The rules of other must be valid.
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
