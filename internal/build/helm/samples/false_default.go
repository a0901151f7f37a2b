package samples

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// textName matches a key whose value is likely a string. No boolean field of Kubernetes ends in one of these words.
var textName = lazy.Regexp(`(?i)(?:address|class|domain|file|host|name|path|url)$`)

// TextForFalse returns a string for a path whose default is false, as in "ingressClass: false". It is ok only where
// that false means "no text", so that true would be nonsense. That is so if the value is tested, and then
// given to tpl or printed into a field that is named like a string.
func (s *Set) TextForFalse(path []string) (_ string, ok bool) {
	u := s.usageAt(path)
	isTextField := func(d destination) bool {
		return len(d.keys) > 0 && !d.takesAnyText() && textName().MatchString(d.keys[len(d.keys)-1])
	}
	isPrintedAsText := textName().MatchString(path[len(path)-1]) && slices.ContainsFunc(u.destinations, isTextField)
	isTemplated := u.has(reads.Templated) && !u.has(reads.Encoded) && !u.isGivenTo("toString", "print", "printf")
	if !u.has(reads.Tested) || u.has(reads.TypeTested) || !isPrintedAsText && !isTemplated {
		return "", false
	}
	for _, sample := range append(s.fromFields(path), samplesOf(MadeUp, yamlnode.NewString(idOf(path)))...) {
		if sample.Value.Tag == yamlnode.StringTag && s.passesSchemas(path, sample.Value) {
			return sample.Value.Value, true
		}
	}
	return "", false
}
