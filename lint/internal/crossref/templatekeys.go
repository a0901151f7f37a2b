package crossref

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/operator"
	"github.com/slipway-krm/slipway/lint/internal/secretkeys"
)

// templatePaths lead from an ExternalSecret's template to the texts that are executed with its keys.
var templatePaths = [][]string{
	{"data"}, {"metadata", "labels"}, {"metadata", "annotations"}, {"templateFrom", "*", "literal"},
}

// checkTemplateKeys finds the keys that an ExternalSecret's templates read, and that none of its sources can give.
func checkTemplateKeys(s *check.Subject) {
	spec := secretkeys.ExternalSpec(s.Object)
	template := yamlnode.Get(spec, "target", "template")
	if template == nil || s.Unfinished {
		return
	}
	lookup := lookupInNamespace(s)
	fetched := secretkeys.Fetched(spec, lookup)
	if len(fetched) == 0 { // it is a patch, or is refused
		return
	}
	for _, path := range templatePaths {
		yamlnode.Select(template, path, func(texts *yaml.Node) {
			yamlnode.Walk(texts, func(_ string, n *yaml.Node) bool {
				checkTemplate(s, yamlnode.Text(n), n, fetched)
				return true
			})
		})
	}
	yamlnode.Select(template, []string{"templateFrom", "*", "configMap"}, func(from *yaml.Node) {
		configMap := lookup(reftable.ConfigMap, yamlnode.TextAt(from, "name"))
		yamlnode.Select(from, []string{"items", "*", "key"}, func(key *yaml.Node) {
			checkTemplate(s, yamlnode.TextAt(configMap, "data", key.Value), key, fetched)
		})
	})
}

// checkTemplate checks one template. It reports on at, which is the node that holds the text or refers to it.
func checkTemplate(s *check.Subject, text string, at *yaml.Node, fetched secretkeys.Set) {
	if !strings.Contains(text, "{{") {
		return
	}
	reads, err := secretkeys.Reads(text)
	if err != nil && !s.IsOpaque(text) && !placeholder.In(text, placeholder.Variable) {
		// The parser's own words are left out, since they may quote a secret.
		// It is no error, since a flag of the controller can change the braces.
		help := `check its braces, and read a key that has a hyphen as {{ index . "the-key" }}`
		const message = "the template does not parse, so External Secrets writes no Secret"
		s.Add(s.Finding(operator.LikelyRefused, at, message).WithHelp(help))
	}
	lacking := slices.DeleteFunc(reads, func(read secretkeys.Read) bool { return fetched.MayHave(read.Key) })
	for _, read := range lacking {
		f := s.Finding(missingKey, at, "the template reads the key %q, which neither data nor dataFrom gives", read.Key)
		if at.Value == text {
			f = f.OnSubstring(finding.Substring{Value: text, From: read.At, To: read.At + len(read.Key)})
		}
		s.Add(f.WithHelp(suggestKey(read.Key, fetched)))
	}
}
