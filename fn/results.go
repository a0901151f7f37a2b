package fn

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
)

func resultsOf(findings []lint.Finding) (results framework.Results) {
	for i := range findings {
		results = append(results, resultOf(&findings[i]))
	}
	return results
}

// resultOf converts a finding to a result of the KRM function specification, where a field needs a resource.
func resultOf(f *lint.Finding) *framework.Result {
	result := &framework.Result{
		Message:  asText(f.Message),
		Severity: framework.Severity(f.Severity),
		Tags:     map[string]string{"rule": f.Rule},
	}
	if f.Help != "" {
		result.Message += "; " + asText(f.Help)
	}
	if r := f.Resource; r != nil && r.APIVersion != "" && r.Name != "" {
		result.ResourceRef = &kyaml.ResourceIdentifier{
			TypeMeta: kyaml.TypeMeta{APIVersion: asText(r.APIVersion), Kind: asText(r.Kind)},
			NameMeta: kyaml.NameMeta{Name: asText(r.Name), Namespace: asText(r.Namespace)},
		}
		if f.Field != "" {
			result.Field = &framework.Field{Path: asText(f.Field)}
		}
	}
	if f.File != "" && f.File != files.Stdin && !filepath.IsAbs(f.File) {
		result.File = &framework.File{Path: asText(filepath.ToSlash(f.File)), Index: f.Display.Index}
	}
	if f.Line > 0 {
		result.Tags["line"] = strconv.Itoa(f.Line)
		result.Tags["column"] = strconv.Itoa(f.Column)
	}
	return result
}

// asText replaces invalid UTF-8, since YAML would write such a string as binary data.
func asText(text string) string { return strings.ToValidUTF8(text, "?") }

// withResults adds results to the text of a ResourceList, and changes no other byte.
func withResults(text []byte, results framework.Results, dropItems bool) ([]byte, error) {
	if len(results) == 0 && !dropItems {
		return text, nil
	}
	list := resourceListIn(manifest.NewBatch(&yamltext.Source{Text: text})).Edit()
	if dropItems {
		yamlnode.Set(list.Root, "items", yamlnode.NewList())
	}
	if len(results) > 0 {
		nodes, err := nodesOf(results)
		if err != nil {
			return text, err
		}
		if !yamlnode.IsList(yamlnode.Get(list.Root, "results")) {
			yamlnode.Set(list.Root, "results", yamlnode.NewList())
		}
		listed := yamlnode.Get(list.Root, "results")
		listed.Content = append(listed.Content, nodes...)
	}
	body, err := list.Text()
	start := list.Document.Offset()
	return slices.Concat(text[:start], body, text[start+len(list.Document.Body()):]), err
}

func nodesOf(results framework.Results) ([]*yaml.Node, error) {
	var encoded yaml.Node
	if err := encoded.Encode(results); err != nil {
		return nil, err
	}
	list := yamlnode.Detach(&encoded)
	yamlnode.Unstyle(list)
	for _, result := range list.Content {
		// The framework leaves out an index of 0, which kpt needs to find a file's first object.
		if file := yamlnode.Get(result, "file"); file != nil && yamlnode.Get(file, "index") == nil {
			yamlnode.Set(file, "index", yamlnode.NewInt(0))
		}
	}
	return list.Content, nil
}
