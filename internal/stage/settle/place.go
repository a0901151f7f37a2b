package settle

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// location takes each entry from the text that was judged to the text that its author typed.
// A line is public only if both of them show that it is.
func location(ctx context.Context, entries []*entry, withNames bool) {
	byDocument(ctx, entries, func(document *yamltext.Document, entries []*entry) {
		parsed := manifest.Parse(document)
		text, aliased, contents := secret.Read(parsed.Tree), secret.Aliased(parsed.Tree), digests{}
		passwords := fieldPasswords{}
		keepFirstParts(entries)
		for _, e := range entries {
			at := e.locate(parsed, text)
			e.passwords = slices.Concat(passwords.at(at.Steps), aliased)
			if withNames {
				e.names = namesOf(e.Field(), at.Steps, contents)
			}
		}
	})
	var moved []*entry
	for _, e := range entries {
		if e.public && e.location.Secrecy == finding.AsTextShows && e.location.Span.Document != e.Location().Span.Document {
			moved = append(moved, e)
		}
	}
	byDocument(ctx, moved, func(document *yamltext.Document, entries []*entry) {
		tree := document.Parse()
		text := secret.Read(tree)
		name := unit.ObjectName{Kind: yamlnode.TextAt(tree.Root, "kind"), Name: yamlnode.TextAt(tree.Root, "metadata", "name")}
		for _, e := range entries {
			e.public, e.typedIn = text.IsPublic(e.location.Span), name
		}
	})
}

// fieldPasswords searches each field once, since a long text may have many findings.
type fieldPasswords map[yamlnode.Step][]string

func (known fieldPasswords) at(steps []yamlnode.Step) []string {
	if len(steps) == 0 {
		return nil
	}
	field := steps[len(steps)-1]
	if _, isKnown := known[field]; !isKnown {
		known[field] = secret.PasswordsAt(steps)
	}
	return known[field]
}

// maxParts bounds the searches in one document, since each reads all of its file.
const maxParts = 100

// keepFirstParts leaves the later findings on their fields as a whole.
func keepFirstParts(entries []*entry) {
	parts := 0
	for _, e := range entries {
		if e.NodeLocation().Substring.Value == "" {
			continue
		}
		if parts++; parts > maxParts {
			e.Finding = e.OnSubstring(finding.Substring{})
		}
	}
}

// byDocument visits each document that entries are placed in, so that it is parsed once and then let go.
func byDocument(ctx context.Context, entries []*entry, visit func(*yamltext.Document, []*entry)) {
	groups := group.By(entries, func(e *entry) *yamltext.Document { return e.location.Span.Document })
	parallel.Each(len(groups), func(i int) {
		if document := groups[i][0].location.Span.Document; document != nil && ctx.Err() == nil {
			visit(document, groups[i])
		}
	})
}

// locate places the entry, and gives the field that was judged.
func (e *entry) locate(parsed *manifest.Parsed, text *secret.Text) unit.Field {
	site := e.NodeLocation()
	at := unit.FieldOf(e.Finding, parsed)
	var node *yaml.Node
	if at.Object != nil {
		node = at.Object.Node
		e.secretWords = text.Words(node, at.Steps)
	}
	if e.unit != nil && e.unit.IsBuilt(site.Span.Document.Source) {
		e.location = e.unit.Locate(at)
		e.location.Exact = e.location.Exact && site.Exact
		e.isBuilt = true
	} else if site.Origin == "" {
		origin := host.OriginOf(parsed.Document.Body(), node)
		e.madeFrom, e.hostIndex = origin.File, origin.Index
	}
	e.location = e.location.Narrowed(site.Substring)
	e.secretWords = append(e.secretWords, e.location.SecretWords...)
	isPublic := text.IsPublic(site.Span) && text.IsPublic(site.Narrowed(site.Substring).Span)
	e.public = site.Secrecy == finding.Public || site.Secrecy == finding.AsTextShows && isPublic
	e.public = e.public && e.location.Secrecy != finding.Secret && e.location.Span.Document != nil
	return at
}
