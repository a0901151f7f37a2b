package explore

import (
	"maps"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
)

const (
	// shrinkingSteps bounds the shrinking of all of a chart's faults.
	shrinkingSteps = 30_000_000
	// maxCuts bounds the trials that shrink the values of one fault's settings.
	maxCuts = 16
)

// shrinkFaults returns each fault with its smallest variant.
// Once the steps run out, each remaining fault keeps the variant that found it.
func (s *search) shrinkFaults() (faults []Fault, allShrunk bool) {
	limit := s.steps.Load() + shrinkingSteps
	allShrunk = true
	for names := range slices.Chunk(s.faultNames, batchSize) {
		allShrunk = allShrunk && s.isWithin(limit)
		faults = append(faults, parallel.Map(names, func(name string) Fault {
			t := s.faults[name]
			if allShrunk {
				t = s.shrink(t, name)
			}
			return Fault{Name: name, Variant: t.Variant}
		})...)
	}
	return faults, allShrunk
}

// shrink keeps the heavy templates off while it can, and only at the end tries without the switches for that.
func (s *search) shrink(t *trial, fault string) *trial {
	t = s.shrinkValues(s.shrinkParts(t, fault, s.turnsOffHeavy), fault)
	return s.shrinkParts(t, fault, func(part Variant) bool { return !s.turnsOffHeavy(part) })
}

// shrinkParts removes ever smaller runs of a variant's parts, as long as the fault still shows.
// It never removes a part for which stays is true.
func (s *search) shrinkParts(t *trial, fault string, stays func(Variant) bool) *trial {
	var fixed Variant
	var parts []Variant
	for _, part := range t.parts() {
		if stays(part) {
			fixed = fixed.with(part)
		} else {
			parts = append(parts, part)
		}
	}
	for length := len(parts); length > 0; {
		before := len(parts)
		for from := 0; from < len(parts) && s.ctx.Err() == nil; {
			rest := slices.Concat(parts[:from], parts[min(from+length, len(parts)):])
			if smaller := s.try(fixed.with(rest...)); slices.Contains(smaller.Faults, fault) {
				t = smaller
				parts = rest
			} else {
				from += length
			}
		}
		if length > 1 {
			length = (length + 1) / 2
		} else if len(parts) == before { // a part that has gone may have been the only reason for another
			break
		}
	}
	return t
}

// shrinkValues makes each setting smaller, as long as that shows the fault and no other.
func (s *search) shrinkValues(t *trial, fault string) *trial {
	left := maxCuts
	for i := range t.Settings {
		for cuts := s.smallerThan(t.Settings[i]); len(cuts) > 0 && left > 0; left-- {
			smaller := s.try(t.with(variantOf(cuts[0])))
			cuts = cuts[1:]
			if slices.Contains(smaller.Faults, fault) && len(smaller.Faults) <= len(t.Faults) {
				t = smaller
				cuts = s.smallerThan(smaller.Settings[i])
			}
		}
	}
	return t
}

// smallerThan returns the chart's own smaller samples for a setting's path, and then the setting's cuts.
func (c Chart) smallerThan(setting Setting) (smaller []Setting) {
	if setting.owner != nil {
		return nil
	}
	for _, change := range c.changesAt(setting.Path, c.Values) {
		other := change.Settings[0]
		if change.size() == 1 && other.Kind == FromChart && sizeOf(other.Value) < sizeOf(setting.Value) {
			smaller = append(smaller, other)
		}
	}
	slices.SortStableFunc(smaller, func(a, b Setting) int { return sizeOf(a.Value) - sizeOf(b.Value) })
	smaller = smaller[:min(len(smaller), maxCuts/4)]
	for _, value := range cutsOf(setting.Value) {
		smaller = append(smaller, Setting{Path: setting.Path, Value: value, Kind: setting.Kind})
	}
	return smaller
}

// cutsOf returns copies of a collection that each lack one member.
// The other members stay whole, since a part of a member may be nonsense.
func cutsOf(value any) (cuts []any) {
	if list, _ := value.([]any); len(list) > 1 {
		for i := range slices.Backward(list) {
			cuts = append(cuts, slices.Concat(list[:i], list[i+1:]))
		}
	}
	if mapping, _ := value.(map[string]any); len(mapping) > 1 {
		for _, key := range slices.Backward(sortedKeys(mapping)) {
			rest := maps.Clone(mapping)
			delete(rest, key)
			cuts = append(cuts, rest)
		}
	}
	return cuts
}
