package secret

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Masker hides the values of its sets, and whatever stands where a password does, in any escaping.
// One without sets does only the latter.
type Masker []*Set

// Mask is for a sentence or a name. In those, "password: required" gives no password.
func (m Masker) Mask(text string) string {
	return replace(text, m.find(text, inSentence), func(string) string { return Masked })
}

// MaskData is for a value or a file of the user's.
func (m Masker) MaskData(text string) string {
	return replace(text, m.find(text, inData), func(string) string { return Masked })
}

// MaskLines is MaskData, but each line stays a line.
func (m Masker) MaskLines(text string) string {
	return replace(text, m.find(text, inData), maskEachLine)
}

func maskEachLine(hidden string) string {
	return Masked + strings.Repeat("\n"+Masked, strings.Count(hidden, "\n"))
}

// MaskResource masks each part of an object's identity.
func (m Masker) MaskResource(r *finding.Resource) *finding.Resource {
	mask := func(key, text string) string { return m.For(Field{key, text}).Mask(text) }
	return &finding.Resource{
		APIVersion: mask("apiVersion", r.APIVersion),
		Kind:       mask("kind", r.Kind),
		Namespace:  mask("namespace", r.Namespace),
		Name:       mask("name", r.Name),
	}
}

// For leaves out the sets whose values a field has only by chance.
func (m Masker) For(field Field) Masker {
	return slices.DeleteFunc(slices.Clone(m), func(s *Set) bool { return s.spared != nil && s.FindIn(field) == nil })
}

// HidesPartOf reports whether a span's excerpt has any of a secret, which may start or end outside it.
func (m Masker) HidesPartOf(span yamltext.Span) bool {
	const linesAround, bytesAround = 3, 2048
	body := span.Document.Body()
	from, to := span.ExcerptRange()
	start, end := from, to
	for breaks := 0; start > max(0, from-bytesAround) && breaks <= linesAround; start-- {
		if body[start-1] == '\n' {
			breaks++
		}
	}
	for breaks := 0; end < min(len(body), to+bytesAround) && breaks <= linesAround; end++ {
		if body[end] == '\n' {
			breaks++
		}
	}
	overlaps := func(s stretch) bool { return start+s.from < to && from < start+s.to }
	return slices.ContainsFunc(m.find(string(body[start:end]), inData), overlaps)
}

// find gives the stretches to hide, in the order of their starts. They may overlap.
func (m Masker) find(text string, within setting) (found []stretch) {
	// Most texts are names, which only a set's value could be in.
	hasValues := slices.ContainsFunc(m, func(s *Set) bool { return len(s.values) > 0 })
	hasPlaces := within == inData || strings.ContainsAny(text, `@=%"\&`) || strings.Contains(text, privateKeyMark)
	if !hasValues && !hasPlaces {
		return nil
	}
	hasSpaces := slices.ContainsFunc(m, func(s *Set) bool { return s.hasSpaces })
	for _, r := range readingsOf(text, hasSpaces) {
		var inReading []stretch
		if !r.isRespaced {
			inReading = passwordPlaces(r.text, within)
		}
		for _, set := range m {
			inReading = append(inReading, set.in(r.text)...)
		}
		for _, s := range inReading {
			found = append(found, r.original(s))
		}
	}
	slices.SortFunc(found, byStart)
	return found
}

// replace takes stretches that overlap as one.
func replace(text string, hidden []stretch, mask func(hidden string) string) string {
	if len(hidden) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for len(hidden) > 0 {
		s := hidden[0]
		for hidden = hidden[1:]; len(hidden) > 0 && hidden[0].from < s.to; hidden = hidden[1:] {
			s.to = max(s.to, hidden[0].to)
		}
		masked.WriteString(text[done:s.from] + mask(text[s.from:s.to]))
		done = s.to
	}
	return masked.String() + text[done:]
}
