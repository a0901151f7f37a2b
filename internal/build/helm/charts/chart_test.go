package charts

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/files"
)

const metadata = "{apiVersion: v2, name: till, version: 1.0.0}"

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(data) // a buffer takes all
	_ = w.Close()
	return packed.Bytes()
}

func tarOf(t testing.TB, texts map[string]string) []byte {
	var all bytes.Buffer
	w := tar.NewWriter(&all)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		err := w.WriteHeader(&tar.Header{Name: "till/" + name, Size: int64(len(texts[name]))})
		if _, writing := w.Write([]byte(texts[name])); err != nil || writing != nil {
			t.Fatal(err, writing)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return all.Bytes()
}

func loadArchive(data []byte, limit int64) (*Chart, error) {
	return (&reader{left: limit}).packedChart("till.tgz", data)
}

func TestArchiveKeepsThePathsOfItsFiles(t *testing.T) {
	inner := compress(tarOf(t, map[string]string{MetadataName: metadata, "templates/b.yaml": "b"}))
	c, err := loadArchive(compress(tarOf(t, map[string]string{
		MetadataName:       metadata,
		"templates/a.yaml": "a",
		"crds/c.yaml":      "c",
		"crds/README.md":   "",
		"charts/inner.tgz": string(inner),
		"charts/_off/x":    "",
	})), files.MaxInput)
	if err != nil {
		t.Fatal(err)
	}
	outerPath := c.Templates["templates/a.yaml"].Path
	innerPath := c.Subcharts[0].Templates["templates/b.yaml"].Path
	got := fmt.Sprintln(outerPath, len(c.CRDs()), len(c.Subcharts), innerPath)
	if want := "till.tgz/templates/a.yaml 1 1 till.tgz/charts/inner.tgz/templates/b.yaml\n"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestArchivesThatAreRefused(t *testing.T) {
	const limit = 4 << 20
	pack := func(name, text string) []byte {
		return compress(tarOf(t, map[string]string{MetadataName: metadata, name: text}))
	}
	third := string(pack("zeros", strings.Repeat("0", limit/3)))
	for want, data := range map[string][]byte{
		"not compressed":      []byte("text"),
		"cut short":           pack("a", "")[:40],
		"it has no Chart":     compress(tarOf(t, map[string]string{"a": ""})),
		"parent directory":    pack("../../a", ""),
		"till.tgz: it unpack": pack("zeros", strings.Repeat("0", limit)),
		"c.tgz: it unpack": compress(tarOf(t, map[string]string{
			MetadataName: metadata, "charts/a.tgz": third, "charts/b.tgz": third, "charts/c.tgz": third,
		})),
		"limit of 16 MiB": pack(ValuesName,
			"a: &a "+strings.Repeat("x", 1<<20)+"\nb: ["+strings.Repeat("*a, ", 99)+"]"),
	} {
		if _, err := loadArchive(data, limit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzArchive expects a chart, or else a LoadError that names a file.
func FuzzArchive(f *testing.F) {
	f.Add(tarOf(f, map[string]string{MetadataName: metadata, ValuesName: "a: 1", "charts/b/" + MetadataName: metadata}))
	f.Add(tarOf(f, map[string]string{
		MetadataName: metadata, RequirementsName: "dependencies: [~]", "charts/b": "", "Chart.lock": "[",
	}))
	f.Fuzz(func(t *testing.T, archive []byte) {
		c, err := loadArchive(compress(archive), 1<<20)
		if fault, ok := errors.AsType[*LoadError](err); err != nil && (!ok || fault.File == nil) {
			t.Fatalf("%#v has no file", err)
		}
		if err == nil && c.Copy().Name() == "" {
			t.Fatal("the chart has no name")
		}
	})
}

func schemaOf(text string) (*Schema, error) {
	return (&Chart{Files: map[string]*File{SchemaName: NewFile(SchemaName, []byte(text), "")}}).compileSchema()
}

const secretWord = "quince"

var sampleValues = map[string]any{"login": map[string]any{"word": secretWord}, "ports": []any{80.0}}

func TestViolations(t *testing.T) {
	for want, text := range map[string]string{
		"site is required":          `{"required": ["site"]}`,
		"login.word is not allowed": `{"properties": {"login": {"additionalProperties": false}}}`,
		"login.word must match ^a":  `{"properties": {"login": {"properties": {"word": {"pattern": "^a"}}}}}`,
		"ports.0 must be at least 1024": `{"properties": {"ports": {"items": {"$ref": "#/$defs/p"}}}, ` +
			`"$defs": {"p": {"minimum": 1024}}}`,
		"ports must be of type string, not array": `{"properties": {"login": {"$ref": "other.json"}, ` +
			`"ports": {"type": "string"}}}`,
	} {
		schema, err := schemaOf(text)
		if err != nil {
			t.Fatal(err)
		}
		violations := schema.Check(sampleValues)
		if schema.Partial != strings.Contains(text, "other.json") {
			t.Errorf("%s: Partial is %t", text, schema.Partial)
		}
		if len(violations) != 1 || strings.Join(violations[0].Path, ".")+" "+violations[0].Message != want {
			t.Errorf("%s: got %+v, want %s", text, violations, want)
		}
	}
}

// FuzzSchema checks that no violation quotes a value.
func FuzzSchema(f *testing.F) {
	f.Add(`{"properties": {"login": {"properties": {"word": ` +
		`{"enum": [1], "format": "uri", "maxLength": 1, "not": {}}}}}}`)
	f.Add(`{"$schema": "http://json-schema.org/draft-07/schema#", "anyOf": [{"$ref": "#"}, {"propertyNames": false}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		schema, err := schemaOf(text)
		if err != nil || strings.Contains(text, secretWord) {
			return
		}
		for _, violation := range schema.Check(sampleValues) {
			if violation.Message == "" || strings.Contains(violation.Message, secretWord) {
				t.Fatalf("%+v", violation)
			}
		}
	})
}

// FuzzLocationAt expects a location that can be shown, in text that need not be YAML.
func FuzzLocationAt(f *testing.F) {
	f.Add("a: {{ b }}\r\n--- # c\n...\né", uint(14), uint(9))
	f.Add("---", uint(1), uint(1))
	f.Add("\r-", uint(13), uint(3))
	f.Fuzz(func(t *testing.T, text string, offset, size uint) {
		file := NewFile("a", []byte(text), "")
		span := file.LocationAt(int(offset%999), int(size%99)).Span
		if span.Document == nil {
			return
		}
		// The source may have more line feeds than the text, since a lone carriage return ends a line too.
		hasValidLine := 1 <= span.Line && span.Line <= 1+strings.Count(string(file.Source.Text), "\n")
		if span.From > span.To || !hasValidLine || strings.Contains(span.Excerpt().Text, "\n") {
			t.Fatalf("%+v", span)
		}
	})
}
