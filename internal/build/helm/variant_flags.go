package helm

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/shell"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Describe says how to repeat the variant with Helm.
func (v *Variant) Describe() finding.Variant {
	r := v.rendering
	inFile, bySet := splitBySet(v.Changes.Settings)
	described := finding.Variant{
		Chart:       filepath.Clean(r.Chart),
		Values:      yamlnode.AppendJSON(nil, r.maskedValues(v.Changes.Settings)),
		ReleaseName: v.Changes.ReleaseName,
	}
	for path, value := range leavesOf(r.maskedValues(bySet)) {
		described.Set = append(described.Set, path+"="+value.Value)
	}
	if v.Changes.VersionMetadata != "" && len(r.members) > 0 {
		described.ChartVersion = r.members[0].processed.Metadata.Version
	}
	described.FoundWith = noteOn(described, flagsFor(r.maskedValues(inFile), described.Set))
	return described
}

func noteOn(v finding.Variant, flags string) string {
	var parts []string
	if flags != "" {
		parts = append(parts, flags)
	}
	if v.ReleaseName != "" {
		parts = append(parts, "the release name "+v.ReleaseName)
	}
	if v.ChartVersion != "" {
		parts = append(parts, "the chart version "+v.ChartVersion)
	}
	note := "found with " + cmp.Or(strings.Join(parts, " and "), "the chart's defaults")
	if len(v.Set) > 0 {
		note += "; in a file of values, the number would be a float"
	}
	if strings.Contains(flags, secret.Masked) {
		note += "; " + secret.Masked + " hides a value that may be secret"
	}
	return note
}

// flagsFor formats some values and some entries of --set as flags of Helm.
func flagsFor(values *yaml.Node, set []string) string {
	var flags, entries []string
	for path, value := range leavesOf(values) {
		if !survivesSet(value) {
			entries = nil
			flags = []string{"--set-json " + shell.QuoteText(string(yamlnode.AppendJSON(nil, values)))}
			break
		}
		entries = append(entries, path+"="+value.Value)
	}
	if entries = append(entries, set...); len(entries) > 0 {
		flags = append(flags, "--set "+shell.QuoteText(strings.Join(entries, ",")))
	}
	return strings.Join(flags, " ")
}

var keyEscapes = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)

// leavesOf yields the scalars, lists and empty mappings in a mapping, each with its path as --set writes it.
func leavesOf(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for _, s := range (&valuesTree{root: mapping}).settings() {
			if len(s.path) > len(s.keys) || yamlnode.IsMapping(s.node()) && !yamlnode.IsEmpty(s.node()) {
				continue
			}
			var keys []string
			for _, key := range s.keys {
				keys = append(keys, keyEscapes.Replace(key))
			}
			if !yield(strings.Join(keys, "."), s.node()) {
				return
			}
		}
	}
}

var plainText = lazy.Regexp(`^[A-Za-z/][\w./:@-]*$`)

// survivesSet reports whether --set gives a value the same type as a file does. It would make a number an integer.
func survivesSet(value *yaml.Node) bool {
	if value.Tag != yamlnode.StringTag {
		return value.Tag == yamlnode.BoolTag
	}
	isKeyword := slices.Contains([]string{"true", "false", "null"}, strings.ToLower(value.Value))
	return plainText().MatchString(value.Value) && !isKeyword
}
