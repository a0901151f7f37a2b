package samples

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// maxSize bounds the bytes of a sample, which a report may have to show.
const maxSize = 4000

// usable keeps the samples that a user could set without editing them, and that a report may show.
func (s *Set) usable(path []string, samples []Sample) (kept []Sample) {
	for _, sample := range samples {
		if len(kept) == maxSamples {
			break
		}
		if sample.Value = s.cleaned(path, sample); sample.Value != nil && s.passesSchemas(path, sample.Value) {
			kept = distinct(append(kept, sample))
		}
	}
	return kept
}

// cleaned returns a sample's value without placeholders and secrets, or nil if the value does not suit the path.
func (s *Set) cleaned(path []string, sample Sample) *yaml.Node {
	switch sample.Basis {
	case Comment:
		sample.Value = withoutConflicts(without(isIncomplete, "", sample.Value))
	case CI:
		sample.Value = without(isDependent, "", sample.Value)
	}
	switch {
	case !s.hasType(path, sample) || len(yamlnode.AppendJSON(nil, sample.Value)) > maxSize:
		return nil
	case sample.Basis.IsChartsOwn():
		return withoutSecrets(path, sample.Value)
	case s.fitsTemplates(path, sample.Value):
		return sample.Value
	}
	return nil
}

// usableDefault returns a path's default without its secrets. It is nil if there is none that a report may show.
func (s *Set) usableDefault(path []string) *yaml.Node {
	fallback := s.DefaultAt(path)
	if fallback == nil || len(yamlnode.AppendJSON(nil, fallback)) > maxSize {
		return nil
	}
	return withoutSecrets(path, fallback)
}

// hasType reports whether a sample has the type that its path expects.
// An empty sample would test nothing, so it is rejected unless a template compares the path with it.
func (s *Set) hasType(path []string, sample Sample) bool {
	value := sample.Value
	fallback := s.DefaultAt(path)
	if yamlnode.IsEmpty(value) || value.Kind == yaml.ScalarNode && value.Value == "" && sample.Basis != Literal {
		return false
	}
	if sample.Basis == Schema || sample.Basis == CI {
		return true
	}
	if f := s.formAt(path); f != unknown && f != formOf(value) {
		return sample.Basis == Comment && s.usageAt(path).has(reads.TypeTested)
	}
	if formOf(fallback) != scalar || fallback.Value == "" {
		return true
	}
	if sample.Basis.IsChartsOwn() { // a number may also be a percentage, or the name of a port
		return (fallback.Tag == yamlnode.BoolTag) == (value.Tag == yamlnode.BoolTag)
	}
	return fallback.Tag == value.Tag
}

var (
	// placeholder matches text that its reader must replace, or choose from.
	placeholder = lazy.Regexp(`\.\.\.|…|\*\*\*|(?:^|[^?P])<\w[^<>]*>|(?i:\bx{3,}\b|\byour[-_ ]|\breplace[-_ ]?me\b)|` +
		`^\[.*\]$|^\$\{?[A-Z_]+\}?$|^\w+(?: ?\| ?\w+)+$`)
	// dependent matches an action that may need other values or templates than the chart has.
	dependent = lazy.Regexp(`\{\{[^}]*(?:include|template|\.Values|\.Files)\b`)
)

// isIncomplete reports whether a scalar in a comment's example is left for the user to fill in.
func isIncomplete(key string, n *yaml.Node) bool {
	return yamlnode.IsNull(n) || n.Value == "" && isEssential(key) ||
		placeholder().MatchString(n.Value) || placeholder().MatchString(key) || isDependent(key, n)
}

func isDependent(_ string, n *yaml.Node) bool { return dependent().MatchString(n.Value) }

// without returns a copy of a node without each list item that contains an unwanted scalar.
// It returns nil if there is such a scalar outside the lists, or if nothing is left.
func without(isUnwanted func(key string, n *yaml.Node) bool, key string, n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.ScalarNode && isUnwanted(key, n) {
		return nil
	}
	if len(n.Content) == 0 {
		return n
	}
	kept := &yaml.Node{Kind: n.Kind, Tag: n.Tag}
	for _, item := range yamlnode.Items(n) {
		if item = without(isUnwanted, "", item); item != nil {
			kept.Content = append(kept.Content, item)
		}
	}
	for key, value := range yamlnode.Entries(n) {
		if value = without(isUnwanted, key, value); value == nil {
			return nil
		}
		yamlnode.Put(kept, key, value)
	}
	if len(kept.Content) == 0 {
		return nil
	}
	return kept
}

// StubPassword replaces each password in a sample. It is also valid base64.
const StubPassword = "changeme"

// token matches a long run of letters and digits, which may be a key whatever its name.
var token = lazy.Regexp(`[A-Za-z0-9+=_]{20,}|-----BEGIN`)

// withoutSecrets returns a copy of a value in which StubPassword replaces each value that is named like a password.
// It returns nil if any other part may be secret.
func withoutSecrets(path []string, n *yaml.Node) *yaml.Node {
	holder := yamlnode.MappingOf(path[len(path)-1], yamlnode.Detach(n))
	values, _ := secret.Within(holder)
	for _, value := range values {
		if strings.Contains(value.Value, "\n") { // a single word cannot replace a manifest or a configuration
			return nil
		}
		yamlnode.SetText(value, StubPassword)
	}
	if mayBeSecret(holder, slices.ContainsFunc(path, secret.HasSecretWord)) {
		return nil
	}
	return holder.Content[1]
}

func mayBeSecret(n *yaml.Node, isBelowSecret bool) bool {
	for key, value := range yamlnode.Entries(n) {
		if mayBeSecret(value, isBelowSecret || secret.HasSecretWord(key)) {
			return true
		}
	}
	holdsOne := func(item *yaml.Node) bool { return mayBeSecret(item, isBelowSecret) }
	if secret.Is(n) || slices.ContainsFunc(yamlnode.Items(n), holdsOne) {
		return true
	}
	text := yamlnode.Text(n)
	isToken := func(run string) bool { return secret.LooksLikePassword(run) || strings.HasPrefix(run, "-") }
	return isBelowSecret && secret.LooksLikePassword(text) ||
		slices.ContainsFunc(token().FindAllString(text, -1), isToken) ||
		secret.Masker{}.MaskData(text) != text
}
