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

func public(location finding.Location) finding.Location {
	if location.Secrecy == finding.AsTextShows {
		location.Secrecy = finding.Public
	}
	return location
}

// secrecyOfTemplate judges by the text alone, since a template is no YAML.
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

// listSecretTexts has the data of the release's Secrets, both as printed and unescaped.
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
					texts = append(texts, secret.Readings(text)...)
				}
			}
		}
	}
	return texts
}

// listNamesInData has the keys that the actions in the Secrets' data name.
// They tell a value that a function has changed on its way there.
func (r *rendering) listNamesInData() templates.Names {
	names := templates.Names{}
	for _, d := range r.documents {
		if d.kind != "Secret" {
			continue
		}
		offset, inData := d.from, false
		for line := range strings.Lines(d.text) {
			if !strings.ContainsAny(line[:1], " #\r\n") {
				inData = strings.HasPrefix(line, "data:") || strings.HasPrefix(line, "stringData:")
			}
			if inData {
				// The last byte of a line's value is its action's, even if the template writes the key.
				trace(d.output, offset+max(0, len(strings.TrimRight(line, "\"'} \r\n"))-1)).addNames(names)
			}
			offset += len(line)
		}
	}
	return names
}

func (s *setting) hasSecretName() bool { return secret.HasSecretWord(s.key()) }

// isNamedIn reports whether the setting is a single value, and the names have its key and its parent's.
func (s *setting) isNamedIn(names templates.Names) bool {
	isUnnamed := func(key string) bool { return !names[key] }
	return s.node().Kind == yaml.ScalarNode && !slices.ContainsFunc(s.keys[max(0, len(s.keys)-2):], isUnnamed)
}

// isSecret reports whether a setting is known to be secret: it was given as such, a Secret's data is made from it, or has its text.
func (r *rendering) isSecret(s *setting) bool {
	if r.printed == nil { // a list that is asked for now would stay empty
		return s.tree.secret
	}
	own := strings.TrimSpace(yamlnode.Text(s.node()))
	hasOwn := func(text string) bool {
		return text == own || len(own) >= secret.ShortestMasked && strings.Contains(text, own)
	}
	return s.tree.secret || s.isNamedIn(r.namesInData()) || own != "" && slices.ContainsFunc(r.secretTexts(), hasOwn)
}

// listSecretInputs has the given values that go into a Secret, or may if the release has printed nothing.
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

// secretsWithin lists the secret values that a field holds, although it is no Secret's and another line is to blame for it.
func (r *rendering) secretsWithin(n *yaml.Node) (words []string) {
	readings := secret.Readings(n.Value)
	for _, s := range r.settings() {
		own := yamlnode.Text(s.node())
		holdsOwn := func(text string) bool { return strings.Contains(text, own) }
		isSecret := len(own) >= secret.ShortestMasked && (s.tree.secret || slices.Contains(r.secretTexts(), own))
		if isSecret && slices.ContainsFunc(readings, holdsOwn) {
			words = append(words, own)
		}
	}
	return words
}

// listSecretNames has the keys that the templates of Secrets name, and the definitions that those may include.
func (r *rendering) listSecretNames() templates.Names {
	names := templates.Names{}
	var partials []*templates.File
	type secrecyOf *templates.File // the search is slow, and releases share their templates
	for _, file := range r.templates() {
		mayBeSecret, _ := load.Once(r.input, secrecyOf(file), func() (bool, error) { return secret.MayBeIn([]byte(file.Text)), nil })
		if mayBeSecret {
			names.AddFile(file)
		} else {
			partials = append(partials, file)
		}
	}
	names.AddIncluded(partials)
	return names
}

// mayBeSecret is for a release that has printed nothing yet, where only the templates' text can tell.
func (r *rendering) mayBeSecret(s *setting) bool {
	// A template may write all of a mapping, and name none of its keys.
	return s.tree.secret || slices.ContainsFunc(s.keys, secret.HasSecretWord) || r.secretNames().HasAny(s.keys)
}

// sharesLineWithSecret looks at all settings on a line, of which a flow mapping has several.
func (r *rendering) sharesLineWithSecret(s *setting) bool {
	return slices.ContainsFunc(r.settings(), func(other *setting) bool {
		if other.tree.root != s.tree.root || other.node().Kind != yaml.ScalarNode || other.node().Line != s.step.Label().Line || other.node().Line == 0 {
			return false
		}
		return other.hasSecretName() || r.isSecret(other) || r.printed == nil && r.mayBeSecret(other)
	})
}

// maskedMessage is that of a failure, without the values that may be secret.
func (r *rendering) maskedMessage(failure *templates.Failure) string {
	if failure.Kind == templates.Demand && strings.Contains(failure.File.Text, failure.Message) {
		return failure.Message // the template spells all of it out
	}
	values := &secret.Set{}
	for _, s := range r.settings() {
		switch text := yamlnode.Text(s.node()); {
		case s.node().Tag == yamlnode.BoolTag || !r.mayBeSecret(s):
		case !s.hasSecretName() && isOnlyInNames(text, failure):
		case len(text) >= secret.ShortestMasked:
			values.Add(text)
		case secret.IsPasswordName(s.key()):
			values.AddWords(text)
		}
	}
	return secret.Masker{values}.Mask(failure.Message)
}

// dottedName matches the path of a value, and the usual name of a template.
var dottedName = lazy.Regexp(`[\w-]*(?:\.[\w-]+)+`)

// isOnlyInNames reports whether a failure's message has a text, and only within longer names that its template spells.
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
