package helm

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// This file distinguishes a copy of a secret setting from text that is the same by coincidence.

// mayBeCopy reports whether a match in a document may have come from one of some settings. It is true unless
// something else explains the text, since a template has more ways to reach a value than can be followed.
func (r *rendering) mayBeCopy(d *document, match secret.Match, settings ...*setting) bool {
	o := originIn(d.output, d.from+match.From)
	if o.isLiteralFor(match.To - match.From) {
		return false
	}
	names := templates.Names{}
	lastKeys := templates.Names{}
	for _, node := range o.actions() {
		names.AddNode(node)
		lastKeys.AddLastKeys(node)
	}
	names.AddIncluded(r.templates())
	isReached := func(s *setting) bool { return lastKeys.HasAny(s.keys) || s.isNamedIn(names) }
	if lastKeys["Values"] || slices.ContainsFunc(settings, isReached) {
		return true
	}
	// A configuration shares many lines with others. A real copy would also contain its longest line.
	if slices.ContainsFunc(secret.Lines(match.Value), func(line string) bool { return len(line) > len(match.Text) }) {
		return false
	}
	hasText := func(s *setting) bool {
		return strings.Contains(s.node().Value, match.Text) || strings.Contains(s.key(), match.Text)
	}
	isSource := func(s *setting) bool { return hasText(s) && (names[s.key()] || lastKeys.HasAny(s.keys)) }
	return !slices.ContainsFunc(r.settings(), isSource) && !r.comesFromOutsideValues(match.Text, d.member, names)
}

// comesFromOutsideValues reports whether an action with some names may get a text from a string literal,
// or from .Release, .Chart or .Files.
func (r *rendering) comesFromOutsideValues(text string, m *member, names templates.Names) bool {
	sources := slices.Collect(maps.Keys(names))
	if names["Release"] {
		sources = append(sources, r.releaseName(), r.releaseNamespace())
	}
	if names["Chart"] || names["Template"] {
		sources = append(sources, m.processed.Name(), m.processed.AppVersion())
	}
	if names["Files"] {
		for _, file := range m.processed.Files {
			sources = append(sources, string(file.Data))
		}
	}
	return slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, text) })
}

// isInSecretsByCoincidence reports whether Secrets' data contains a setting's text, but always from another source.
func (r *rendering) isInSecretsByCoincidence(s *setting) bool {
	own := secret.NewSet([]string{s.node().Value})
	isFound := false
	for _, d := range r.documents {
		if !d.isSecret() {
			continue
		}
		for _, tree := range d.trees() {
			for _, value := range secret.DataNodes(tree.Root) {
				matches := d.find(own, tree.SpanOf(value))
				if slices.ContainsFunc(matches, func(match secret.Match) bool { return r.mayBeCopy(d, match, s) }) {
					return false
				}
				isFound = isFound || len(matches) > 0
			}
		}
	}
	return isFound
}

// fieldsWithoutCopy lists the fields that contain a secret's text only by coincidence, in each object that has them.
func (q *copySearch) fieldsWithoutCopy(copies *secret.Set) secret.Fields {
	// No template writes the files of crds/.
	isPrinted := func(source *yamltext.Source) bool { return q.built.Maps[source] == unit.SourceMap(q.rendering) }
	files := manifest.NewBatch(q.built.Without(isPrinted).Sources...).Documents
	fields := copies.Untouched(files, files)
	for _, d := range q.documents {
		if !copies.MayBeInFieldsOf(d.text) {
			continue
		}
		isCopy := func(match secret.Match) bool {
			if q.derived[match.Value] { // no setting has this text, so only literal text can explain it
				return !originIn(d.output, d.from+match.From).isLiteralFor(match.To - match.From)
			}
			return q.mayBeCopy(d, match, q.byValue[match.Value]...)
		}
		for _, tree := range d.trees() {
			secret.EachShownField(tree.Root, func(n *yaml.Node, field secret.Field) {
				if isWithout, isKnown := fields[field]; isKnown && !isWithout || !copies.IsIn(field.Text) {
					return
				}
				matches := d.find(copies, tree.SpanOf(n)) // none, if the field is an alias
				fields[field] = len(matches) > 0 && !slices.ContainsFunc(matches, isCopy)
			})
		}
	}
	return fields
}

// trees parses the document. There are several trees only if YAML splits the text where Helm does not.
func (d *document) trees() (trees []*yamltext.Tree) {
	for _, part := range yamltext.NewText("", []byte(d.text)).Documents() {
		trees = append(trees, part.Parse())
	}
	return trees
}

// isSecret reports whether the document is a core Secret, and not a custom resource with that kind.
func (d *document) isSecret() bool {
	isOther := func(tree *yamltext.Tree) bool { return tree.Root != nil && !secret.Is(tree.Root) }
	return d.kind == "Secret" && !slices.ContainsFunc(d.trees(), isOther)
}

// find searches a span of one of the document's trees. The matches have offsets in the document.
func (d *document) find(values *secret.Set, span yamltext.Span) []secret.Match {
	start := span.Document.Offset() + span.From
	matches := values.Find(string(span.Document.Body()[span.From:span.To]))
	for i := range matches {
		matches[i].From += start
		matches[i].To += start
	}
	return matches
}
