package bootstrap

import (
	"bytes"
	"cmp"
	"iter"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/build/load"
)

// The search reads little, since it counts against the limit on a run's input. The files that install Flux are small.
const (
	maxFile  = 128 << 10
	maxTotal = 64 << 20
)

// SmallFiles yields the YAML and Terraform files of the input's whole checkout, with their paths from its top.
func SmallFiles(input *load.Input) iter.Seq2[string, []byte] {
	return smallFiles(input, func(path, _ string) bool { return isYAMLOrTerraform(path) })
}

func isYAMLOrTerraform(path string) bool {
	return isTerraform(path) || slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path))
}

func smallFiles(input *load.Input, isWanted func(path, real string) bool) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		top := cmp.Or(input.Files.CheckoutOf(input.Root()), input.Root())
		paths, _ := input.Tree(top) // what cannot be read has nothing to find
		left := int64(maxTotal)
		for _, path := range paths {
			real := filepath.Join(top, path)
			if !isWanted(path, real) {
				continue
			}
			info, err := input.Files.Stat(real)
			if err != nil || info.Size() > min(maxFile, left) {
				continue
			}
			left -= info.Size()
			if text, _ := input.Files.Read(real); !yield(path, text) {
				return
			}
		}
	}
}

// IsMentionedOutside reports whether any file of the checkout that is outside the input contains all the words.
func IsMentionedOutside(input *load.Input, words ...string) bool {
	type outside struct{}
	texts, _ := load.Once(input, outside{}, func() (texts [][]byte, _ error) {
		isOutside := func(path, real string) bool { return isYAMLOrTerraform(path) && !input.IsListed(real) }
		for _, text := range smallFiles(input, isOutside) {
			texts = append(texts, text)
		}
		return texts, nil
	})
	return slices.ContainsFunc(texts, func(text []byte) bool {
		isAbsent := func(word string) bool { return !bytes.Contains(text, []byte(word)) }
		return !slices.ContainsFunc(words, isAbsent)
	})
}

func isTerraform(path string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".tfvars"}, filepath.Ext(path))
}
