package fluxoperator

import (
	"cmp"
	"fmt"
	"hash/adler32"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/fill"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// maxPermutations is Flux Operator's own limit.
const maxPermutations = 10_000

// export is the inputs that one object supplies: the set itself, or a provider.
type export struct {
	name   string
	inputs []*yaml.Node
}

// inputs returns one mapping for each time that the templates are filled in.
func (s *set) inputs() (inputs []*yaml.Node, err error) {
	var exports []export
	if own := yamlnode.Items(s.Spec("inputs")); len(own) > 0 {
		for _, input := range own {
			if !yamlnode.IsMapping(input) {
				return nil, s.Invalid(input, "an input must be a mapping")
			}
		}
		exports = append(exports, s.exportOf(s.Object, own...))
	}
	for _, provider := range s.providers.static {
		values := provider.Spec("defaultValues")
		if !yamlnode.IsMapping(values) {
			values = yamlnode.NewMapping()
		}
		exports = append(exports, s.exportOf(provider, s.WithOrigin(values, provider.LocationOf)))
	}
	if yamlnode.Text(s.Spec("inputStrategy", "name")) == "Permute" {
		return s.permute(exports)
	}
	for _, e := range exports {
		inputs = append(inputs, e.inputs...)
	}
	return inputs, nil
}

// exportOf adds the built-in fields to an object's inputs.
func (s *set) exportOf(from gitops.Object, written ...*yaml.Node) export {
	provider := yamlnode.FromValue(map[string]any{
		"apiVersion": from.APIVersion,
		"kind":       from.Kind,
		"name":       from.Name(),
		"namespace":  cmp.Or(from.Namespace(), "default"),
	})
	e := export{name: from.Name()}
	for i, input := range written {
		id := cmp.Or(yamlnode.Get(input, "id"), stubID(fmt.Sprint(from, " ", i)))
		e.inputs = append(e.inputs, s.With(s.With(input, "id", id), "provider", provider))
	}
	return e
}

// stubID makes up an input's id, which only the cluster knows. Like a real one, it is a checksum in decimal digits.
func stubID(of string) *yaml.Node {
	return yamlnode.NewString(strconv.FormatUint(uint64(adler32.Checksum([]byte(of))), 10))
}

// permute returns each combination of one input from each export. It returns none if some export is not known.
func (s *set) permute(exports []export) ([]*yaml.Node, error) {
	if len(exports) == 0 || len(s.providers.gaps) > 0 {
		return nil, nil
	}
	// A static provider has one input, so only the first export may have several.
	if len(exports[0].inputs) > maxPermutations {
		const message = "the inputs have more than Flux Operator's limit of 10,000 permutations"
		return nil, s.Invalid(s.Spec("inputStrategy"), message)
	}
	var permutations []*yaml.Node
	for i, first := range exports[0].inputs {
		permutation := s.MadeFrom(first, yamlnode.MappingOf(keyOf(exports[0].name), first))
		for _, other := range exports[1:] {
			permutation = s.With(permutation, keyOf(other.name), other.inputs[0])
		}
		permutation = s.With(permutation, "id", stubID(fmt.Sprint(s.Object, " permutation ", i)))
		if err := s.SpendBytes(s.Spec("inputStrategy"), fill.SizeOf(permutation)); err != nil {
			return nil, err
		}
		permutations = append(permutations, permutation)
	}
	return permutations, nil
}

// keyOf returns the key under which a permutation has the input from the named object.
func keyOf(name string) string { return strings.ReplaceAll(fill.Slug(name, 0, false), "-", "_") }

// withoutInputs revises the finding of a template that fails in a set without inputs.
// A missing key is only unchecked, since an overlay may be meant to add the inputs.
func (s *set) withoutInputs(why finding.Finding) finding.Finding {
	if !strings.Contains(why.Message(), "has no entry for key") {
		return why
	}
	const message = "the templates read inputs and the set has none, so their objects were not checked"
	return s.Unchecked(s.Get("spec"), message)
}
