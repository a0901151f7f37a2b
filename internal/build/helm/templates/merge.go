package templates

import (
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// mergeFunc is the type of sprig's mustMerge and mustMergeOverwrite.
type mergeFunc = func(into map[string]any, sources ...map[string]any) (any, error)

// merges maps each merge function to the one of sprig that does its work. None of them fails on two mappings.
var merges = map[string]string{
	"merge": "mustMerge", "mustMerge": "mustMerge",
	"mergeOverwrite": "mustMergeOverwrite", "mustMergeOverwrite": "mustMergeOverwrite",
}

// limitedMerge wraps one of sprig's merges so that it keeps to the limits. They cannot be checked beforehand,
// since a merge may make a cycle itself, which sprig would then follow until the stack overflows.
func (b *budget) limitedMerge(sprigs mergeFunc) mergeFunc {
	return func(into map[string]any, sources ...map[string]any) (any, error) {
		for _, source := range sources {
			if into == nil && source != nil {
				into = map[string]any{}
			}
			if err := b.step(callSteps); err != nil {
				return nil, err
			}
			if err := b.merge(sprigs, into, source, 0); err != nil {
				return nil, err
			}
		}
		return into, nil
	}
}

// merge descends into the mappings that both sides have, and leaves all other entries to sprig.
func (b *budget) merge(sprigs mergeFunc, into, from map[string]any, depth int) error {
	if depth > yamltext.MaxDepth {
		return errEndless
	}
	if err := b.step(len(from)); err != nil {
		return err
	}
	var nested []string
	for key, value := range from {
		if asMapping(into[key]) != nil && asMapping(value) != nil {
			nested = append(nested, key)
		}
	}
	slices.Sort(nested)
	others := maps.Clone(from)
	for _, key := range nested {
		delete(others, key)
	}
	if _, err := sprigs(into, others); err != nil {
		return err
	}
	for _, key := range nested {
		target := asMapping(into[key])
		if target == nil { // the merge has reached this mapping by another key too, and replaced the entry
			continue
		}
		if err := b.merge(sprigs, target, asMapping(from[key]), depth+1); err != nil {
			return err
		}
		if len(target) == 0 { // sprig replaces what is still empty
			into[key] = from[key]
		}
	}
	return nil
}

// asMapping returns nil for a value that is not a mapping.
func asMapping(value any) map[string]any {
	if values, isValues := value.(common.Values); isValues {
		return values
	}
	mapping, _ := value.(map[string]any)
	return mapping
}
