package kustomize

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// The schemas of CRDs are most of the text of a large build, and kustomize copies a node once for
// each level above it. So it gets a stub in place of each, and the schema is printed separately.

const (
	crdKind    = "CustomResourceDefinition"
	schemaKey  = "openAPIV3Schema"
	printedKey = "      " + schemaKey + ":"
	stubPrefix = markerPrefix + "schema-"
)

// printedSchemas memoizes printSchema. Its key is the stub, which has a hash of the schema's text.
var printedSchemas = snapshot.Func[string, []byte]{Name: "schema"}

// stubbedCRD is a CRD with stubs for its schemas.
type stubbedCRD struct {
	*manifest.Object
	// schemas has the printed schema for each stub, in order.
	schemas [][]byte
}

// stubSchemas returns nil unless the document is one faultless CRD with a schema that can be stubbed.
func stubSchemas(memo *snapshot.Memo, document *yamltext.Document) *stubbedCRD {
	body := document.Body()
	if len(body) > yamltext.MaxObject || !document.Mentions(crdKind) {
		return nil
	}
	var text []byte
	crd := &stubbedCRD{}
	copied := 0
	for found := range schemasIn(body) {
		stub := fmt.Sprintf("%s%x", stubPrefix, sha256.Sum256(found.entry))
		printed := printedSchemas.Of(memo, stub, func() []byte { return printSchema(found.entry) })
		if printed != nil {
			text = append(text, body[copied:found.start]...)
			text = fmt.Appendf(text, found.stubFormat, stub)
			crd.schemas = append(crd.schemas, printed)
			copied = found.end
		}
	}
	if crd.schemas == nil {
		return nil
	}
	// The search ignored context. Parsing shows whether it really found the schemas of a CRD.
	parsed := manifest.Parse(yamltext.NewText("", append(text, body[copied:]...)).Documents()[0])
	if parsed.Findings != nil || parsed.HasAliases() || len(stubsIn(parsed.Root)) != len(crd.schemas) {
		return nil
	}
	crd.Object = parsed.Objects[0]
	return crd
}

// schemaText is a stretch of a document that looks like a schema.
type schemaText struct {
	start, end int
	// entry is the key and the schema, as lines of an indented block.
	entry []byte
	// stubFormat formats a stub that can be parsed only where the schema can.
	stubFormat string
}

var (
	afterBlockKey = lazy.Regexp(`\A:[ \t\r]*\n`)
	afterJSONKey  = lazy.Regexp(`\A"\s*:\s*\{`)
)

// schemasIn finds the values of schemaKey that are indented blocks or JSON objects, without parsing YAML.
func schemasIn(text []byte) iter.Seq[schemaText] {
	return func(yield func(schemaText) bool) {
		for at := 0; ; {
			i := bytes.Index(text[at:], []byte(schemaKey))
			if i < 0 {
				return
			}
			at += i + len(schemaKey)
			var found schemaText
			if afterBlockKey().Match(text[at:]) {
				line := bytes.LastIndexByte(text[:at], '\n') + 1
				entry := leadingEntry(text[line:])
				found = schemaText{
					start:      at,
					end:        line + len(entry),
					entry:      entry,
					stubFormat: ": |-\n" + strings.Repeat(" ", at-line) + "%s\n",
				}
			} else if opening := afterJSONKey().Find(text[at:]); opening != nil {
				start := at + len(opening) - 1
				var value json.RawMessage
				if json.NewDecoder(bytes.NewReader(text[start:])).Decode(&value) != nil {
					return
				}
				found = schemaText{
					start:      start,
					end:        start + len(value),
					entry:      fmt.Appendf(nil, "%s %s\n", printedKey, value),
					stubFormat: `"%s"`,
				}
			}
			if found.entry != nil && !yield(found) {
				return
			}
			at = max(at, found.end)
		}
	}
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

// leadingEntry returns the first line of a text, with the lines that are indented below it.
func leadingEntry(text []byte) []byte {
	indent := indentOf(text)
	end := 0
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		if end > 0 && indentOf(line) <= indent && len(content) > 0 && content[0] != '#' {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// printSchema returns what kustomize would print after a schema's key,
// or nil if that could depend on the rest of the build.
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
	schema, hasKey := bytes.CutPrefix(printed, []byte(printedKey))
	if err != nil || !hasKey || len(leadingEntry(printed)) < len(printed) {
		return nil
	}
	return bytes.Clone(schema) // the printer's buffer has room to spare
}

// stubsIn lists the stubs that a CRD has in place of its schemas.
func stubsIn(object *yaml.Node) (stubs []string) {
	if yamlnode.TextAt(object, "kind") != crdKind {
		return nil
	}
	for _, version := range yamlnode.Items(yamlnode.Get(object, "spec", "versions")) {
		if stub := yamlnode.TextAt(version, "schema", schemaKey); strings.HasPrefix(stub, stubPrefix) {
			stubs = append(stubs, stub)
		}
	}
	return stubs
}

// schemaUsers selects the objects whose schemas something in a build may read or write.
type schemaUsers []resid.ResId

// mayUse reports whether a CRD must keep its real schemas.
func (users schemaUsers) mayUse(crd *stubbedCRD) bool {
	return slices.ContainsFunc(users, func(id resid.ResId) bool {
		return matches(id.Kind, crdKind, true) && matches(id.Name, crd.Name(), false)
	})
}

// schemaUsers finds the settings that may reach into a schema, by the key that any path to a schema must contain.
// A setting that copies counts even without that key, since the copied value may hold a schema.
func (b *build) schemaUsers() (users schemaUsers) {
	for _, l := range b.layers {
		if slices.ContainsFunc(l.fieldSpecs(), namesSchema) {
			return schemaUsers{{}} // it selects every object
		}
		for _, patch := range l.patchTexts {
			for _, root := range patch.roots() {
				if namesSchema(root.Node) || hasCopy(root) {
					users = append(users, patch.selector(root))
				}
			}
		}
		for _, replacement := range l.replacements() {
			users = append(users, replacement.Source.ResId)
			for _, w := range writesOf(replacement) {
				if strings.Contains(strings.ToLower(strings.Join(w.path, ".")), "schema") {
					users = append(users, w.object)
				}
			}
		}
		for _, v := range l.Vars {
			users = append(users, resid.ResId{Gvk: v.ObjRef.Gvk, Name: v.ObjRef.Name})
		}
	}
	return users
}

// fieldSpecs lists the trees in which a kustomization may give kustomize's transformers more fields to work on.
func (l *layer) fieldSpecs() []*yaml.Node {
	trees := slices.Clone(l.builtInConfigs)
	for _, root := range flatMap(slices.Concat(l.Configurations, l.Crds), l.settingRoots) {
		trees = append(trees, root.Node)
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
