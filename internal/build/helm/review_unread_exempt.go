package helm

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file has the reasons not to report a value that no template reads.

// isExempt reports whether a path is below global or tags, which are offered to any chart that may want them.
func (r *review) isExempt(path []string) bool {
	for c := r.allCharts; len(path) > 0; path = path[1:] {
		if path[0] == "global" || path[0] == "tags" && c == r.allCharts {
			return true
		}
		i := slices.IndexFunc(c.Dependencies, func(d *reads.Chart) bool { return d.Name == path[0] })
		if i < 0 {
			break
		}
		c = c.Dependencies[i]
	}
	return false
}

// shouldReportDefaults reports whether the run sees every template that may read a chart's values.yaml.
func (r *review) shouldReportDefaults(m *member) bool {
	if !m.isOwn() || m.IsLibrary() || !r.input.IsListed(r.fileOfDefaults(m)) || r.lacksTexts() {
		return false
	}
	above := filepath.Dir(r.input.Files.RealPath(m.Path))
	parent := filepath.Join(above, "..", charts.MetadataName)
	hasParent := filepath.Base(above) == "charts" && files.MayBeFile(r.input.Files, parent)
	return m != r.members[0] || !hasParent
}

// shouldReportGiven is false for an unread value that is not the user's to fix, or that may be read elsewhere.
func (r *review) shouldReportGiven(s *setting) bool {
	if r.lacksTexts() || r.isJudgedBySchema(s.path) {
		return false
	}
	// A copy of a default changes nothing, and a null takes one away. The chart is to blame for either.
	for _, m := range r.members {
		preset := r.defaultAt(m, s.path)
		if preset != nil && (yamlnode.IsNull(s.node()) || yamlnode.Equal(preset.node(), s.node())) {
			return false
		}
	}
	// A file outside the linted paths may serve releases that this run does not see, unless it is beside this release.
	file := r.valueOf(s).File
	isBeside := r.Location.File != "" && filepath.Dir(r.input.Files.RealPath(r.Location.File)) == filepath.Dir(file)
	isInChart := files.Contains(r.input.Files.RealPath(r.Chart), file)
	return r.Location.File == "" || r.input.IsListed(file) || isBeside || isInChart
}

// lacksTexts reports whether values that are not available may be given to tpl, and so may read any other value.
func (r *review) lacksTexts() bool {
	return r.lacksValuesFile() && anyHas(r.readable().Values.All(), reads.Templated)
}

// isJudgedBySchema reports whether a schema requires a value, or forbids it, which is a finding of its own.
func (r *review) isJudgedBySchema(path []string) bool {
	return !r.SkipSchema && slices.ContainsFunc(r.members, func(m *member) bool {
		schema, _ := m.Schema() // the rendering has reported a bad one
		own := m.ownPath(path)
		return schema != nil && len(own) > 0 && (schema.Forbids(own) || schema.MayRequire(own))
	})
}

func (r *review) fileOfDefaults(m *member) string {
	return r.input.Files.RealPath(filepath.Join(m.Path, charts.ValuesName))
}

// hasOtherUse reports whether something other than a template may read a value.
func (r *review) hasOtherUse(s *setting) bool {
	return holdsAnchor(s) || slices.ContainsFunc(r.members, func(m *member) bool {
		own := m.ownPath(s.path)
		return m.isOwn() && len(own) > 0 && m.namesInOtherFile(own)
	})
}

// namesInOtherFile reports whether a file for another program, beside Chart.yaml, has a value's path as a string.
func (m *member) namesInOtherFile(path []string) bool {
	dotted := strings.Join(path, ".")
	isWithin := func(text string) bool { return text == dotted || strings.HasPrefix(text, dotted+".") }
	for name, file := range m.Files {
		isHelms := strings.Contains(name, "values") || name == charts.MetadataName || name == charts.RequirementsName
		if isHelms || strings.Contains(name, "/") || filepath.Ext(name) != ".yaml" {
			continue
		}
		for _, tree := range file.Trees() {
			if slices.ContainsFunc(yamlnode.Texts(tree.Root), isWithin) {
				return true
			}
		}
	}
	return false
}

var anchor = lazy.Regexp(`(?m)^[^#\n]*?(?:^|[:,\[-])\s+&[^\s&]+(?:\s|$)`)

// holdsAnchor reports whether there is an anchor in a key's value, for an alias to use.
// It reads the text that the user wrote, since builders and their source maps expand aliases.
func holdsAnchor(s *setting) bool {
	if s.tree.locate == nil {
		return false
	}
	span := s.tree.locate(s.steps()).Span
	if span.Document == nil || !bytes.Contains(span.Document.Body(), []byte("&")) {
		return false
	}
	first, rest, _ := strings.Cut(string(span.Document.Body()[span.From:]), "\n")
	for line := range strings.Lines(rest) {
		content := strings.TrimLeft(line, " \t\r\n")
		depth := indentationOf(line) - (span.Column - 1)
		if content != "" && content[0] != '#' && (depth < 0 || depth == 0 && content[0] != '-') {
			break
		}
		if anchor().MatchString(line) {
			return true
		}
	}
	return anchor().MatchString(first)
}
