package samples

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// withVariations adds the forms of each sample that templates may treat differently: one item, two items, fewer keys.
// The variations of the best sample come before the second sample.
func (s *Set) withVariations(path []string, samples []Sample) (all []Sample) {
	var later []Sample
	// A default list is never cut, since other values may name each of its items.
	if fallback := s.usableDefault(path); len(yamlnode.Items(fallback)) == 1 {
		later = s.resized(path, Sample{Value: fallback, Basis: MadeUp})
	}
	for i, sample := range samples {
		all = append(all, sample)
		variations := slices.Concat(s.resized(path, sample), s.reduced(path, sample))
		variations = slices.DeleteFunc(variations, func(v Sample) bool { return !s.passesSchemas(path, v.Value) })
		if i == 0 {
			all = append(all, variations...)
		} else if sample.Basis != MadeUp {
			later = append(later, variations...)
		}
	}
	return distinct(append(all, later...))
}

// resized varies a collection that templates range over: it cuts a longer one to one member, or adds a second.
func (s *Set) resized(path []string, sample Sample) []Sample {
	members := membersOf(sample.Value)
	if u := s.usageAt(path); !u.hasItems || len(u.keys) > 0 || len(members) == 0 {
		return nil
	}
	if len(members) > 1 {
		return []Sample{{Value: firstOf(sample.Value, 1), Basis: sample.Basis}}
	}
	second := another(members[0])
	isOurs := sample.Basis == MadeUp
	switch {
	case yamlnode.IsList(sample.Value):
		// A scalar from the chart may be one of a few that the chart accepts, so no second one is made up.
		if yamlnode.IsMapping(second) || second != nil && isOurs && s.isUnset(path) {
			return samplesOf(MadeUp, yamlnode.NewList(members[0], second))
		}
	case isOurs:
		if !yamlnode.IsMapping(second) {
			second = members[0]
		}
		return samplesOf(MadeUp, yamlnode.Put(firstOf(sample.Value, 1), sample.Value.Content[0].Value+"-2", second))
	}
	return nil
}

var (
	// identifying matches the keys that tell the items of a list apart.
	identifying = lazy.Regexp(`^(?:name|id|key|host|hostname|ip|url|mountPath|` +
		`(?:container|service|node|host)?[pP]ort)$`)
	// essential matches the other keys that Kubernetes' types require, or without which an item means nothing.
	essential = lazy.Regexp(`(?i)^(?:enabled|image|repository|hosts|hostnames|paths?|pathType|kind|apiVersion|` +
		`type|verbs|resources|apiGroups|values?|valueFrom|topologyKey|maxSkew|whenUnsatisfiable|` +
		`configMap|hostPath|claimName|groups|rules|expr|cidr|spec)$`)
	address   = lazy.Regexp(`^([\d.]*:|localhost:)(\d{1,5})$`)
	plainName = lazy.Regexp(`^[\w/][\w./-]*\w$`)
)

func isIdentifying(key string) bool { return identifying().MatchString(key) }

func isEssential(key string) bool { return isIdentifying(key) || essential().MatchString(key) }

// another makes a similar value that can be in one list with n, such as the next port. It returns nil if it cannot.
func another(n *yaml.Node) *yaml.Node {
	if number, isWhole := yamlnode.Int(n); isWhole {
		return yamlnode.NewInt(number + 1)
	}
	if match := address().FindStringSubmatch(n.Value); match != nil {
		port, _ := strconv.Atoi(match[2])
		return yamlnode.NewString(match[1] + strconv.Itoa(port+1))
	}
	if n.Tag == yamlnode.StringTag && plainName().MatchString(n.Value) && strings.Trim(n.Value, "0123456789.") != "" {
		first, rest, isHost := strings.Cut(n.Value, ".")
		if isHost {
			return yamlnode.NewString(first + "2." + rest)
		}
		return yamlnode.NewString(n.Value + "2")
	}
	changed := yamlnode.NewMapping()
	differs := false
	for key, value := range yamlnode.Entries(n) {
		if isIdentifying(key) || address().MatchString(value.Value) {
			if value = another(value); value == nil {
				return nil
			}
			differs = true
		}
		yamlnode.Put(changed, key, value)
	}
	if !differs {
		return nil
	}
	return changed
}

// reduced varies one of the chart's own samples by leaving out each optional key in turn.
// Only keys that templates name are left out, since they pass the others on unseen.
func (s *Set) reduced(path []string, sample Sample) (variations []Sample) {
	if !sample.Basis.IsChartsOwn() {
		return nil
	}
	for _, value := range s.reductions(path, sample.Value) {
		variations = append(variations, Sample{Value: value, Basis: sample.Basis})
	}
	return variations
}

// reductions returns copies of a value that each lack one optional key. Of a list it keeps only the first item.
// A mapping's first key says what the mapping is about, so that key always stays.
func (s *Set) reductions(path []string, n *yaml.Node) (all []*yaml.Node) {
	if items := yamlnode.Items(n); len(items) > 0 {
		for _, r := range s.reductions(below(path, Item), items[0]) {
			all = append(all, yamlnode.NewList(r))
		}
	}
	for key, value := range yamlnode.Entries(n) {
		inner := below(path, key)
		if len(all) >= maxSamples || len(s.readsAt(inner)) == 0 {
			continue
		}
		if key != n.Content[0].Value && s.isOptional(inner) {
			all = append(all, replaced(n, key, nil))
		}
		for _, r := range s.reductions(inner, value) {
			all = append(all, replaced(n, key, r))
		}
	}
	return all
}

// isOptional judges a key by its own name, and by the names of the fields that it is written into.
func (s *Set) isOptional(path []string) bool {
	names := append(s.usageAt(path).fields(), path[len(path)-1])
	return s.isNamed(path) && !slices.ContainsFunc(names, isEssential)
}

// replaced returns a copy of a mapping with another value for a key, or without the key if the value is nil.
func replaced(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	result := yamlnode.NewMapping()
	for name, inner := range yamlnode.Entries(mapping) {
		if name == key {
			inner = value
		}
		yamlnode.Put(result, name, inner)
	}
	return result
}
