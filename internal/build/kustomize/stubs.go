package kustomize

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// The schemas of CRDs are most of the text of a large build, and kustomize copies a node once for
// each level above it. So it gets a stub in place of each, and the schema is printed separately.

const (
	crdKind    = "CustomResourceDefinition"
	schemaKey  = "openAPIV3Schema"
	stubPrefix = standInPrefix + "schema-"
)

// schemaCache has the printed text of each schema of a run, by its stub. That is nil if the schema cannot be stubbed.
type schemaCache struct{ printed lazy.Map[string, []byte] }

func schemasOf(input *load.Input) *schemaCache {
	type key struct{}
	schemas, _ := load.Once(input, key{}, func() (*schemaCache, error) { return &schemaCache{}, nil })
	return schemas
}

// stubbedCRD is a CRD with stubs for its schemas.
type stubbedCRD struct {
	*manifest.Object
	// schemas has the printed text for each stub.
	schemas map[string][]byte
}

// stub returns nil unless the document is one faultless CRD with a schema that can be stubbed.
func (c *schemaCache) stub(document *yamltext.Document) *stubbedCRD {
	rest := document.Body()
	if len(rest) > yamltext.MaxObject || !document.Mentions(crdKind) {
		return nil
	}
	var text []byte
	schemas, count := map[string][]byte{}, 0
	for len(rest) > 0 {
		entry := rest[:bytes.IndexByte(rest, '\n')+1]
		if len(entry) == 0 {
			entry = rest
		}
		shown := entry
		if string(bytes.TrimSpace(entry)) == schemaKey+":" {
			entry = leadingEntry(rest)
			stub := fmt.Sprintf("%s%x", stubPrefix, sha256.Sum256(entry))
			shown = entry
			if printed := c.printed.Get(stub, func(string) []byte { return printSchema(entry) }); printed != nil {
				shown = fmt.Appendf(nil, "%*s%s: %s\n", indentOf(entry), "", schemaKey, stub)
				schemas[stub] = printed
				count++
			}
		}
		text, rest = append(text, shown...), rest[len(entry):]
	}
	if count == 0 {
		return nil
	}
	// The lines were only taken for entries. Parsing shows whether they are.
	parsed := manifest.Parse(yamltext.NewText("", text).Documents()[0])
	if parsed.Findings != nil || parsed.HasAliases() || len(stubsIn(parsed.Root)) != count {
		return nil
	}
	return &stubbedCRD{Object: parsed.Objects[0], schemas: schemas}
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

// leadingEntry gives the first line of a text, with the lines that are indented below it.
func leadingEntry(text []byte) []byte {
	indent, end := indentOf(text), 0
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		if end > 0 && indentOf(line) <= indent && len(content) > 0 && content[0] != '#' {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// printSchema gives what kustomize would print after a schema's key, or nil if that could depend on the rest of the build.
func printSchema(entry []byte) []byte {
	// The schema is read and printed at its depth in a CRD, which decides where lines are folded.
	const (
		above        = "spec:\n versions:\n - schema:\n"
		abovePrinted = "spec:\n  versions:\n  - schema:\n"
	)
	tree := yamltext.NewText("", slices.Concat([]byte(above), entry)).Documents()[0].Parse()
	if tree.Root == nil || tree.Flaws != nil || tree.HasAliases() || !bytes.HasSuffix(entry, []byte("\n")) {
		return nil
	}
	yamlnode.Each(tree.Root, func(n *yaml.Node) { n.Tag = "" }) // kustomize resolves types by YAML 1.2
	value, isPlain := plainValue(tree.Root)
	if !isPlain {
		return nil
	}
	printed, err := yamlv2.Marshal(value)
	printed = bytes.TrimPrefix(printed, []byte(abovePrinted))
	schema, hasKey := bytes.CutPrefix(printed, []byte("      "+schemaKey+":"))
	if err != nil || !hasKey || len(leadingEntry(printed)) < len(printed) {
		return nil
	}
	return bytes.Clone(schema) // the printer's buffer has room to spare
}

// stubsIn lists the stubs that stand where a CRD has its schemas.
func stubsIn(object *yaml.Node) (stubs []string) {
	if yamlnode.TextAt(object, "kind") != crdKind {
		return nil
	}
	for _, version := range yamlnode.Items(yamlnode.Get(object, "spec", "versions")) {
		parent := yamlnode.Get(version, "schema")
		if stub := yamlnode.TextAt(parent, schemaKey); strings.HasPrefix(stub, stubPrefix) && parent.Style&yaml.FlowStyle == 0 {
			stubs = append(stubs, stub)
		}
	}
	return stubs
}

// schemaUsers selects the objects whose schemas something in a build may read or write.
type schemaUsers []resid.ResId

// mayUse reports whether a CRD has to be whole.
func (users schemaUsers) mayUse(crd *stubbedCRD) bool {
	return slices.ContainsFunc(users, func(id resid.ResId) bool {
		return matches(id.Kind, crdKind, true) && matches(id.Name, crd.Name(), false)
	})
}

// schemaUsers goes by the key that any path to a schema has to spell. What is copied may hold a schema without that.
func (l *layer) schemaUsers() (users schemaUsers) {
	for _, part := range l.all() {
		if slices.ContainsFunc(part.fieldSpecs(), namesSchema) {
			return schemaUsers{{}} // it selects every object
		}
		for _, patch := range part.embeddedTexts() {
			for _, root := range patch.roots() {
				if namesSchema(root) || hasCopy(root) {
					users = append(users, patch.selector(root))
				}
			}
		}
		for _, replacement := range part.replacements() {
			users = append(users, replacement.Source.ResId)
			for _, w := range writesOf(replacement) {
				if strings.Contains(strings.ToLower(strings.Join(w.path, ".")), "schema") {
					users = append(users, w.object)
				}
			}
		}
		for _, v := range part.Vars {
			users = append(users, resid.ResId{Gvk: v.ObjRef.Gvk, Name: v.ObjRef.Name})
		}
	}
	return users
}

// fieldSpecs lists the trees in which a kustomization may give kustomize's transformers more fields to work on.
func (l *layer) fieldSpecs() []*yaml.Node {
	trees := slices.Clone(l.pluginConfigs)
	for _, entry := range slices.Concat(l.Configurations, l.Crds) {
		for _, root := range l.settingRoots(entry) {
			trees = append(trees, root.Node)
		}
	}
	for _, label := range l.Labels {
		for _, spec := range label.FieldSpecs {
			trees = append(trees, yamlnode.NewString(spec.Path))
		}
	}
	return trees
}

func namesSchema(tree *yaml.Node) (found bool) {
	yamlnode.Each(tree, func(n *yaml.Node) { found = found || strings.Contains(n.Value, schemaKey) })
	return found
}
