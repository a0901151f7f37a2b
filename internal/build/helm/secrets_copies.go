package helm

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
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

func (r *rendering) isNamedInData(s *setting) bool {
	isUnnamed := func(key string) bool { return !r.namesInData()[key] }
	return s.node().Kind == yaml.ScalarNode && !slices.ContainsFunc(s.keys[max(0, len(s.keys)-2):], isUnnamed)
}

// listCopiedSecrets has the values that go both into a Secret and into another object, as they stand in the latter.
// A part of a Secret's text, such as the host in an address, counts only if it is named like a password.
func (r *rendering) listCopiedSecrets() (copies []string) {
	if r.secretTexts() == nil && !slices.ContainsFunc(r.given, func(tree *valuesTree) bool { return tree.secret }) {
		return nil
	}
	for _, s := range r.settings() {
		own := strings.TrimSpace(yamlnode.Text(s.node()))
		if len(own) < shortestSecret || s.node().Tag == yamlnode.BoolTag {
			continue
		}
		isWhole := func(text string) bool { return strings.TrimSpace(text) == own }
		if !s.tree.secret && !slices.ContainsFunc(r.secretTexts(), isWhole) && (!hasSecretName(s) || !r.isSecret(s)) {
			continue
		}
		for _, spelling := range []string{own, base64.StdEncoding.EncodeToString([]byte(yamlnode.Text(s.node())))} {
			if slices.ContainsFunc(r.documents, func(d *document) bool { return d.kind != "Secret" && d.writes(s, spelling) }) {
				copies = append(copies, spelling)
			}
		}
	}
	return copies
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
