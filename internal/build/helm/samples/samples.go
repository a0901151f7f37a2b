// Package samples finds values that a user could sensibly set at a path of a chart's values.
// Where it cannot tell what a path expects, it returns none.
package samples

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Item is the element of a path that matches any item of a list, or any entry of a mapping.
const Item = reads.AnyKey

// Sample is a value for a path. Its nodes are shared, and must not be changed.
type Sample struct {
	Value *yaml.Node
	Basis Basis
	// With lists the values that a user would set along with it, such as the volume for a mount.
	With []Setting
}

// Setting is a value at a path.
type Setting struct {
	Path  []string
	Value *yaml.Node
}

// Basis says where a sample comes from.
type Basis int

// The bases, from the most trusted to the least.
const (
	// Comment is an example in a comment of values.yaml.
	Comment Basis = iota
	// Schema is a value that values.schema.json lists.
	Schema
	// CI is a value in a file of ci/.
	CI
	// Literal is a value that a template compares the path with.
	Literal
	// Field is a valid value of the Kubernetes field that the path is written into, or is named after.
	Field
	// MadeUp is a value that only has the shape that the templates expect.
	MadeUp
)

// IsChartsOwn reports whether the chart itself gives the value for the path.
func (b Basis) IsChartsOwn() bool { return b <= Literal }

// Chart is a chart or subchart of a release.
type Chart struct {
	*charts.Chart
	// Keys lead from the release's values to the chart's own.
	Keys []string
}

// Input is all that samples are taken from. It has none of the values that the user gave.
type Input struct {
	// Charts has each chart before its subcharts.
	Charts []Chart
	// CI has the values files in the first chart's ci/.
	CI []*charts.File
	// Reads is what the templates do with the release's values. It may be nil.
	Reads *reads.Value
}

// Set has the samples of one release. It works them out on first use, and is safe for concurrent use.
type Set struct {
	Input
	comments  func() *commentIndex
	itemNames func() map[string]bool
	usages    lazy.Map[string, *usage]
	values    lazy.Map[string, []Sample]
	samples   lazy.Map[string, []Sample]
	keys      yamlnode.Index
}

// New returns a Set, which reads its input only on first use.
func New(input Input) *Set {
	s := &Set{Input: input}
	s.comments = sync.OnceValue(s.indexComments)
	s.itemNames = sync.OnceValue(s.readItemNames)
	return s
}

// maxSamples bounds the samples of one path.
const maxSamples = 16

// At returns the samples for a path of the release's values, the best first. The default is not among them.
func (s *Set) At(path []string) []Sample {
	return s.samples.Get(reads.PathKey(path), func(string) (samples []Sample) {
		if len(path) == 0 {
			return nil
		}
		fallback := s.DefaultAt(path)
		unchanged := merged(fallback, fallback)
		for _, sample := range s.withVariations(path, s.valuesAt(path)) {
			if yamlnode.Equal(merged(fallback, sample.Value), unchanged) || s.clashesWithDefault(path, sample.Value) {
				continue
			}
			if complete, ok := s.withVolumes(path, sample); ok {
				samples = append(samples, s.withRestOfExample(path, complete))
			}
		}
		return samples
	})
}

// valuesAt returns the chart's own values for a path, followed by the best of Slipway's guesses.
// It calls itself only for longer paths, so that two goroutines can never wait for each other.
func (s *Set) valuesAt(path []string) []Sample {
	return s.values.Get(reads.PathKey(path), func(string) []Sample {
		own := slices.Concat(s.fromComments(path), s.fromSchemas(path), s.fromCI(path), s.fromLiterals(path))
		samples := s.usable(path, own)
		if !s.isOpenToGuesses(path) || len(samples) > 0 && s.formAt(path) == scalar {
			return samples
		}
		for _, guess := range []func([]string) []Sample{s.fromFields, s.fromShape} {
			if guesses := s.usable(path, guess(path)); len(guesses) > 0 {
				return distinct(append(samples, guesses...))
			}
		}
		return samples
	})
}

// isOpenToGuesses reports whether Slipway may make up a value for a path. It may not if the path has a default,
// or if its value is used as the name of a file, a template or another value.
func (s *Set) isOpenToGuesses(path []string) bool {
	return s.isUnset(path) && !s.usageAt(path).has(reads.AsKey)
}

func samplesOf(basis Basis, values ...*yaml.Node) (samples []Sample) {
	for _, value := range values {
		samples = append(samples, Sample{Value: value, Basis: basis})
	}
	return samples
}

// distinct removes duplicate samples, and keeps at most maxSamples.
func distinct(samples []Sample) (kept []Sample) {
	for _, sample := range samples {
		isEqual := func(other Sample) bool { return yamlnode.Equal(other.Value, sample.Value) }
		if len(kept) < maxSamples && !slices.ContainsFunc(kept, isEqual) {
			kept = append(kept, sample)
		}
	}
	return kept
}

func below(path []string, keys ...string) []string { return append(slices.Clip(path), keys...) }
