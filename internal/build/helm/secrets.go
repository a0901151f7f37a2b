package helm

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// public lets a report show a location's line, unless it is already known to be secret.
func public(location finding.Location) finding.Location {
	if location.Secrecy == finding.DecidedByText {
		location.Secrecy = finding.Public
	}
	return location
}

// secrecyOfTemplate judges a template's line by its text alone, since a template is not YAML.
func secrecyOfTemplate(location finding.Location) finding.Secrecy {
	if location.Span.Document == nil || secret.MayBeIn(location.Span.Document.Body()) {
		return finding.Secret
	}
	// A quoted text on such a line may be a default for a password.
	if line := location.Span.Excerpt().Text; secret.HasSecretWord(line) && strings.Contains(line, `"`) {
		return finding.Secret
	}
	return finding.Public
}

// listSecretTexts lists the data of the release's Secrets, both as printed and decoded.
func (r *rendering) listSecretTexts() (texts []string) {
	for _, document := range r.printed.Documents() {
		if !document.Mentions("Secret") && !document.Mentions("stringData") {
			continue
		}
		parsed := manifest.Parse(document)
		if parsed.Root == nil {
			texts = append(texts, string(document.Body()))
		}
		for _, object := range parsed.Objects {
			if secret.Is(object.Node) {
				for _, text := range secret.Data(object.Node) {
					texts = append(texts, secret.Decodings(text)...)
				}
			}
		}
	}
	return texts
}

// listNamesInData returns the keys that the actions in the Secrets' data name.
// These identify a secret value even if a function has changed it on its way into the Secret.
func (r *rendering) listNamesInData() templates.Names {
	names := templates.Names{}
	for _, d := range r.documents {
		if d.kind != "Secret" {
			continue
		}
		offset := d.from
		inData := false
		for line := range strings.Lines(d.text) {
			if !strings.ContainsAny(line[:1], " #\r\n") {
				inData = strings.HasPrefix(line, "data:") || strings.HasPrefix(line, "stringData:")
			}
			if inData {
				// The last byte of a line's value comes from its action, even if the key is literal text.
				originIn(d.output, offset+max(0, len(strings.TrimRight(line, "\"'} \r\n"))-1)).addNames(names)
			}
			offset += len(line)
		}
	}
	return names
}

func (s *setting) hasSecretName() bool { return secret.HasSecretWord(s.key()) }

// isNamedIn reports whether the setting is a scalar, and the names include both its key and its parent's.
func (s *setting) isNamedIn(names templates.Names) bool {
	isUnnamed := func(key string) bool { return !names[key] }
	return s.node().Kind == yaml.ScalarNode && !slices.ContainsFunc(s.keys[max(0, len(s.keys)-2):], isUnnamed)
}

// isSecret reports whether a setting is known to be secret.
// That is so if it was given as a secret, or if a Secret's data is made from it or contains its text.
func (r *rendering) isSecret(s *setting) bool {
	if r.printed == nil { // the lists below are made only once, and would now stay empty
		return s.tree.secret
	}
	own := strings.TrimSpace(yamlnode.Text(s.node()))
	hasOwn := func(text string) bool {
		return text == own || len(own) >= secret.MinMaskedLength && strings.Contains(text, own)
	}
	return s.tree.secret || s.isNamedIn(r.namesInData()) || own != "" && slices.ContainsFunc(r.secretTexts(), hasOwn)
}

// listSecretInputs lists the given values that go into a Secret. If nothing was printed, it lists those that may.
func (r *rendering) listSecretInputs() (values []string) {
	mayPrintSecret := r.built.Postponed.HasWord("Secret") || r.built.Postponed.HasWord("stringData")
	for _, s := range r.settings() {
		text := yamlnode.Text(s.node())
		if !s.isGiven() || text == "" || s.node().Tag == yamlnode.BoolTag {
			continue
		}
		if mayPrintSecret || r.isSecret(s) || r.printed == nil && r.mayBeSecret(s) {
			values = append(values, text)
		}
	}
	return values
}

// secretsWithin lists the secret values that a field contains.
// They must be masked even if the field is not in a Secret and is reported at another line.
func (r *rendering) secretsWithin(n *yaml.Node) (words []string) {
	readings := secret.Decodings(n.Value)
	for _, s := range r.settings() {
		own := yamlnode.Text(s.node())
		holdsOwn := func(text string) bool { return strings.Contains(text, own) }
		isSecret := len(own) >= secret.MinMaskedLength && (s.tree.secret || slices.Contains(r.secretTexts(), own))
		if isSecret && slices.ContainsFunc(readings, holdsOwn) {
			words = append(words, own)
		}
	}
	return words
}

// listSecretNames returns the keys named in the templates that may write Secrets, or in what those may include.
func (r *rendering) listSecretNames() templates.Names {
	names := templates.Names{}
	var partials []*templates.File
	type secrecyOf *templates.File // the search is slow, and releases share their templates
	for _, file := range r.templates() {
		mayBeSecret, _ := load.Once(r.input, secrecyOf(file), func() (bool, error) {
			return secret.MayBeIn([]byte(file.Text)), nil
		})
		if mayBeSecret {
			names.AddFile(file)
		} else {
			partials = append(partials, file)
		}
	}
	names.AddIncluded(partials)
	return names
}

// mayBeSecret judges a setting by its keys and the templates' text, so it works even if nothing was printed.
func (r *rendering) mayBeSecret(s *setting) bool {
	// A template may write all of a mapping, and name none of its keys.
	return s.tree.secret || slices.ContainsFunc(s.keys, secret.HasSecretWord) || r.secretNames().HasAny(s.keys)
}

// sharesLineWithSecret reports whether any setting on the line of s may be secret. A flow mapping has several.
func (r *rendering) sharesLineWithSecret(s *setting) bool {
	return slices.ContainsFunc(r.settings(), func(other *setting) bool {
		n := other.node()
		isOnLine := other.tree.root == s.tree.root && n.Line != 0 && n.Line == s.step.Label().Line
		if !isOnLine || n.Kind != yaml.ScalarNode {
			return false
		}
		return other.hasSecretName() || r.isSecret(other) || r.printed == nil && r.mayBeSecret(other)
	})
}

// maskedMessage returns a failure's message, with the values that may be secret masked.
func (r *rendering) maskedMessage(failure *templates.Failure) string {
	if failure.Kind == templates.Refusal && strings.Contains(failure.File.Text, failure.Message) {
		return failure.Message // all of it is literal text of the template
	}
	values := &secret.Set{}
	for _, s := range r.settings() {
		switch text := yamlnode.Text(s.node()); {
		case s.node().Tag == yamlnode.BoolTag || !r.mayBeSecret(s):
		case !s.hasSecretName() && isOnlyInNames(text, failure):
		case len(text) >= secret.MinMaskedLength:
			values.Add(text)
		case secret.IsPasswordName(s.key()):
			values.AddWords(text)
		}
	}
	return secret.Masker{values}.Mask(failure.Message)
}

// dottedName matches the path of a value, and the usual name of a template.
var dottedName = lazy.Regexp(`[\w-]*(?:\.[\w-]+)+`)

// isOnlyInNames reports whether a text occurs in a failure's message, but only within longer dotted names
// that the template itself contains.
func isOnlyInNames(text string, failure *templates.Failure) bool {
	if !strings.Contains(failure.Message, text) {
		return false
	}
	inNames := 0
	for _, name := range dottedName().FindAllString(failure.Message, -1) {
		if name != text && strings.Contains(failure.File.Text, name) {
			inNames += strings.Count(name, text)
		}
	}
	return inNames == strings.Count(failure.Message, text)
}
