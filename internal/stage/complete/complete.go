// Package complete implements an editor's completion and hover, for fields and their values.
//
// Package cursor finds the path to the cursor. A kind, a kustomization and a chart's values are each
// described by an openapi.Schema, so that one walk along the path serves them all.
package complete

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/text/cursor"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// Input is a finished run. The text at the cursor may be newer.
type Input struct {
	Run
	Files   files.Files
	Catalog *openapi.Catalog
	// RunWith builds the units again, with another text for the cursor's file. That is slow, so it may return
	// an earlier run that had the same key, if no other file has changed since.
	RunWith func(text, key []byte) Run
}

// Run is what a repository builds. It has no units if the build has failed as a whole.
type Run struct {
	Units []*unit.Unit
	// Kinds computes the catalogs on first use.
	Kinds func() stage.Kinds
}

// query is one request for completion or hover: the token at the cursor, and the run to answer from.
type query struct {
	Input
	*cursor.Token
	text []byte
	// file is the real path of the cursor's file.
	file string
	// chart is the folder of the chart that contains the file, if any, and role is the file's role in that chart.
	chart string
	role  helm.Role
}

const patchKey = "patch"

// yamlBlocks are the keys whose block of text is YAML: an inline patch, and an Application's values.
var yamlBlocks = []string{patchKey, "values"}

// newQuery returns nil if the cursor is not on YAML or in a template action, as in a comment or a block of plain text.
func newQuery(in Input, at assist.Cursor) *query {
	token := cursor.At(at.Text, at.Position)
	isText := func(block yamlnode.Step) bool { return !slices.Contains(yamlBlocks, block.Key()) }
	if token == nil || !token.InAction && slices.ContainsFunc(token.Blocks, isText) {
		return nil
	}
	q := &query{Input: in, Token: token, text: at.Text, file: in.Files.RealPath(at.File)}
	q.chart, q.role = helm.RoleOf(in.Files, q.file)
	return q
}

// At lists all completions at the cursor. The editor narrows them down by the half-typed word.
func At(in Input, at assist.Cursor) (offers []assist.Completion) {
	q := newQuery(in, at)
	switch {
	case q == nil, q.isBesideQuotes(at.Position):
		return nil
	case q.InAction:
		return q.offerInAction(at.Position)
	case q.IsKey:
		for _, parent := range q.schemasAt(q.Steps[:len(q.Steps)-1]) {
			offers = append(offers, q.offerFields(parent, "")...)
		}
	default:
		for _, schema := range q.schemasAt(q.Steps) {
			offers = append(offers, q.offerValues(schema)...)
		}
		offers = append(offers, q.offerTexts(q.typeNames(), "")...)
	}
	return distinct(offers)
}

func (q *query) isBesideQuotes(at yamlnode.Position) bool {
	return q.Quote != "" && at.Column < q.Start.Column || q.IsClosed && at.Column > q.End.Column
}

func distinct(offers []assist.Completion) []assist.Completion {
	seen := map[string]bool{}
	return slices.DeleteFunc(offers, func(offer assist.Completion) bool {
		isRepeat := seen[offer.Label]
		seen[offer.Label] = true
		return isRepeat
	})
}

// offerValues offers the values that a schema allows. If the word has a line to itself, it also offers
// the first key or item of a collection.
func (q *query) offerValues(schema openapi.Schema) (offers []assist.Completion) {
	dash := ""
	if q.MayBeKey && schema.Type() == "array" && q.Quote == "" {
		schema = schema.Element()
		dash = "- "
	}
	if q.MayBeKey {
		offers = q.offerFields(schema, dash)
	}
	for _, literal := range schema.Literals() {
		if q.Quote == "" {
			offers = append(offers, assist.Completion{Label: literal, IsValue: true, Edit: q.edit(dash + literal)})
		}
	}
	return append(offers, q.offerTexts(schema.Enum(), dash)...)
}

func (q *query) offerTexts(texts []string, dash string) (offers []assist.Completion) {
	for _, text := range texts {
		edit := q.edit(dash + q.quoted(text))
		offers = append(offers, assist.Completion{Label: cmp.Or(text, `""`), IsValue: true, Edit: edit})
	}
	return offers
}

func (q *query) offerFields(parent openapi.Schema, dash string) (offers []assist.Completion) {
	present := q.Siblings()
	colon := ": "
	if q.HasColon {
		colon = ""
	}
	for _, name := range parent.Fields() {
		if !slices.Contains(present, name) {
			offers = append(offers, fieldOffer(parent, name, q.edit(dash+q.quoted(name)+colon)))
		}
	}
	return offers
}

func fieldOffer(parent openapi.Schema, name string, edit assist.Edit) assist.Completion {
	field, _ := parent.Field(name)
	offer := assist.Completion{Label: name, Detail: field.TypeName(), Documentation: field.Description(), Edit: edit}
	if parent.Requires(name) {
		offer.Detail += ", required"
	}
	return offer
}

// quoted quotes a string as needed to replace the word. The word starts after its opening quote, if it has one.
func (q *query) quoted(text string) string {
	switch {
	case q.Quote == `'`:
		return strings.ReplaceAll(text, `'`, `''`) + `'`
	case q.Quote == `"`:
		return strconv.Quote(text)[1:]
	case q.isJSON(), yamltext.NeedsQuotes(text):
		return strconv.Quote(text)
	}
	return text
}

func (q *query) isJSON() bool {
	quotesKeys := len(q.Root.Content) > 0 && q.Root.Content[0].Style == yaml.DoubleQuotedStyle
	return q.Root.Style == yaml.FlowStyle && (quotesKeys || filepath.Ext(q.file) == ".json")
}

// edit returns an edit that replaces the word and its closing quote.
func (q *query) edit(text string) assist.Edit {
	edit := assist.Edit{Range: finding.Range{Start: q.Start, End: q.End}, Text: text}
	if q.IsClosed {
		edit.End.Column++
	}
	if q.NeedsSpace {
		edit.Text = " " + text
	}
	return edit
}
