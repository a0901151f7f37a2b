package samples

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/helm/samples/comments"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// given has the examples in the charts' comments.
type given struct {
	// examples are by the keys of their paths. paths has each of those once, in the order of the files.
	examples map[string][]*yaml.Node
	paths    [][]string
}

func (s *Set) readGiven() *given {
	g := &given{examples: map[string][]*yaml.Node{}}
	for _, chart := range s.Charts {
		file := chart.Files[charts.ValuesName]
		if file == nil {
			continue
		}
		isNamed := func(path []string) bool { return s.isNamed(slices.Concat(chart.Keys, path)) }
		for _, example := range comments.Examples(file.Source.Text, file.Trees(), isNamed) {
			path := slices.Concat(chart.Keys, example.Path)
			key := reads.PathKey(path)
			if g.examples[key] == nil {
				g.paths = append(g.paths, path)
			}
			g.examples[key] = append(g.examples[key], example.Value)
		}
	}
	return g
}

// Commented lists the paths that have an example in a comment, and no default.
func (s *Set) Commented() (paths [][]string) {
	for _, path := range s.given().paths {
		if !slices.Contains(path, Item) && s.DefaultAt(path) == nil && len(s.At(path)) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// fromComments also looks within the examples for the paths above.
func (s *Set) fromComments(path []string) (samples []Sample) {
	for size := len(path); size > 0; size-- {
		for _, example := range s.given().examples[reads.PathKey(path[:size])] {
			samples = append(samples, samplesOf(Comment, s.selected(example, path[size:])...)...)
		}
	}
	return samples
}

// fromCI gives no mapping that has defaults, since each of its keys is a path of its own.
func (s *Set) fromCI(path []string) (samples []Sample) {
	if fallback := s.DefaultAt(path); yamlnode.IsMapping(fallback) && !yamlnode.IsEmpty(fallback) {
		return nil
	}
	for _, file := range s.CI {
		for _, tree := range treesOf(file) {
			samples = append(samples, samplesOf(CI, s.selected(tree.Root, path)...)...)
		}
	}
	return samples
}

// DefaultAt is nil for a path that no chart's values.yaml has.
// Below a list, it is that of the first item that has it.
func (s *Set) DefaultAt(path []string) *yaml.Node {
	for chart, inner := range s.chartsAt(path) {
		for _, tree := range slices.Backward(treesOf(chart.Files[charts.ValuesName])) {
			if values := s.selected(tree.Root, inner); len(values) > 0 {
				return values[0]
			}
		}
	}
	return nil
}

// isUnset reports whether a path has no default, or an empty one.
func (s *Set) isUnset(path []string) bool { return isNothing(s.DefaultAt(path)) }

func isNothing(n *yaml.Node) bool {
	return yamlnode.IsEmpty(n) || n.Kind == yaml.ScalarNode && (n.Value == "" || n.Value == "0")
}

// chartsAt yields the charts whose values hold a path, each with the path within those.
func (s *Set) chartsAt(path []string) iter.Seq2[Chart, []string] {
	return func(yield func(Chart, []string) bool) {
		for _, chart := range s.Charts {
			size := len(chart.Keys)
			if len(path) > 0 && path[0] == "global" {
				size = 0
			} else if size > len(path) || !slices.Equal(chart.Keys, path[:size]) {
				continue
			}
			if !yield(chart, path[size:]) {
				return
			}
		}
	}
}

// selected lists the first few values that a path leads to.
func (s *Set) selected(n *yaml.Node, path []string) (values []*yaml.Node) {
	if len(path) == 0 {
		return []*yaml.Node{n}
	}
	if path[0] != Item {
		if i := s.keys.IndexOf(n, path[0]); i >= 0 {
			return s.selected(n.Content[i+1], path[1:])
		}
		return nil
	}
	for _, inner := range membersOf(firstOf(n, maxSamples)) {
		if len(values) < maxSamples {
			values = append(values, s.selected(inner, path[1:])...)
		}
	}
	return values
}

// treesOf lists the documents that are mappings. The file may be nil.
func treesOf(file *charts.File) []*yamltext.Tree {
	if file == nil {
		return nil
	}
	isOther := func(tree *yamltext.Tree) bool { return !yamlnode.IsMapping(tree.Root) }
	return slices.DeleteFunc(slices.Clone(file.Trees()), isOther)
}
