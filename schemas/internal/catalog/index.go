package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// index holds the lines of the two data files. schemas/catalog.go describes their columns.
type index struct {
	kinds, definitions map[string]string
}

func newIndex() *index {
	return &index{kinds: map[string]string{}, definitions: map[string]string{}}
}

// addProject adds a project, and returns the CRDs of its main version. The root is the folder of projects.yaml.
func (x *index) addProject(p project, root string) ([]customKind, error) {
	crds, err := p.load(root)
	if err != nil {
		return nil, err
	}
	if err := x.add(p, crds); err != nil || p.Older == "" {
		return crds, err
	}
	older := p
	older.Version = p.Older
	olderCRDs, err := older.load(root)
	if err != nil {
		return nil, err
	}
	for i := range olderCRDs {
		crd := &olderCRDs[i]
		crd.Spec.Versions = slices.DeleteFunc(crd.Spec.Versions, func(version customVersion) bool {
			return x.kinds[keyOf(*crd, version)] != ""
		})
	}
	return crds, x.add(older, olderCRDs)
}

func keyOf(crd customKind, version customVersion) string {
	return strings.Join([]string{crd.Spec.Group, crd.Spec.Names.Kind, version.Name}, "\t")
}

func (x *index) add(p project, crds []customKind) error {
	for _, crd := range crds {
		names := crd.Spec.Names
		for _, version := range crd.Spec.Versions {
			if !version.Served {
				continue
			}
			key := keyOf(crd, version)
			if x.kinds[key] != "" || version.Schema == nil {
				return fmt.Errorf("%s %s is there twice, or has no schema", crd.Name, version.Name)
			}
			root := *version.Schema.OpenAPIV3Schema
			x.kinds[key] = strings.Join([]string{
				names.Plural,
				cmp.Or(names.Singular, strings.ToLower(names.Kind)),
				strings.Join(names.ShortNames, ","),
				strings.Join(names.Categories, ","),
				string(crd.Spec.Scope),
				strconv.FormatBool(version.Subresources != nil && version.Subresources.Status != nil),
				strconv.FormatBool(version.Deprecated),
				x.define(encode(p.structureOf(root, x.share))),
				p.Name + " " + p.Version,
			}, "\t")
		}
	}
	return nil
}

// maxInline is the size in bytes above which a subschema gets a line of its own.
const maxInline = 200

// share replaces a large schema by a reference. Its name is the digest of its
// text, so a type that many kinds embed, such as a pod template, is stored once.
func (x *index) share(s schema) schema {
	text := encode(s)
	if len(text) <= maxInline {
		return s
	}
	return schema{Ref: new(x.define(text))}
}

func (x *index) define(text string) (name string) {
	digest := sha256.Sum256([]byte(text))
	name = hex.EncodeToString(digest[:6])
	x.definitions[name] = text
	return name
}

func encode(s schema) string {
	text, err := json.Marshal(s)
	if err != nil {
		panic(err) // it was decoded from JSON
	}
	return string(text)
}
