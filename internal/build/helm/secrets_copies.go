package helm

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// listNamesInData has the keys that the actions in the Secrets' data name. They tell a value that a function has changed on its way there.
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

func (r *rendering) isNamedInData(s *setting) bool { return s.isNamedIn(r.namesInData()) }

// isNamedIn reports whether the setting is a single value, and the names have its key and its parent's.
func (s *setting) isNamedIn(names templates.Names) bool {
	isUnnamed := func(key string) bool { return !names[key] }
	return s.node().Kind == yaml.ScalarNode && !slices.ContainsFunc(s.keys[max(0, len(s.keys)-2):], isUnnamed)
}

// listCopiedSecrets has the values that go both into a Secret and into another object, as they stand in the latter.
func (r *rendering) listCopiedSecrets() (copies []string) {
	secrets := r.secretEverywhere()
	if secrets == nil {
		return nil
	}
	for _, s := range secrets {
		for _, spelling := range spellingsOf(s.node()) {
			if slices.ContainsFunc(r.documents, func(d *document) bool { return d.kind != "Secret" && d.writes(s, spelling) }) {
				copies = append(append(copies, spelling), secret.Lines(spelling)...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(append(copies, r.reshapedCopies(secrets)...))))
}

// secretEverywhere lists the settings that stay secret outside Secrets too. A part of a Secret's text may be
// as ordinary as the host in an address, so it counts only if its name, its look or its place is a password's.
func (r *rendering) secretEverywhere() (secrets []*setting) {
	if r.secretTexts() == nil && !slices.ContainsFunc(r.given, func(tree *valuesTree) bool { return tree.secret }) {
		return nil
	}
	known := map[string]bool{}
	for _, text := range r.secretTexts() {
		known[strings.TrimSpace(text)] = true
		for _, password := range secret.PasswordsWithin(text) {
			known[password] = true
		}
	}
	for _, s := range r.settings() {
		own := strings.TrimSpace(yamlnode.Text(s.node()))
		if len(own) < secret.ShortestMasked || s.node().Tag == yamlnode.BoolTag {
			continue
		}
		if s.tree.secret || known[own] || (hasSecretName(s) || secret.LooksLikePassword(own)) && r.isSecret(s) {
			secrets = append(secrets, s)
		}
	}
	return secrets
}

// spellingsOf gives a value as an action writes it without any function. Helm prints a large number as 1.234567e+06.
func spellingsOf(value *yaml.Node) []string {
	spellings := []string{strings.TrimSpace(value.Value)}
	if number, err := strconv.ParseFloat(value.Value, 64); err == nil && value.Tag != yamlnode.StringTag {
		spellings = append(spellings, strconv.FormatFloat(number, 'e', -1, 64))
	}
	return spellings
}

// writes reports whether the document has a setting's text from an action that names one of its keys, and so not by chance.
func (d *document) writes(s *setting, text string) bool {
	firstLine, _, _ := strings.Cut(text, "\n")
	for at := 0; ; at += len(firstLine) {
		found := strings.Index(d.text[at:], firstLine)
		if found < 0 {
			return false
		}
		at += found
		q := search{names: templates.Names{}}
		trace(d.output, d.from+at).addNames(q.names)
		if q.namesAny(s.keys) {
			return true
		}
	}
}
