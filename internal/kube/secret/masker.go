package secret

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Masker hides the values of its sets, and any text whose context marks it as a password, however they are escaped.
// A Masker without sets does only the latter.
type Masker []*Set

// Mask masks prose or a name, in which "password: required" contains no password.
func (m Masker) Mask(text string) string {
	return replace(text, m.find(text, inSentence), func(string) string { return Masked })
}

// MaskData masks a value or a file of the user's.
func (m Masker) MaskData(text string) string {
	return replace(text, m.find(text, inData), func(string) string { return Masked })
}

// MaskLines is like MaskData, but keeps the number of lines.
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

// For returns the masker for one field. It leaves out the sets whose values the field has only by coincidence.
func (m Masker) For(field Field) Masker {
	return slices.DeleteFunc(slices.Clone(m), func(s *Set) bool { return s.exempted != nil && s.FindIn(field) == nil })
}

// HidesPartOf reports whether a span's excerpt contains any part of a secret, which may start or end outside it.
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
	overlaps := func(r byteRange) bool { return start+r.from < to && from < start+r.to }
	return slices.ContainsFunc(m.find(string(body[start:end]), inData), overlaps)
}

// find returns the ranges to hide, sorted by their starts. They may overlap.
func (m Masker) find(text string, within textKind) (found []byteRange) {
	// Most texts are names, in which only a set's value could be found.
	hasValues := slices.ContainsFunc(m, func(s *Set) bool { return len(s.values) > 0 })
	mayHavePassword := within == inData || strings.ContainsAny(text, `@=%"\&`) || strings.Contains(text, privateKeyMark)
	if !hasValues && !mayHavePassword {
		return nil
	}
	hasSpaces := slices.ContainsFunc(m, func(s *Set) bool { return s.hasSpaces })
	for _, d := range decodingsOf(text, hasSpaces) {
		var inDecoding []byteRange
		if !d.isRespaced {
			inDecoding = findPasswords(d.text, within)
		}
		for _, set := range m {
			inDecoding = append(inDecoding, set.findLiteral(d.text)...)
		}
		for _, r := range inDecoding {
			found = append(found, d.original(r))
		}
	}
	slices.SortFunc(found, byStart)
	return found
}

// replace passes each hidden range through mask. The ranges must be sorted, and overlapping ones are merged.
func replace(text string, hidden []byteRange, mask func(hidden string) string) string {
	if len(hidden) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for len(hidden) > 0 {
		r := hidden[0]
		for hidden = hidden[1:]; len(hidden) > 0 && hidden[0].from < r.to; hidden = hidden[1:] {
			r.to = max(r.to, hidden[0].to)
		}
		masked.WriteString(text[done:r.from] + mask(text[r.from:r.to]))
		done = r.to
	}
	return masked.String() + text[done:]
}
