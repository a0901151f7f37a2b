package kustomize

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// maxFields bounds the definitions of one file under crds, with their references expanded.
const maxFields = 100_000

// endlessSchemas reports the files under crds and openapi whose references kustomize would follow without end.
func (l *layer) endlessSchemas() (findings []finding.Finding) {
	for _, entry := range l.Crds {
		for _, root := range l.settingRoots(entry) {
			switch size := expandedDefinitions(root.Node); {
			case size.depth > yamltext.MaxDepth:
				const message = "a definition in this file refers to itself, or is nested over the limit of 500 levels"
				findings = append(findings, l.overLimit(entry, message)...)
			case size.fields > maxFields:
				const message = "with their references expanded, the definitions are over the limit of %d fields"
				findings = append(findings, l.overLimit(entry, message, maxFields)...)
			}
		}
	}
	for _, root := range l.settingRoots(l.OpenAPI["path"]) {
		if hasEndlessReference(root.Node) {
			const message = "a $ref in this file leads to itself, or through more than the limit of 500 levels"
			findings = append(findings, l.overLimit(l.OpenAPI["path"], message)...)
		}
	}
	return findings
}

// expansion is the size of a definition with its references expanded.
type expansion struct{ fields, depth int }

// expandedDefinitions measures the definitions as kustomize expands them:
// it starts at each definition of a kind, and follows the references of its fields.
func expandedDefinitions(definitions *yaml.Node) (total expansion) {
	named := yamlnode.Lookup(definitions)
	known := map[string]expansion{}
	fieldsOf := func(name string) *yaml.Node { return getFolded(getFolded(named(name), "schema"), "properties") }
	var measure func(name string) expansion
	measure = func(name string) (sum expansion) {
		if size, ok := known[name]; ok {
			return size
		}
		known[name] = expansion{depth: yamltext.MaxDepth} // so that a reference back to this definition is too deep
		for _, field := range yamlnode.Entries(fieldsOf(name)) {
			below := measure(yamlnode.TextAt(field, "$ref"))
			sum.fields = min(sum.fields+below.fields+1, maxFields+1)
			sum.depth = max(sum.depth, below.depth+1)
		}
		known[name] = sum
		return sum
	}
	for name := range yamlnode.Entries(definitions) {
		field := yamlnode.Lookup(fieldsOf(name))
		if field("apiVersion") != nil && field("kind") != nil && field("metadata") != nil {
			size := measure(name)
			total.fields += size.fields
			total.depth = max(total.depth, size.depth)
		}
	}
	return total
}

// hasEndlessReference looks for a $ref that only ever leads to another. A definition may well contain itself.
func hasEndlessReference(document *yaml.Node) (endless bool) {
	definition := yamlnode.Lookup(yamlnode.Get(document, "definitions"))
	follow := func(n *yaml.Node) *yaml.Node {
		_, pointer, _ := strings.Cut(yamlnode.TextAt(n, "$ref"), "#/definitions/")
		keys := strings.Split(pointer, "/")
		for i, key := range keys {
			keys[i] = yamlnode.UnescapePointer(key)
		}
		return yamlnode.Get(definition(keys[0]), keys[1:]...)
	}
	yamlnode.Walk(document, func(_ string, n *yaml.Node) bool {
		for steps := 0; yamlnode.Get(n, "$ref") != nil && !endless; steps++ {
			n = follow(n)
			endless = steps > yamltext.MaxDepth
		}
		return !endless
	})
	return endless
}
