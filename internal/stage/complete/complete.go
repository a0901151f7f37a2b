// Package complete offers the fields and values that may stand at an editor's cursor, and explains the one that does.
//
// Package cursor gives the path to the cursor. What is known of a kind, a kustomization or a chart's values
// is an openapi.Schema, so that one walk serves them all.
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
	// RunWith builds anew, with another text for the cursor's file. That is slow, so it may give
	// an earlier run that had the same key, if no other file has changed since.
	RunWith func(text, key []byte) Run
}

// Run is what a repository builds. It has no units if that has failed as a whole.
type Run struct {
	Units []*unit.Unit
	// Kinds is worked out on first use.
	Kinds func() stage.Kinds
}

// question is a cursor with what can answer it.
type question struct {
	Input
	*cursor.Token
	text []byte
	// file is a real path. It has some role in the chart in a folder, if it lies in one.
	file, chart string
	role        helm.Role
}

const patchKey = "patch"

// yamlBlocks are the keys whose block of text is YAML: an inline patch, and an Application's values.
var yamlBlocks = []string{patchKey, "values"}

func ask(in Input, at assist.Cursor) *question {
	token := cursor.At(at.Text, at.Position)
	isText := func(block yamlnode.Step) bool { return !slices.Contains(yamlBlocks, block.Key()) }
	if token == nil || !token.InAction && slices.ContainsFunc(token.Blocks, isText) {
		return nil
	}
	q := &question{Input: in, Token: token, text: at.Text, file: in.Files.RealPath(at.File)}
	q.chart, q.role = helm.RoleOf(in.Files, q.file)
	return q
}

// At lists all that may stand at the cursor. The editor narrows that down by the half-typed word.
func At(in Input, at assist.Cursor) (offers []assist.Completion) {
	q := ask(in, at)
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

func (q *question) isBesideQuotes(at yamlnode.Position) bool {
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

// offerValues also offers the first key or item of a collection, where the word has a line to itself.
func (q *question) offerValues(schema openapi.Schema) (offers []assist.Completion) {
	dash := ""
	if q.MayBeKey && schema.Type() == "array" && q.Quote == "" {
		schema, dash = schema.Element(), "- "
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

func (q *question) offerTexts(texts []string, dash string) (offers []assist.Completion) {
	for _, text := range texts {
		edit := q.edit(dash + q.spell(text))
		offers = append(offers, assist.Completion{Label: cmp.Or(text, `""`), IsValue: true, Edit: edit})
	}
	return offers
}

func (q *question) offerFields(parent openapi.Schema, dash string) (offers []assist.Completion) {
	colon, present := ": ", q.Siblings()
	if q.HasColon {
		colon = ""
	}
	for _, name := range parent.Fields() {
		if !slices.Contains(present, name) {
			offers = append(offers, fieldOffer(parent, name, q.edit(dash+q.spell(name)+colon)))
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

// spell writes a string in the word's place, which is after the opening quote if there is one.
func (q *question) spell(text string) string {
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

func (q *question) isJSON() bool {
	quotesKeys := len(q.Root.Content) > 0 && q.Root.Content[0].Style == yaml.DoubleQuotedStyle
	return q.Root.Style == yaml.FlowStyle && (quotesKeys || filepath.Ext(q.file) == ".json")
}

// edit replaces the word and its closing quote.
func (q *question) edit(text string) assist.Edit {
	edit := assist.Edit{Range: finding.Range{Start: q.Start, End: q.End}, Text: text}
	if q.IsClosed {
		edit.End.Column++
	}
	if q.NeedsSpace {
		edit.Text = " " + text
	}
	return edit
}
