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
	// section matches a key at the top of a helmfile that has releases, or leads to more, unless its list is empty.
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

// Releases gives the first line of each release in a helmfile, and none for any other file.
// If the releases are in other files, or cannot be told apart, the line of their list stands for all.
func Releases(source *yamltext.Source) (releases []yamltext.Span) {
	text, isNamed := source.Text, HasUsualName(source.Name)
	has := func(part string) bool { return bytes.Contains(text, []byte(part)) }
	if has("\nkind:") || !isNamed && !has("releases:") && !has("helmfiles:") {
		return nil
	}
	spanOf := source.Spans()
	var bases []yamltext.Span
	for _, match := range section().FindAllSubmatchIndex(text, -1) {
		start, key := match[0], string(text[match[2]:match[3]])
		whole, list := spanOf(start, start+len(key)), valueAt(text[start:])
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

// valueAt cuts text off before the second key at its top.
func valueAt(text []byte) []byte {
	end := 0
	for line := range bytes.Lines(text) {
		if end > 0 && topKey().Match(line) {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// itemsOf gives the offsets of the dashes of the outermost list in some text.
func itemsOf(list []byte) (dashes []int) {
	offset, column := 0, -1
	for line := range bytes.Lines(list) {
		if match := listedItem().FindSubmatch(line); match != nil && (column < 0 || len(match[1]) == column) {
			column = len(match[1])
			dashes = append(dashes, offset+column)
		}
		offset += len(line)
	}
	return dashes
}
