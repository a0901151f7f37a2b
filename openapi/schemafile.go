package openapi

import (
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
	"github.com/slipway-krm/slipway/schemas"
)

var groupFolder = lazy.Regexp(`^[a-z][a-z0-9-]*(\.[a-z0-9-]+)*\.[a-z]+$`)

// schemaFile is a file of schemas. It and the files that it refers to are read through from,
// which confines them to the path that was given to Load.
type schemaFile struct {
	from files.Files
	path string
}

// fromSchemaFile finds a kind by the file names that kubeconform's schema locations use.
func (c *Catalog) fromSchemaFile(kind schema.GroupVersionKind) *Kind {
	if len(c.schemaFiles) == 0 {
		return nil
	}
	return c.fromFiles.Get(kind, func(kind schema.GroupVersionKind) *Kind {
		file := c.schemaFileFor(kind)
		if file.path == "" {
			return nil
		}
		return c.custom(Kind{GroupVersionKind: kind}, func() (*crdVersion, error) {
			text, err := readText(file.from.Read, file.path)
			if err != nil {
				return nil, err
			}
			inliner := inliner{from: file.from, documents: map[string]*document{}}
			return inliner.version(text, file.path, false)
		})
	})
}

// SchemaFileNear returns the kind of a JSON Schema that the given kind is a typo of, or "".
// The result is in lower case, as in the file's name.
func (c *Catalog) SchemaFileNear(kind schema.GroupVersionKind) string {
	var names []string
	for file := range c.schemaFiles {
		for word := range strings.FieldsFuncSeq(file, func(r rune) bool { return r == '_' || r == '-' }) {
			if suggest.Typo(kind.Kind, []string{word}) != "" && c.hasSchemaFileFor(kind.GroupVersion().WithKind(word)) {
				names = append(names, word)
			}
		}
	}
	slices.Sort(names)
	return suggest.Typo(kind.Kind, names)
}

// hasSchemaFileFor reports whether a kind has a JSON Schema. For the name of a built-in kind, it counts
// only a file whose path names the group, since any other may be the built-in kind's.
func (c *Catalog) hasSchemaFileFor(kind schema.GroupVersionKind) bool {
	file := c.schemaFileFor(kind).path
	isBuiltIn := slices.ContainsFunc(schemas.Resources(), func(r *apidata.Resource) bool {
		return strings.EqualFold(r.Kind, kind.Kind)
	})
	return file != "" && (!isBuiltIn || strings.Contains(file, kind.Group))
}

func (c *Catalog) schemaFileFor(kind schema.GroupVersionKind) (best schemaFile) {
	shortGroup, _, _ := strings.Cut(kind.Group, ".")
	name := strings.ToLower(kind.Kind)
	for _, words := range [][]string{{name, kind.Group}, {name, shortGroup}, {kind.Group, name}, {name}} {
		for _, separator := range []string{"_", "-"} {
			for _, file := range c.schemaFiles[strings.Join(append(words, kind.Version), separator)+".json"] {
				folder := filepath.Base(filepath.Dir(file.path))
				if folder == kind.Group {
					return file
				}
				// A file whose name has no group belongs to the group that its folder is named for, if any.
				if best.path == "" && (len(words) > 1 || !groupFolder().MatchString(folder)) {
					best = file
				}
			}
		}
	}
	return best
}
