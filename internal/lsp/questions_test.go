package lsp

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

func TestQuickFixesEditInUTF16(t *testing.T) {
	const text = "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {annotations: {a: 🚢}, namespce: b, name: b}\r\n"
	e := start(t, map[string]string{"a.yaml": settings})
	e.edit("a.yaml", text)
	offers, err := e.actions("a.yaml", at(2, 0))
	e.must(err)
	var got []string
	for _, offer := range offers {
		edit := offer.(*protocol.CodeAction).Edit.Changes[e.uri("a.yaml")][0]
		change := &protocol.TextDocumentContentChangePartial{Range: edit.Range, Text: edit.NewText}
		got = append(got, string(newText([]byte(text)).with(change).data))
	}
	want := []string{
		strings.Replace(text, "namespce", "namespace", 1),
		strings.Replace(text, "metadata", "# slipway:ignore schema/unknown-field\r\nmetadata", 1),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCompletionAndHoverSeeTheLatestText(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod})
	e.edit("a.yaml", pod+"    imagePullPolicy: Nev\n")
	result, err := e.Completion(t.Context(), &protocol.CompletionParams{
		TextDocumentPositionParams: e.position("a.yaml", at(7, 24)),
	})
	e.must(err)
	want := &protocol.TextEdit{Range: protocol.Range{Start: at(7, 21), End: at(7, 24)}, NewText: "Never"}
	isWanted := func(item protocol.CompletionItem) bool { return reflect.DeepEqual(item.TextEdit, want) }
	if !slices.ContainsFunc(result.(protocol.CompletionItemSlice), isWanted) {
		t.Errorf("got %+v", result)
	}

	hover, err := e.hover("a.yaml", at(7, 6))
	e.must(err)
	content := hover.Contents.(*protocol.MarkupContent)
	if content.Kind != protocol.MarkupKindPlainText || !strings.Contains(content.Value, "IfNotPresent") {
		t.Errorf("got %+v", content)
	}
}

func TestHoverOutlastsAHalfTypedConfiguration(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod})
	e.edit("a.yaml", pod)
	e.expect("a.yaml")
	e.edit(".slipway.yaml", "lint: {")
	e.expect(".slipway.yaml", "1 <nil>")
	if hover, err := e.hover("a.yaml", at(6, 6)); hover == nil {
		t.Errorf("got nothing: %v", err)
	}
}

func TestAFaultThatOnlyAnOuterFolderFindsHasActions(t *testing.T) {
	e := connect(t, map[string]string{
		"base/kustomization.yaml": "resources: [a.yaml]\n",
		"base/a.yaml":             pod + "    colour: red\n",
		"base/.slipway.yaml":      "lint: {skip: [Pod]}\n",
		"prod/kustomization.yaml": "resources: [../base]\n",
	}, plainProject).initialize("base", ".")
	e.expect("base/a.yaml", "8 schema/unknown-field")
	if offers, err := e.actions("base/a.yaml", at(7, 0)); len(offers) == 0 {
		t.Errorf("got nothing: %v", err)
	}
}

func TestDefinitionLeadsIntoUnsavedText(t *testing.T) {
	const reader = pod + "    envFrom: [{configMapRef: {name: settings}}]\n"
	e := start(t, map[string]string{"a.yaml": settings, "b.yaml": reader})
	e.edit("a.yaml", "# one\n# two\n"+settings)
	result, err := e.Definition(t.Context(), &protocol.DefinitionParams{
		TextDocumentPositionParams: e.position("b.yaml", at(7, 38)),
	})
	e.must(err)
	got, _ := result.(protocol.LocationSlice)
	if len(got) != 1 || got[0].URI != e.uri("a.yaml") || got[0].Range.Start.Line != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestShowGivesTheUnitsOfAFile(t *testing.T) {
	e := start(t, map[string]string{
		"base/kustomization.yaml": "resources: [a.yaml]\n",
		"base/a.yaml":             settings,
		"prod/kustomization.yaml": "namespace: prod\nresources: [../base]\n",
	})
	e.edit("base/a.yaml", settings+"data: {unsaved: text}\n")
	named := showAction(e.uri("base/a.yaml")).Command.Arguments
	for _, arguments := range [][]protocol.LSPAny{named, nil} {
		params := &protocol.ExecuteCommandParams{Command: showCommand, Arguments: arguments}
		result, err := e.ExecuteCommand(t.Context(), params)
		e.must(err)
		if got := string(result); !strings.Contains(got, "namespace: prod") || !strings.Contains(got, "unsaved: text") {
			t.Errorf("got %s", got)
		}
	}
	_, err := e.ExecuteCommand(t.Context(), &protocol.ExecuteCommandParams{
		Command:   showCommand,
		Arguments: []protocol.LSPAny{[]byte("7")},
	})
	if err == nil || !strings.Contains(err.Error(), "takes the URI of a file") {
		t.Errorf("got %v", err)
	}
}

func TestShowReportsWhatItLacks(t *testing.T) {
	e := start(t, map[string]string{"kustomization.yaml": "resources: []\n"})
	e.edit("kustomization.yaml", "resources: [missing.yaml]\n")
	_, err := e.ExecuteCommand(t.Context(), &protocol.ExecuteCommandParams{Command: showCommand})
	e.must(err)
	e.until(func() bool { return len(e.messages) > 0 })
	const want = "slipway: not all can be shown\n" + `kustomization.yaml:1: "missing.yaml" does not exist`
	if e.messages[0] != want {
		t.Errorf("the messages are %q", e.messages)
	}
}
