package lsp

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/protocol"
)

// An analysis is asked while the next one runs, and they share their memos. This test is at its best with -race.
func TestQuestionsWhileEditsStreamIn(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/fleet.txtar")
	if err != nil {
		t.Fatal(err)
	}
	fleet := map[string]string{}
	for _, file := range archive.Files {
		fleet[file.Name] = string(file.Data)
	}
	e := start(t, fleet)
	delete(fleet, ".git/HEAD")
	names := slices.Sorted(maps.Keys(fleet))
	// diagnostics types each file as it is saved.
	diagnostics := func() (all [][]protocol.Diagnostic) {
		for _, name := range names {
			e.edit(name, fleet[name])
		}
		for _, name := range names {
			all = append(all, e.diagnosticsOf(name))
		}
		return all
	}
	before := diagnostics()

	random := rand.New(rand.NewPCG(1, 2))
	var askers sync.WaitGroup
	for round := range 120 {
		name := names[random.IntN(len(names))]
		lines := strings.Split(fleet[name], "\n")
		line := random.IntN(len(lines) - 1)
		cursor := at(uint32(line), uint32(random.IntN(len(lines[line])+1)))
		for _, question := range e.questionsAt(name, cursor) {
			askers.Go(func() {
				if err := question(); err != nil && strings.Contains(err.Error(), "internal error") {
					t.Errorf("%s at %v: %v", name, cursor, err)
				}
			})
		}
		if round%4 != 0 { // else the edit may overtake some of them
			e.sync()
		}
		lines[line] = lines[line][:cursor.Character]
		e.edit(name, strings.Join(lines, "\n"))
		if round%2 == 0 {
			e.diagnosticsOf(name)
		}
		e.edit(name, fleet[name])
		e.diagnosticsOf(name)
	}
	askers.Wait()

	if after := diagnostics(); !reflect.DeepEqual(before, after) {
		t.Errorf("before:\n%+v\nafter:\n%+v", before, after)
	}
	if count := len(slices.Concat(before...)); count < 6 || strings.Contains(strings.Join(e.messages, ""), "internal") {
		t.Errorf("there are %d diagnostics; messages: %q", count, e.messages)
	}
}

// questionsAt returns one request of each kind.
func (e *editor) questionsAt(name string, cursor protocol.Position) []func() error {
	ctx := e.t.Context()
	at := e.position(name, cursor)
	everywhere := protocol.Range{End: protocol.Position{Line: 1000}}
	actions := &protocol.CodeActionParams{TextDocument: e.document(name), Range: everywhere}
	show := &protocol.ExecuteCommandParams{Command: showCommand, Arguments: showAction(e.uri(name)).Command.Arguments}
	return []func() error{
		func() error {
			return errorOf(e.Completion(ctx, &protocol.CompletionParams{TextDocumentPositionParams: at}))
		},
		func() error {
			return errorOf(e.Definition(ctx, &protocol.DefinitionParams{TextDocumentPositionParams: at}))
		},
		func() error { return errorOf(e.hover(name, cursor)) },
		func() error { return errorOf(e.CodeAction(ctx, actions)) },
		func() error { return errorOf(e.ExecuteCommand(ctx, show)) },
	}
}

func errorOf[Result any](_ Result, err error) error { return err }

// diagnosticsOf waits for the diagnostics of a file's current version.
func (e *editor) diagnosticsOf(name string) []protocol.Diagnostic {
	e.t.Helper()
	e.until(func() bool {
		version, _ := e.shown[e.uri(name)].Version.Get()
		return version == e.versions[name]
	})
	return e.shown[e.uri(name)].Diagnostics
}
