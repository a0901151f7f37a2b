package helm

import (
	"slices"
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

// listCopiedSecrets has the secret values that go into objects other than Secrets, and what functions make of them there.
func (r *rendering) listCopiedSecrets() (copies []string) {
	secrets := r.secretEverywhere()
	if secrets == nil {
		return nil
	}
	values, byValue := &secret.Set{}, map[string][]*setting{}
	for _, s := range secrets {
		value := strings.TrimSpace(s.node().Value)
		values.Add(value)
		byValue[value] = append(byValue[value], s)
	}
	for _, d := range r.documents {
		if d.kind == "Secret" {
			continue
		}
		for _, match := range values.Find(d.text) {
			if d.writes(byValue[match.Value], match.At) {
				copies = append(copies, match.Value)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(append(copies, r.reshapedCopies(secrets, values)...))))
}

// secretEverywhere lists the settings that stay secret outside Secrets too. A part of a Secret's text may be
// as ordinary as the host in an address, so it counts only if its name, its look or its place is a password's.
func (r *rendering) secretEverywhere() (secrets []*setting) {
	if r.printed == nil {
		return nil
	}
	known := map[string]bool{}
	for _, text := range r.secretTexts() {
		known[strings.TrimSpace(text)] = true
		for _, password := range secret.PasswordsWithin(text) {
			known[password] = true
		}
	}
	isCommon := secret.CommonWords(r.printed.Documents())
	for _, s := range r.settings() {
		own := strings.TrimSpace(yamlnode.Text(s.node()))
		switch {
		case s.node().Tag == yamlnode.BoolTag:
		case secret.IsPasswordName(s.key()) && secret.MayBePassword(own) && !isCommon(own):
			secrets = append(secrets, s)
		case len(own) < secret.ShortestMasked:
		case s.tree.secret, known[own], len(known) > 0 && (hasSecretName(s) || secret.LooksLikePassword(own)) && r.isSecret(s):
			secrets = append(secrets, s)
		}
	}
	return secrets
}

// writes reports whether the text at an offset is from an action that names a key of one of the settings,
// and so not there by chance.
func (d *document) writes(settings []*setting, at int) bool {
	q := search{names: templates.Names{}}
	trace(d.output, d.from+at).addNames(q.names)
	return slices.ContainsFunc(settings, func(s *setting) bool { return q.namesAny(s.keys) })
}
