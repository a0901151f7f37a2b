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

// This file tells a copy of a secret setting from text that only happens to be the same.

// mayBeCopy reports whether a match in a document may have come from one of some settings. It may unless
// something else explains it, since a template has more ways to reach a value than can be followed.
func (r *rendering) mayBeCopy(d *document, match secret.Match, settings ...*setting) bool {
	o := trace(d.output, d.from+match.From)
	if o.spellsOut(match.To - match.From) {
		return false
	}
	names, taken := templates.Names{}, templates.Names{}
	for _, node := range o.actions() {
		names.AddNode(node)
		taken.AddTaken(node)
	}
	names.AddIncluded(r.templates())
	isReached := func(s *setting) bool { return taken.HasAny(s.keys) || s.isNamedIn(names) }
	if taken["Values"] || slices.ContainsFunc(settings, isReached) {
		return true
	}
	// A configuration shares many of its lines with others, and a copy of it has the longest too.
	if slices.ContainsFunc(secret.Lines(match.Value), func(line string) bool { return len(line) > len(match.Text) }) {
		return false
	}
	hasText := func(s *setting) bool {
		return strings.Contains(s.node().Value, match.Text) || strings.Contains(s.key(), match.Text)
	}
	isSource := func(s *setting) bool { return hasText(s) && (names[s.key()] || taken.HasAny(s.keys)) }
	return !slices.ContainsFunc(r.settings(), isSource) && !r.comesFromOutsideValues(match.Text, d.member, names)
}

// comesFromOutsideValues reports whether an action with some names reads a text in a string or a built-in object.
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

// isOnlyLikeSecretData reports whether a Secret's data has a setting's text, and has it from elsewhere each time.
func (r *rendering) isOnlyLikeSecretData(s *setting) bool {
	own, isFound := secret.NewSet([]string{s.node().Value}), false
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

// fieldsWithoutCopy lists those that have some of the copies by chance, in each object that has the field.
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
			if q.reshaped[match.Value] { // no setting has the text, so none can tell where it is from
				return !trace(d.output, d.from+match.From).spellsOut(match.To - match.From)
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

// trees has several only for a text that YAML splits where Helm does not.
func (d *document) trees() (trees []*yamltext.Tree) {
	for _, part := range yamltext.NewText("", []byte(d.text)).Documents() {
		trees = append(trees, part.Parse())
	}
	return trees
}

// isSecret is false for a custom resource that is only called Secret.
func (d *document) isSecret() bool {
	isOther := func(tree *yamltext.Tree) bool { return tree.Root != nil && !secret.Is(tree.Root) }
	return d.kind == "Secret" && !slices.ContainsFunc(d.trees(), isOther)
}

// find searches a span of one of the document's trees, and gives offsets in the document.
func (d *document) find(values *secret.Set, span yamltext.Span) []secret.Match {
	start := span.Document.Offset() + span.From
	matches := values.Find(string(span.Document.Body()[span.From:span.To]))
	for i := range matches {
		matches[i].From += start
		matches[i].To += start
	}
	return matches
}
