package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.lsp.dev/protocol"
)

func TestAnEditShowsInAClosedFileUntilItIsUndone(t *testing.T) {
	e := start(t, map[string]string{
		"kustomization.yaml": "resources: [a.yaml, b.yaml]\n",
		"a.yaml":             settings,
		"b.yaml":             pod + "    envFrom: [{configMapRef: {name: settings}}]\n",
	})
	e.edit("a.yaml", strings.Replace(settings, "settings", "setings", 1))
	if got := e.expect("b.yaml", "8 ref/missing-object")[0].Severity; got != protocol.DiagnosticSeverityWarning {
		t.Errorf("got severity %d", got)
	}
	e.close("a.yaml")
	e.expect("b.yaml")
}

func TestAReloadedFileGetsItsDiagnosticsAgain(t *testing.T) {
	const text = pod + "    colour: red\n"
	var pause sync.Mutex
	e := connect(t, map[string]string{"a.yaml": text}, projectWith(func() {
		pause.Lock()
		defer pause.Unlock()
	})).initialize(".")
	e.edit("a.yaml", text)
	e.expect("a.yaml", "8 schema/unknown-field")

	pause.Lock() // so that no run finishes while the file is closed
	e.close("a.yaml")
	clear(e.shown)
	e.edit("a.yaml", text)
	e.sync()
	pause.Unlock()
	e.expect("a.yaml", "8 schema/unknown-field")
}

func TestRangesCountUTF16InAnySavedForm(t *testing.T) {
	const text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {annotations: {a: 🚢}, nome: b, name: b}\n"
	want := protocol.Range{Start: at(2, 33), End: at(2, 37)}
	for name, saved := range map[string]string{
		"LF":   text,
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM":  "\ufeff" + text,
	} {
		e := start(t, map[string]string{"é b.yaml": saved})
		if got := e.expect("é b.yaml", "3 schema/unknown-field")[0].Range; got != want {
			t.Errorf("%s, closed: got %v", name, got)
		}
		e.edit("é b.yaml", saved)
		if got := e.expect("é b.yaml", "3 schema/unknown-field")[0].Range; got != want {
			t.Errorf("%s, open: got %v", name, got)
		}
	}
}

func TestUncheckedIsAHint(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n"})
	if got := e.expect("a.yaml", "2 schema/unchecked")[0].Severity; got != protocol.DiagnosticSeverityHint {
		t.Errorf("got severity %d", got)
	}
}

func TestDiagnosticsAreOfTheVersionThatTheyName(t *testing.T) {
	const edits = 200
	e := start(t, map[string]string{"a.yaml": pod})
	for version := 1; version <= edits; version++ {
		e.edit("a.yaml", fmt.Sprintf("%s    colour%d: red\n", pod, version))
	}
	var newest int32
	e.until(func() bool {
		params := e.shown[e.uri("a.yaml")]
		version, isOpen := params.Version.Get()
		if !isOpen {
			return false
		}
		message := fmt.Sprint(params.Diagnostics[0].Message)
		if version < newest || !strings.Contains(message, fmt.Sprintf("colour%d\"", version)) {
			t.Fatalf("after version %d came %d with %q", newest, version, message)
		}
		newest = version
		return version == edits
	})
}

func TestChangesOnTheDiskAreNoticed(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod + "    colour: red\n"})
	e.expect("a.yaml", "8 schema/unknown-field")
	e.save("new/b.yaml", settings+"colour: red\n")
	e.expect("new/b.yaml", "4 schema/unknown-field")
	e.must(os.Remove(filepath.Join(e.root, "a.yaml")))
	e.expect("a.yaml")
}

func TestEachFolderHasItsOwnConfiguration(t *testing.T) {
	const untagged = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n" +
		"spec: {containers: [{name: a, image: a, colour: red}]}\n"
	e := connect(t, map[string]string{
		"one/a.yaml":        untagged,
		"two/a.yaml":        untagged,
		"two/b.yaml":        settings + "colour: red\n",
		"two/.slipway.yaml": "apiVersion: slipway.dev/v1\nkind: Slipway\nlint: {exclude: [a.yaml]}\n",
	}, plainProject).initialize("one")
	change := func(event protocol.WorkspaceFoldersChangeEvent) {
		e.must(e.DidChangeWorkspaceFolders(t.Context(), &protocol.DidChangeWorkspaceFoldersParams{Event: event}))
	}
	e.expect("one/a.yaml", "4 schema/unknown-field")
	change(protocol.WorkspaceFoldersChangeEvent{Added: e.folders("two"), Removed: e.folders("one")})
	e.expect("two/b.yaml", "4 schema/unknown-field")
	e.expect("one/a.yaml")
	if shown, isShown := e.shown[e.uri("two/a.yaml")]; isShown {
		t.Errorf("an excluded file shows %v", shown)
	}
}

func TestNestedFoldersReportAFaultOnce(t *testing.T) {
	e := connect(t, map[string]string{"inner/a.yaml": pod}, plainProject).initialize(".", "inner")
	e.edit("inner/a.yaml", pod+"    colour: red\n")
	e.expect("inner/a.yaml", "8 schema/unknown-field")
}

func TestAFolderMayBeOpenedThroughALink(t *testing.T) {
	e := connect(t, map[string]string{"real/a.yaml": pod, "real/b.yaml": settings + "colour: red\n"}, plainProject)
	e.must(os.Symlink("real", filepath.Join(e.root, "link")))
	e.initialize("link").edit("link/a.yaml", pod+"    colour: red\n")
	e.expect("link/a.yaml", "8 schema/unknown-field")
	e.expect("link/b.yaml", "4 schema/unknown-field")
}

func TestAFileInNoFolderIsLintedAlone(t *testing.T) {
	const patch = "apiVersion: v1\nkind: Pod\nmetadata: {name: shop}\nspec: {hostname: shop}\n"
	e := connect(t, map[string]string{
		"overlay/kustomization.yaml": "resources: [../base]\n",
		"base/kustomization.yaml":    "resources: [pod.yaml]\npatches: [{path: patch.yaml}]\n",
		"base/pod.yaml":              pod,
		"base/patch.yaml":            patch,
	}, plainProject).initialize("overlay")

	e.edit("stray.yaml", pod+"    colour: red\n")
	e.expect("stray.yaml", "8 schema/unknown-field")
	e.close("stray.yaml")
	e.expect("stray.yaml")

	e.edit("base/patch.yaml", patch) // alone, it would lack containers
	e.expect("base/patch.yaml")
	e.edit("compose.yaml", "services: {shop: {image: shop}}\n")
	e.expect("compose.yaml")
	e.edit("templates/pod.yaml", pod+"    imagePullPolicy: {{ .Values.policy }}\n")
	e.expect("templates/pod.yaml")
	e.edit("other/kustomization.yaml", "resources: [missing.yaml]\n")
	e.expect("other/kustomization.yaml", "1 render/kustomize")
}

func TestTheConfigurationIsFollowed(t *testing.T) {
	e := start(t, map[string]string{"a.yaml": pod + "    colour: red\n"})
	e.expect("a.yaml", "8 schema/unknown-field")

	e.save(".slipway.yaml", "# ours\nlint: {exclud: [a.yaml]}\n")
	e.expect(".slipway.yaml", "2 <nil>")
	if len(e.messages) != 1 || !strings.Contains(e.messages[0], "exclud") {
		t.Errorf("the messages are %q", e.messages)
	}

	e.edit(".slipway.yaml", "lint: {rules: {schema/unknown-field: warning}}\n")
	e.expect(".slipway.yaml")
	if got := e.expect("a.yaml", "8 schema/unknown-field")[0].Severity; got != protocol.DiagnosticSeverityWarning {
		t.Errorf("got severity %d", got)
	}
}

func TestAFailureIsShownOnceWhileItIsTyped(t *testing.T) {
	e := start(t, map[string]string{".slipway.yaml": "lint: {existing: [old.yaml]}\n", "old.yaml": settings})
	for _, text := range []string{"a: [", "\na: [", "\n\na: ["} {
		e.edit("old.yaml", text)
		e.expect("old.yaml")
	}
	e.expect(".slipway.yaml", "1 <nil>")
	if len(e.messages) != 1 {
		t.Errorf("the messages are %q", e.messages)
	}
}
