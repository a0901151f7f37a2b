// Package helmfile recognizes the files of Helmfile, and finds their releases. It builds none.
// It reads lines and not YAML, since a helmfile may be a Go template.
package helmfile

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

var (
	// section matches a top-level key that lists releases or leads to more, unless its list is empty.
	section    = lazy.Regexp(`(?m)^(releases|helmfiles|bases):[ \t]*($|[^\[ \t]|\[\s*[^\]\s])`)
	chartKey   = lazy.Regexp(`\bchart:`)
	topKey     = lazy.Regexp(`^(\w+):|^---`)
	listedItem = lazy.Regexp(`^( *)-\s`)
)

// HasUsualName reports whether a path is like helmfile.yaml, helmfile-prod.yaml.gotmpl or helmfile.d/apps.yaml.
func HasUsualName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	isYAML := strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".gotmpl")
	return isYAML && (strings.Contains(name, "helmfile") || filepath.Base(filepath.Dir(path)) == "helmfile.d")
}

// Releases returns the start of each release in a helmfile, and nothing for any other file.
// If the releases are in other files, or cannot be told apart, it returns the key of their list instead.
func Releases(source *yamltext.Source) (releases []yamltext.Span) {
	text := source.Text
	isNamed := HasUsualName(source.Name)
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	if has("\nkind:") || !isNamed && !has("releases:") && !has("helmfiles:") {
		return nil
	}
	spanOf := source.Spans()
	var bases []yamltext.Span
	for _, match := range section().FindAllSubmatchIndex(text, -1) {
		start := match[0]
		key := string(text[match[2]:match[3]])
		whole := spanOf(start, start+len(key))
		list := firstEntry(text[start:])
		switch {
		case key == "helmfiles":
			releases = append(releases, whole)
		case key == "bases" && isNamed:
			bases = []yamltext.Span{whole}
		case key == "releases" && (isNamed || chartKey().Match(list)):
			items := itemsOf(list)
			for _, dash := range items {
				releases = append(releases, spanOf(start+dash, start+dash+1))
			}
			if len(items) == 0 {
				releases = append(releases, whole)
			}
		}
	}
	if len(releases) == 0 {
		return bases
	}
	return releases
}

// firstEntry returns the first top-level key of a text with its value.
func firstEntry(text []byte) []byte {
	end := 0
	for line := range bytes.Lines(text) {
		if end > 0 && topKey().Match(line) {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// itemsOf returns the offsets of the dashes of the outermost list in a text.
func itemsOf(list []byte) (dashes []int) {
	offset := 0
	column := -1
	for line := range bytes.Lines(list) {
		if match := listedItem().FindSubmatch(line); match != nil && (column < 0 || len(match[1]) == column) {
			column = len(match[1])
			dashes = append(dashes, offset+column)
		}
		offset += len(line)
	}
	return dashes
}
