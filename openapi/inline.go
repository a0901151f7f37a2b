package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-openapi/spec"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// inliner turns an OpenAPI or JSON Schema into the dialect of CRDs, so that
// the server's validator for custom resources can use it. It follows
// references itself, since package spec's expander would fetch remote ones.
type inliner struct {
	from files.Files
	// documents caches the files that a $ref can point into.
	documents map[string]*document
	// within lists the references that are being followed, to cut cycles.
	within []string
	// decoded caches the schemas that references have named.
	decoded map[reference]*spec.Schema
	// size estimates the memory that the result takes so far, in bytes.
	size int
	// withoutRules is for OpenAPI v2, which leaves out the defaults and nullable fields that CEL rules rely on.
	withoutRules bool
	// err is the first error. After it, every schema converts to an empty one.
	err error
}

// reference names a definition in a file.
type reference struct{ file, name string }

// A few definitions that name one another can expand without end, so these limit one kind's schema.
const (
	maxSchemaSize = 32 << 20
	maxReferences = 500
	// sizeOfSchema is about what one JSONSchemaProps takes.
	sizeOfSchema = 512
)

// version converts the schema of one kind, which comes from a file, to the version of a CRD.
func (in *inliner) version(text []byte, file string, withStatus bool) (*crdVersion, error) {
	in.decoded = map[reference]*spec.Schema{}
	source, err := decodeSchema(text)
	in.err = err
	root := in.convert(source, file, true)
	if in.err != nil {
		return nil, fmt.Errorf("its schema in %s is unusable: %w", file, in.err)
	}
	root.Type = "object"
	if root.Properties != nil {
		root.Properties["metadata"] = apiextensionsv1.JSONSchemaProps{Type: "object"}
	}
	return newVersion(root, withStatus), nil
}

func (in *inliner) fail(err error) *apiextensionsv1.JSONSchemaProps {
	in.err = err
	return &apiextensionsv1.JSONSchemaProps{}
}

// convert converts one schema. Structural is false within allOf, anyOf, oneOf and not,
// where a schema only adds conditions.
func (in *inliner) convert(source *spec.Schema, file string, structural bool) *apiextensionsv1.JSONSchemaProps {
	in.size += sizeOfSchema
	switch {
	case in.err != nil:
		return &apiextensionsv1.JSONSchemaProps{}
	case in.size > maxSchemaSize:
		return in.fail(fmt.Errorf("with its references expanded, it is over the limit of %d MiB", maxSchemaSize>>20))
	case len(in.within) > maxReferences:
		return in.fail(fmt.Errorf("its references are nested deeper than the limit of %d levels", maxReferences))
	case source.Ref.GetURL() != nil:
		return in.follow(source.Ref, file, structural)
	case len(source.AllOf) == 1 && source.Type == nil && source.Properties == nil:
		return in.convert(&source.AllOf[0], file, structural) // OpenAPI v3 wraps a $ref to describe it
	}
	props, err := ownKeywords(source)
	in.err = err
	child := func(source *spec.Schema) *apiextensionsv1.JSONSchemaProps {
		return in.convert(source, file, structural)
	}
	conditions := func(sources []spec.Schema) (converted []apiextensionsv1.JSONSchemaProps) {
		for i := range sources {
			converted = append(converted, *in.convert(&sources[i], file, false))
		}
		return converted
	}
	props.AllOf = conditions(source.AllOf)
	props.AnyOf = conditions(source.AnyOf)
	props.OneOf = conditions(source.OneOf)
	if source.Not != nil {
		props.Not = in.convert(source.Not, file, false)
	}
	if source.Properties != nil {
		props.Properties = map[string]apiextensionsv1.JSONSchemaProps{}
	}
	for _, name := range slices.Sorted(maps.Keys(source.Properties)) {
		props.Properties[name] = *child(ptr.To(source.Properties[name]))
	}
	if source.Items != nil {
		props.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: child(source.Items.Schema)}
	} else if structural && props.Type == "array" {
		props.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: child(&spec.Schema{})}
	}
	if props.Format == "int-or-string" {
		props.XIntOrString = true
		props.Type = ""
		props.Format = ""
		props.OneOf = nil
	}
	if in.withoutRules {
		props.XValidations = nil
	}
	mayBeObject := !props.XIntOrString && (props.Type == "object" || props.Type == "")
	if additional := source.AdditionalProperties; additional != nil && additional.Schema != nil {
		values := child(additional.Schema)
		props.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: values}
	} else if structural && mayBeObject && takesAnyField(source) {
		props.XPreserveUnknownFields = ptr.To(true)
	}
	return props
}

// takesAnyField reports whether a schema allows fields that it does not list.
// As in a CRD, one that lists its fields and says nothing about others does not.
func takesAnyField(source *spec.Schema) bool {
	switch {
	case source.PatternProperties != nil:
		return true
	case source.AdditionalProperties != nil:
		return source.AdditionalProperties.Allows
	}
	return source.Properties == nil
}

func (in *inliner) follow(ref spec.Ref, file string, structural bool) *apiextensionsv1.JSONSchemaProps {
	target := ref.GetURL()
	if target.Path != "" {
		file = filepath.Join(filepath.Dir(file), path.Base(target.Path)) // a URL's file is looked for beside this one
	}
	name := path.Base(target.Fragment)
	if slices.Contains(in.within, name) || strings.HasSuffix(name, ".resource.Quantity") {
		return in.convert(&spec.Schema{}, file, structural)
	}
	document, err := in.document(file)
	if err != nil {
		return in.fail(err)
	}
	text, ok := document.schemas()[name]
	if !ok {
		return in.fail(fmt.Errorf("nothing answers to $ref %q", cmp.Or(ref.String(), "#")))
	}
	source := in.decoded[reference{file, name}]
	if source == nil {
		if source, err = decodeSchema(text); err != nil {
			return in.fail(err)
		}
		in.decoded[reference{file, name}] = source
	}
	in.size += len(text)
	in.within = append(in.within, name)
	defer func() { in.within = in.within[:len(in.within)-1] }()
	return in.convert(source, file, structural)
}

func (in *inliner) document(file string) (*document, error) {
	if known := in.documents[file]; known != nil {
		return known, nil
	}
	text, err := readText(in.from.Read, file)
	if err != nil {
		return nil, err
	}
	read := &document{}
	if err := json.Unmarshal(text, read); err != nil {
		return nil, err
	}
	in.documents[file] = read
	return read, nil
}
