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

// locateAll moves each entry from the text that was judged to the text that its author wrote.
// A line may be shown only if both texts show that it holds no secret.
func locateAll(ctx context.Context, entries []*entry, withNames bool) {
	byDocument(ctx, entries, func(document *yamltext.Document, entries []*entry) {
		parsed := manifest.Parse(document)
		text := secret.Read(parsed.Tree)
		aliased := secret.Aliased(parsed.Tree)
		contents := digests{}
		passwords := fieldPasswords{}
		limitSubstrings(entries)
		for _, e := range entries {
			at := e.locate(parsed, text)
			e.passwords = slices.Concat(passwords.at(at.Steps), aliased)
			if withNames {
				e.names = namesOf(e.Field(), at.Steps, contents)
			}
		}
	})
	checkOriginalText(ctx, entries)
}

// checkOriginalText hides the line of each entry that has moved to another document, if that line may hold a secret.
func checkOriginalText(ctx context.Context, entries []*entry) {
	var moved []*entry
	for _, e := range entries {
		hasMoved := e.location.Span.Document != e.Location().Span.Document
		if hasMoved && e.public && e.location.Secrecy == finding.DecidedByText {
			moved = append(moved, e)
		}
	}
	byDocument(ctx, moved, func(document *yamltext.Document, entries []*entry) {
		tree := document.Parse()
		text := secret.Read(tree)
		name := unit.ObjectName{
			Kind: yamlnode.TextAt(tree.Root, "kind"),
			Name: yamlnode.TextAt(tree.Root, "metadata", "name"),
		}
		for _, e := range entries {
			e.public = text.IsPublic(e.location.Span)
			e.writtenIn = name
		}
	})
}

// fieldPasswords caches the passwords in each field, since a long text may have many findings.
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

// maxSubstrings bounds the searches for substrings in one document, since each search reads the whole file.
const maxSubstrings = 100

// limitSubstrings makes the findings beyond the limit point at their whole field instead of a substring.
func limitSubstrings(entries []*entry) {
	substrings := 0
	for _, e := range entries {
		if e.NodeLocation().Substring.Value == "" {
			continue
		}
		substrings++
		if substrings > maxSubstrings {
			e.Finding = e.OnSubstring(finding.Substring{})
		}
	}
}

// byDocument calls visit for each document that entries are located in, so that it is parsed once and then freed.
func byDocument(ctx context.Context, entries []*entry, visit func(*yamltext.Document, []*entry)) {
	groups := group.By(entries, func(e *entry) *yamltext.Document { return e.location.Span.Document })
	parallel.Each(len(groups), func(i int) {
		if document := groups[i][0].location.Span.Document; document != nil && ctx.Err() == nil {
			visit(document, groups[i])
		}
	})
}

// locate sets the entry's location and whether its line may be shown. It returns the field that was judged.
func (e *entry) locate(parsed *manifest.Parsed, text *secret.Text) unit.Field {
	judged := e.NodeLocation()
	at := unit.FieldOf(e.Finding, parsed)
	var node *yaml.Node
	if at.Object != nil {
		node = at.Object.Node
		e.secretWords = text.Words(node, at.Steps)
	}
	if e.unit != nil && e.unit.IsBuilt(judged.Span.Document.Source) {
		e.location = e.unit.Locate(at)
		e.location.Exact = e.location.Exact && judged.Exact
		e.isBuilt = true
	} else if judged.Origin == "" {
		origin := host.OriginOf(parsed.Document.Body(), node)
		e.madeFrom = origin.File
		e.hostIndex = origin.Index
	}
	e.location = e.location.Narrowed(judged.Substring)
	e.secretWords = append(e.secretWords, e.location.SecretWords...)
	isPublic := text.IsPublic(judged.Span) && text.IsPublic(judged.Narrowed(judged.Substring).Span)
	isPublicAsJudged := judged.Secrecy == finding.Public || judged.Secrecy == finding.DecidedByText && isPublic
	e.public = isPublicAsJudged && e.location.Secrecy != finding.Secret && e.location.Span.Document != nil
	return at
}
