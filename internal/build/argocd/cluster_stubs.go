package argocd

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const labelPrefix = "metadata.labels."

// stubCluster takes the place of a cluster whose Secret is not in the input.
// It has only what the set itself says about the cluster. Every other parameter is a placeholder.
type stubCluster struct {
	// name, nameNormalized and server are nil unless a merge lists the cluster by them.
	name, nameNormalized, server *yaml.Node
	// requirements are those of the selectors that the cluster is assumed to match.
	requirements labels.Requirements
	// isSingledOut says that a later generator of a merge has settings for this very cluster.
	isSingledOut bool
}

func (c stubCluster) isListed() bool { return cmp.Or(c.name, c.nameNormalized, c.server) != nil }

// String describes the cluster. The text is the same in every set that means the same cluster.
func (c stubCluster) String() string {
	var requirements []string
	for _, r := range c.requirements {
		requirements = append(requirements, r.String())
	}
	slices.Sort(requirements)
	switch {
	case c.isListed():
		return cache.WithoutCredentials(cmp.Or(c.name, c.nameNormalized, c.server).Value)
	case len(requirements) == 0:
		return "any cluster"
	}
	return "any cluster with " + strings.Join(slices.Compact(requirements), ",")
}

// knownLabels returns the labels for which the requirements allow only one value.
func (c stubCluster) knownLabels() labels.Set {
	known := labels.Set{secretTypeLabel: clusterSecretType}
	for _, r := range c.requirements {
		if values := r.ValuesUnsorted(); len(values) == 1 && r.Operator() != selection.NotIn {
			known[r.Key()] = values[0]
		}
	}
	return known
}

// assuming returns the cluster with more requirements. The result is false if they contradict a known label.
func (c stubCluster) assuming(requirements labels.Requirements) (stubCluster, bool) {
	c.requirements = slices.DeleteFunc(slices.Concat(c.requirements, requirements), func(r labels.Requirement) bool {
		return r.Key() == secretTypeLabel && r.Matches(stubCluster{}.knownLabels()) // every cluster meets it
	})
	known := c.knownLabels()
	return c, !slices.ContainsFunc(c.requirements, func(r labels.Requirement) bool {
		return known.Has(r.Key()) && !r.Matches(known)
	})
}

// meets reports whether the cluster is known to meet all the requirements.
func (c stubCluster) meets(requirements labels.Requirements) bool {
	known := c.knownLabels()
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		isAssumed := slices.ContainsFunc(c.requirements, r.Equal)
		return !isAssumed && (!known.Has(r.Key()) || !r.Matches(known))
	})
}

// register gives a stub its alias, which replaces the cluster's name in the names of Applications. An alias is short,
// since names are limited in length. Different selectors get different aliases, as they may match different clusters.
func (s *set) register(c stubCluster) (alias string) {
	switch name := cmp.Or(c.name, c.nameNormalized); {
	case name != nil:
		alias = normalize(name.Value)
	case c.server == nil && len(c.requirements) == 0:
		alias = "any"
	default:
		alias = fmt.Sprintf("any%03x", crc32.ChecksumIEEE([]byte(c.String()))%0x1000)
	}
	for {
		if other, isTaken := s.stubs[alias]; !isTaken || other.String() == c.String() {
			s.stubs[alias] = c
			return alias
		}
		alias += "x"
	}
}

// matchStubs assumes that the selector matches one unnamed cluster, and each cluster that a merge refers to.
// A later generator of a merge adds no clusters, and only chooses among those of the first.
func (s *set) matchStubs(settings *yaml.Node, requirements labels.Requirements, in scope) (matches []match) {
	seen := map[string]bool{}
	candidates := in.stubs
	if !in.overrides {
		candidates = append([]stubCluster{{}}, candidates...)
	}
	for _, c := range candidates {
		selected, isPossible := c.assuming(requirements)
		if !in.overrides {
			c = selected
		}
		if !isPossible || seen[c.String()] || !c.isListed() && !c.meets(requirements) {
			continue
		}
		seen[c.String()] = true
		parameters := s.MadeFrom(settings, s.parametersOfStub(c))
		matches = append(matches, match{parameters: parameters, isUncertain: !c.meets(requirements)})
	}
	return matches
}

// parametersOfStub returns a stub's parameters, with a placeholder for each that is not known.
func (s *set) parametersOfStub(c stubCluster) *yaml.Node {
	alias := s.register(c)
	parameters := yamlnode.NewMapping()
	if c.name != nil && c.nameNormalized == nil {
		c.nameNormalized = s.MadeFrom(c.name, yamlnode.NewString(normalize(c.name.Value)))
	}
	if c.server == nil && alias == deployer.ArgoLocalName {
		c.server = yamlnode.NewString(deployer.ArgoLocalServer)
	}
	add := func(key string, known *yaml.Node) {
		yamlnode.Put(parameters, key, cmp.Or(known, yamlnode.NewString(unknown(alias, key))))
	}
	add("name", c.name)
	add("nameNormalized", c.nameNormalized)
	add("server", c.server)
	add("project", nil)
	known := c.knownLabels()
	entries := yamlnode.NewMapping()
	for _, key := range slices.Sorted(maps.Keys(known)) {
		yamlnode.Put(entries, key, yamlnode.NewString(known[key]))
	}
	metadata := yamlnode.MappingOf("labels", entries)
	yamlnode.Put(metadata, otherKeys, yamlnode.NewString(unknown(alias, "metadata")))
	return yamlnode.Put(parameters, "metadata", metadata)
}

// nameVariable matches the variable for the Application's name in Argo CD's build environment.
var nameVariable = lazy.Regexp(`\$ARGOCD_APP_NAME\b|\$\{ARGOCD_APP_NAME\}`)

// withAliases replaces the placeholders in an Application's metadata with aliases, so that the metadata is valid.
// It also makes the destination describe the stub cluster that is meant.
func (s *set) withAliases(application *yaml.Node) *yaml.Node {
	alias := func(parts []string) string { return parts[1] }
	original := yamlnode.Get(application, "metadata")
	metadata := s.replaceIn(original, unknownPattern(), alias)
	// The name is also that of a Helm release, and the cluster's real name may be shorter than its alias.
	if len(yamlnode.TextAt(metadata, "name")) > gitops.MaxReleaseName {
		metadata = s.replaceIn(original, unknownPattern(), func([]string) string { return "x" })
	}
	destination := yamlnode.NewMapping()
	for _, key := range []string{"name", "server"} {
		if written := yamlnode.Get(application, "spec", "destination", key); aliasIn(written) != "" {
			text := unknown(s.describe(aliasIn(written)), key)
			yamlnode.Put(destination, key, s.MadeFrom(written, yamlnode.NewString(text)))
		}
	}
	spec := yamlnode.Get(application, "spec")
	if name := yamlnode.TextAt(application, "metadata", "name"); hasUnknown(name) {
		// The variable must keep the placeholder, since no file is named after an alias.
		spec = s.replaceIn(spec, nameVariable(), func([]string) string { return name })
	}
	if !yamlnode.IsEmpty(destination) {
		spec = s.Merge(spec, yamlnode.MappingOf("destination", destination))
	}
	return s.With(s.With(application, "metadata", metadata), "spec", spec)
}

func (s *set) describe(alias string) string {
	if c, isKnown := s.stubs[alias]; isKnown {
		return c.String()
	}
	return alias // it belongs to a set that deploys this one
}
