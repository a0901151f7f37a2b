package helm

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// setting is one key or item of some values.
type setting struct {
	tree *valuesTree
	// step leads to it from parent, which is nil at the top of the tree.
	step   yamlnode.Step
	parent *setting
	// path starts at the release's values, and includes the indexes of list items. keys is path without the indexes.
	path, keys []string
}

func (s *setting) node() *yaml.Node { return s.step.Node() }

func (s *setting) key() string { return s.keys[len(s.keys)-1] }

func (s *setting) isItem() bool { return yamlnode.IsList(s.step.Parent) }

// isGiven reports whether the setting comes from the user or a deployer, and not from a chart's values.yaml.
func (s *setting) isGiven() bool { return s.tree.defaultsOf == nil }

// isEditable reports whether the user can change the setting where it is written.
func (s *setting) isEditable() bool { return s.isGiven() || !s.tree.defaultsOf.pulled }

func (s *setting) steps() (steps []yamlnode.Step) {
	for ; s != nil; s = s.parent {
		steps = append(steps, s.step)
	}
	slices.Reverse(steps)
	return steps
}

// name returns the setting's path within its own file, for messages.
func (s *setting) name() string { return yamlnode.FormatPath(s.steps()) }

// listSettings lists all settings in order of precedence: the given values from the last layer to the first,
// and then each chart's defaults before those of its subcharts.
func (r *rendering) listSettings() (settings []*setting) {
	for _, tree := range slices.Backward(r.given) {
		settings = append(settings, tree.settings()...)
	}
	for _, m := range r.members {
		for _, tree := range r.defaultsOf(m) {
			settings = append(settings, tree.settings()...)
		}
	}
	return settings
}

// defaultsOf returns a tree for each document of a member's values.yaml, the last one first.
func (r *rendering) defaultsOf(m *member) (trees []*valuesTree) {
	file := m.Files[charts.ValuesName]
	if file == nil || r.SkipDefaults && m == r.members[0] {
		return nil
	}
	for _, tree := range slices.Backward(treesOf(file)) {
		tree.defaultsOf = m
		trees = append(trees, tree)
	}
	return trees
}

func (t *valuesTree) settings() (all []*setting) {
	t.walk(func(s *setting) bool {
		all = append(all, s)
		return true
	})
	return all
}

// walk visits each setting, and those below it if visit returns true.
func (t *valuesTree) walk(visit func(*setting) bool) {
	t.walkBelow(t.root, nil, t.start(), t.start(), visit)
}

// start leads from the release's values to the top of the tree.
func (t *valuesTree) start() []string {
	if t.defaultsOf == nil {
		return nil
	}
	return t.defaultsOf.keys
}

func (t *valuesTree) walkBelow(n *yaml.Node, parent *setting, path, keys []string, visit func(*setting) bool) {
	for i := range n.Content {
		s := &setting{tree: t, step: yamlnode.Step{Parent: n, Index: i}, parent: parent, keys: keys}
		switch {
		case yamlnode.IsList(n):
			s.path = append(slices.Clip(path), strconv.Itoa(i))
		case i%2 == 1:
			s.path = append(slices.Clip(path), s.step.Key())
			s.keys = append(slices.Clip(keys), s.step.Key())
		default:
			continue
		}
		if visit(s) {
			t.walkBelow(s.node(), s, s.path, s.keys, visit)
		}
	}
}

// children are the keys or the items of the setting's value.
func (s *setting) children() (all []*setting) {
	s.tree.walkBelow(s.node(), s, s.path, s.keys, func(child *setting) bool {
		all = append(all, child)
		return false
	})
	return all
}

// settingAt returns the setting that wins at a path, or else at its nearest ancestor that has one. It may be nil.
func (r *rendering) settingAt(path []string) *setting {
	for size := len(path); size > 0; size-- {
		if s := r.winners()[reads.PathKey(path[:size])]; s != nil {
			return s
		}
	}
	return nil
}

// listWinners returns the setting that wins at each path, keyed by reads.PathKey.
func (r *rendering) listWinners() map[string]*setting {
	winners := map[string]*setting{}
	for _, s := range slices.Backward(r.settings()) {
		winners[reads.PathKey(s.path)] = s
	}
	return winners
}

// ownPath makes a path of the release's values relative to a member's own. It is empty for a path outside them.
func (m *member) ownPath(path []string) []string {
	if !startsWith(path, m.keys) {
		return nil
	}
	return path[len(m.keys):]
}

// defaultValue looks up a path of the release's values in the member's values.yaml.
func (m *member) defaultValue(path []string) (value any, isListed bool) {
	if own := m.ownPath(path); len(own) > 0 {
		value, isListed = mappingAt(m.Helm.Values, own[:len(own)-1])[own[len(own)-1]]
	}
	return value, isListed
}

// defaultKeys lists the keys of one mapping that have a value in the members' values.yaml.
func (r *rendering) defaultKeys(parent []string) (keys []string) {
	for _, m := range r.members {
		if startsWith(parent, m.keys) {
			for key, value := range mappingAt(m.Helm.Values, parent[len(m.keys):]) {
				if value != nil {
					keys = append(keys, key)
				}
			}
		}
	}
	return keys
}

// hasDefault reports whether some values.yaml lists a key, even if only as a null.
func (r *rendering) hasDefault(path []string) bool {
	return slices.ContainsFunc(r.members, func(m *member) bool {
		_, isListed := m.defaultValue(path)
		return isListed
	})
}

// defaultAt finds a path of the release's values in one member's values.yaml. It may be nil.
func (r *rendering) defaultAt(m *member, path []string) (found *setting) {
	for _, tree := range r.defaultsOf(m) {
		tree.walk(func(s *setting) bool {
			if found == nil && slices.Equal(s.path, path) {
				found = s
			}
			return startsWith(path, s.path)
		})
	}
	return found
}

func mappingAt(values map[string]any, keys []string) map[string]any {
	for _, key := range keys {
		values, _ = values[key].(map[string]any)
	}
	return values
}

func isBlank(n *yaml.Node) bool {
	return yamlnode.IsEmpty(n) || n.Kind == yaml.ScalarNode && n.Value == ""
}

func startsWith(path, start []string) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}
