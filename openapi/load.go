package openapi

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Load adds the schemas in a file or folder: CRDs, OpenAPI v2 or v3 documents,
// and JSON Schemas named as for kubeconform. A path without any is an error.
//
// The path may be a pipe, but a pipe within a folder is refused. So is a link that
// leaves the path's checkout, unless it leads into one of the readable folders.
// One catalog reads at most 256 MiB.
func (c *Catalog) Load(path string, readable ...string) error {
	if c.disk == nil {
		c.disk = files.Disk(nil)
	}
	return c.LoadFrom(files.Confine(c.disk, files.Boundary{Paths: []string{path}, Readable: readable}), path)
}

// LoadFrom is like Load, but reads through the given files. It is for package fn.
func (c *Catalog) LoadFrom(from files.Files, path string) error {
	info, err := from.Stat(path)
	if err != nil {
		return err
	}
	paths := []string{path}
	read := from.ReadNamed
	if info.IsDir() {
		read = from.Read
		if paths, err = schemaFilesIn(from, path); err != nil {
			return err
		}
	}
	documents := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return c.registerJSONSchema(from, path)
	})
	contents, err := parallel.Try(context.Background(), documents, func(path string) (content, error) {
		return readContent(read, path)
	})
	if err != nil {
		return err
	}
	found := len(paths) - len(documents)
	for i, file := range contents {
		c.AddCRDs(file.crds...)
		found += len(file.crds)
		if file.openAPI != nil {
			found += c.addOpenAPI(file.openAPI, schemaFile{from, documents[i]})
		}
	}
	if found == 0 {
		return fmt.Errorf("%s holds no CRD, OpenAPI document or JSON Schema named like KIND_VERSION.json", path)
	}
	return nil
}

func schemaFilesIn(from files.Files, folder string) (paths []string, err error) {
	entries, err := from.List(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case entry.Name() == ".git", entry.IsDir() && files.Outside(from, path) != nil: // another checkout
		case entry.IsDir():
			below, err := schemaFilesIn(from, path)
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		case manifest.HasExtension(path):
			paths = append(paths, path)
		}
	}
	return paths, nil
}

var (
	schemaFileName = lazy.Regexp(`[_-]v\d\w*\.json$`)
	// documentStart distinguishes a CRD or an OpenAPI document from a JSON Schema by its first key.
	documentStart = lazy.Regexp(`^\W*(swagger|openapi|components|info|paths|apiVersion|kind|metadata)"`)
	openAPIKey    = lazy.Regexp(`(?m)^(swagger|openapi): `)
)

// registerJSONSchema reports whether a file is a JSON Schema, and if so records its name.
// There may be thousands, so each is read only when its kind is looked up.
func (c *Catalog) registerJSONSchema(from files.Files, path string) bool {
	name := strings.ToLower(filepath.Base(path))
	if !schemaFileName().MatchString(name) {
		return false
	}
	// If the file cannot be read, reading it as a document will name the cause.
	start, err := files.Head(from, path, 64)
	if err != nil || documentStart().Match(start) {
		return false
	}
	c.schemaFiles[name] = append(slices.Clip(c.schemaFiles[name]), schemaFile{from, path})
	return true
}

// content is what a file defines: an OpenAPI document, in JSON or YAML, or else CRDs.
type content struct {
	openAPI *document
	crds    []*yaml.Node
}

func readContent(read func(path string) ([]byte, error), path string) (content, error) {
	text, err := readText(read, path)
	if err != nil {
		return content{}, err
	}
	if document := asOpenAPI(text); document != nil {
		return content{openAPI: document}, nil
	}
	batch := manifest.NewBatch(&yamltext.Source{Name: path, Text: text})
	if openAPIKey().Match(text) {
		if root := batch.Documents[len(batch.Documents)-1].Parse().Root; root != nil {
			if document := asOpenAPI(yamlnode.AppendJSON(nil, root)); document != nil {
				return content{openAPI: document}, nil
			}
		}
	}
	crds := batch.CRDs()
	for i, document := range batch.Documents {
		if !bytes.Contains(document.Body(), []byte(manifest.CRDKind.Kind)) {
			continue
		}
		if tree := batch.Parse(i); tree.IsBroken() {
			flaw := tree.Flaws[0]
			return content{}, fmt.Errorf("%s:%d:%d: %s", path, flaw.Span.Line, flaw.Span.Column, flaw.Message)
		}
	}
	return content{crds: crds}, nil
}

// readText returns a file's text as UTF-8, without a byte-order mark.
func readText(read func(path string) ([]byte, error), path string) ([]byte, error) {
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}
