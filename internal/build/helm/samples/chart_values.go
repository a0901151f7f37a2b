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

// commentIndex has the examples in the comments of the charts' values.yaml.
type commentIndex struct {
	// examples is keyed by reads.PathKey. paths has each of those paths once, in the order of the files.
	examples map[string][]*yaml.Node
	paths    [][]string
}

func (s *Set) indexComments() *commentIndex {
	index := &commentIndex{examples: map[string][]*yaml.Node{}}
	for _, chart := range s.Charts {
		file := chart.Files[charts.ValuesName]
		if file == nil {
			continue
		}
		isNamed := func(path []string) bool { return s.isNamed(slices.Concat(chart.Keys, path)) }
		for _, example := range comments.Examples(file.Source.Text, file.Trees(), isNamed) {
			path := slices.Concat(chart.Keys, example.Path)
			key := reads.PathKey(path)
			if index.examples[key] == nil {
				index.paths = append(index.paths, path)
			}
			index.examples[key] = append(index.examples[key], example.Value)
		}
	}
	return index
}

// Commented lists the paths that have an example in a comment, and no default.
func (s *Set) Commented() (paths [][]string) {
	for _, path := range s.comments().paths {
		if !slices.Contains(path, Item) && s.DefaultAt(path) == nil && len(s.At(path)) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// fromComments returns the examples for a path, including those within an example for one of its ancestors.
func (s *Set) fromComments(path []string) (samples []Sample) {
	for size := len(path); size > 0; size-- {
		for _, example := range s.comments().examples[reads.PathKey(path[:size])] {
			samples = append(samples, samplesOf(Comment, s.selected(example, path[size:])...)...)
		}
	}
	return samples
}

// fromCI returns the values that the files of ci/ have at a path.
// It skips a mapping that has defaults, since each key of that is sampled on its own.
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

// DefaultAt returns a path's value in the charts' values.yaml, or nil.
// For a path into a list, it uses the first item that has the rest of the path.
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
func (s *Set) isUnset(path []string) bool { return isZero(s.DefaultAt(path)) }

// isZero reports whether a node is absent, null, an empty collection, "" or 0.
func isZero(n *yaml.Node) bool {
	return yamlnode.IsEmpty(n) || n.Kind == yaml.ScalarNode && (n.Value == "" || n.Value == "0")
}

// chartsAt yields each chart whose values contain a path, with the path relative to that chart's values.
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

// selected lists the first few values at a path below a node. There are several if the path has an Item.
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

// treesOf lists a file's documents that are mappings. The file may be nil.
func treesOf(file *charts.File) []*yamltext.Tree {
	if file == nil {
		return nil
	}
	isOther := func(tree *yamltext.Tree) bool { return !yamlnode.IsMapping(tree.Root) }
	return slices.DeleteFunc(slices.Clone(file.Trees()), isOther)
}
