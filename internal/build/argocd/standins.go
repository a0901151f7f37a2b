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
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const labelPrefix = "metadata.labels."

// standIn is a cluster whose Secret is not at hand. It has what the set itself tells of the cluster.
type standIn struct {
	// name, nameNormalized and server are nil unless a merge lists the cluster by them.
	name, nameNormalized, server *yaml.Node
	// demands are those of the selectors that it is taken to match.
	demands labels.Requirements
	// isTold says that a later generator of a merge singles it out.
	isTold bool
}

func (c standIn) isListed() bool { return cmp.Or(c.name, c.nameNormalized, c.server) != nil }

// String is the same in every set that means the same cluster.
func (c standIn) String() string {
	var demands []string
	for _, demand := range c.demands {
		demands = append(demands, demand.String())
	}
	slices.Sort(demands)
	switch {
	case c.isListed():
		return cache.WithoutCredentials(cmp.Or(c.name, c.nameNormalized, c.server).Value)
	case len(demands) == 0:
		return "any cluster"
	}
	return "any cluster with " + strings.Join(slices.Compact(demands), ",")
}

// knownLabels are those for which the demands leave only one value.
func (c standIn) knownLabels() labels.Set {
	known := labels.Set{secretTypeLabel: clusterSecretType}
	for _, demand := range c.demands {
		if values := demand.ValuesUnsorted(); len(values) == 1 && demand.Operator() != selection.NotIn {
			known[demand.Key()] = values[0]
		}
	}
	return known
}

// meeting is the cluster with more demands. It is false if they contradict a label that is known.
func (c standIn) meeting(demands labels.Requirements) (standIn, bool) {
	c.demands = slices.DeleteFunc(slices.Concat(c.demands, demands), func(demand labels.Requirement) bool {
		return demand.Key() == secretTypeLabel && demand.Matches(standIn{}.knownLabels()) // every cluster meets it
	})
	known := c.knownLabels()
	return c, !slices.ContainsFunc(c.demands, func(demand labels.Requirement) bool {
		return known.Has(demand.Key()) && !demand.Matches(known)
	})
}

// meets reports whether the cluster is known to meet some demands.
func (c standIn) meets(demands labels.Requirements) bool {
	known := c.knownLabels()
	return !slices.ContainsFunc(demands, func(demand labels.Requirement) bool {
		return !slices.ContainsFunc(c.demands, demand.Equal) && (!known.Has(demand.Key()) || !demand.Matches(known))
	})
}

// register gives a stand-in its alias, which takes the place of its name in the names of Applications.
// That is short, since names have limits, and differs for different selectors, since those may take different clusters.
func (s *set) register(c standIn) (alias string) {
	switch name := cmp.Or(c.name, c.nameNormalized); {
	case name != nil:
		alias = normalize(name.Value)
	case c.server == nil && len(c.demands) == 0:
		alias = "any"
	default:
		alias = fmt.Sprintf("any%03x", crc32.ChecksumIEEE([]byte(c.String()))%0x1000)
	}
	for {
		if other, isTaken := s.standIns[alias]; !isTaken || other.String() == c.String() {
			s.standIns[alias] = c
			return alias
		}
		alias += "x"
	}
}

// matchStandIns takes the selector to match one cluster, and each that a merge tells of.
// A later generator of a merge adds no clusters, and chooses among those of the first.
func (s *set) matchStandIns(settings *yaml.Node, demands labels.Requirements, in scope) (matches []match) {
	candidates, seen := in.standIns, map[string]bool{}
	if !in.overrides {
		candidates = append([]standIn{{}}, candidates...)
	}
	for _, c := range candidates {
		selected, isPossible := c.meeting(demands)
		if !in.overrides {
			c = selected
		}
		if !isPossible || seen[c.String()] || !c.isListed() && !c.meets(demands) {
			continue
		}
		seen[c.String()] = true
		matches = append(matches, match{parameters: s.MadeFrom(settings, s.parametersOf(c)), isDoubtful: !c.meets(demands)})
	}
	return matches
}

func (s *set) parametersOf(c standIn) *yaml.Node {
	alias, parameters := s.register(c), yamlnode.NewMapping()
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
	known, entries := c.knownLabels(), yamlnode.NewMapping()
	for _, key := range slices.Sorted(maps.Keys(known)) {
		yamlnode.Put(entries, key, yamlnode.NewString(known[key]))
	}
	metadata := yamlnode.MappingOf("labels", entries)
	yamlnode.Put(metadata, otherKeys, yamlnode.NewString(unknown(alias, "metadata")))
	return yamlnode.Put(parameters, "metadata", metadata)
}

// toldBy lists the clusters that some generated parameters single out by their merge keys.
func (s *set) toldBy(sets, keys []*yaml.Node) (told []standIn) {
	for _, parameters := range sets {
		var c standIn
		for _, key := range keys {
			value := yamlnode.Get(parameters, key.Value)
			if value == nil || value.Kind != yaml.ScalarNode {
				continue
			}
			switch label, isLabel := strings.CutPrefix(key.Value, labelPrefix); {
			case key.Value == "name":
				c.name = value
			case key.Value == "nameNormalized":
				c.nameNormalized = value
			case key.Value == "server":
				c.server = value
			case isLabel:
				if demand, err := labels.NewRequirement(label, selection.Equals, []string{value.Value}); err == nil {
					c.demands = append(c.demands, *demand)
				}
			}
		}
		if !c.isListed() && len(c.demands) == 0 {
			continue
		}
		if generated, isStandIn := s.standIns[aliasIn(parameters)]; isStandIn {
			c = generated
		}
		c.isTold = true
		told = append(told, c)
	}
	return told
}

// standInsOf lists the stand-ins that some parameters were generated for, or that their merge keys single out.
func (s *set) standInsOf(sets, keys []*yaml.Node) (found []standIn) {
	for _, parameters := range sets {
		if c, isStandIn := s.standIns[aliasIn(parameters)]; isStandIn {
			found = append(found, c)
		} else {
			found = append(found, s.toldBy([]*yaml.Node{parameters}, keys)...)
		}
	}
	return found
}

// maxReleaseName is Helm's limit. A release is named after its Application, unless it has a name of its own.
const maxReleaseName = 53

// nameVariable is the Application's name in Argo CD's build environment.
var nameVariable = lazy.Regexp(`\$ARGOCD_APP_NAME\b|\$\{ARGOCD_APP_NAME\}`)

// withAliases gives an Application of a stand-in valid metadata, and a destination that says which cluster is meant.
func (s *set) withAliases(application *yaml.Node) *yaml.Node {
	alias := func(parts []string) string { return parts[1] }
	metadata := s.replaceIn(yamlnode.Get(application, "metadata"), unknownPattern(), alias)
	if len(yamlnode.TextAt(metadata, "name")) > maxReleaseName { // the cluster's own name may be shorter
		metadata = s.replaceIn(yamlnode.Get(application, "metadata"), unknownPattern(), func([]string) string { return "x" })
	}
	destination := yamlnode.NewMapping()
	for _, key := range []string{"name", "server"} {
		if written := yamlnode.Get(application, "spec", "destination", key); aliasIn(written) != "" {
			text := unknown(s.describe(aliasIn(written)), key)
			yamlnode.Put(destination, key, s.MadeFrom(written, yamlnode.NewString(text)))
		}
	}
	spec := yamlnode.Get(application, "spec")
	if name := yamlnode.TextAt(application, "metadata", "name"); hasUnknown(name) { // no file is named after an alias
		spec = s.replaceIn(spec, nameVariable(), func([]string) string { return name })
	}
	if !yamlnode.IsEmpty(destination) {
		spec = s.Merge(spec, yamlnode.MappingOf("destination", destination))
	}
	return s.With(s.With(application, "metadata", metadata), "spec", spec)
}

func (s *set) describe(alias string) string {
	if c, isKnown := s.standIns[alias]; isKnown {
		return c.String()
	}
	return alias // of a set that deploys this one
}
