package fix

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/internal/stage/settle"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"

var (
	unknown = &finding.Rule{Name: "test/unknown", Severity: finding.Error}
	invalid = &finding.Rule{Name: "test/invalid", Severity: finding.Error}

	typos = map[string]string{"sepc": "spec", "spce": "spec", "imgae": "image"}
)

// judge finds the faults of a made-up schema. As in the real one, nothing within an unknown field is judged.
func judge(object *manifest.Object) (findings []finding.Finding) {
	yamlnode.Walk(object.Node, func(key string, n *yaml.Node) bool {
		report := func(rule *finding.Rule, fix finding.Fix) {
			findings = append(findings, object.Finding(rule, n, "a fault").WithFix(fix))
		}
		switch isText := n.Tag == yamlnode.StringTag; {
		case typos[key] != "":
			report(unknown, finding.Fix{Kind: finding.Rename, Old: key, New: typos[key]})
			return false
		case key == "apiVersion" && n.Value == "v0":
			report(invalid, finding.Fix{Kind: finding.Move, Old: "v0", New: "v1"})
		case key == "port" && isText:
			report(invalid, finding.Fix{Kind: finding.Unquote})
		case key == "tag" && !isText, key == "hopeless":
			report(invalid, finding.Fix{Kind: finding.Quote})
		case key == "image" && n.Value == "refused":
			report(invalid, finding.Fix{})
		}
		return true
	})
	return findings
}

// fakeWorkspace has the one file a.yaml.
type fakeWorkspace struct {
	text     string
	readOnly bool
	// elsewhere is what another unit of the checkout builds from the text. It may be nil.
	elsewhere func(text string) (string, error)
	runs      int
}

func newUnit(name, text string) *unit.Unit {
	built := unit.FromSource(yamltext.NewText(name, []byte(text)), nil)
	return &unit.Unit{Built: built, Placement: unit.Placement{Name: name}}
}

func (w *fakeWorkspace) Identify(file string) string { return file }

func (w *fakeWorkspace) Editable(string) ([]byte, bool) { return []byte(w.text), !w.readOnly }

func (w *fakeWorkspace) textWith(changed []rewrite.File) string {
	if len(changed) == 0 {
		return w.text
	}
	data, _ := changed[0].Bytes() // UTF-8 needs no encoding
	return string(data)
}

func (w *fakeWorkspace) Build(changed []rewrite.File) ([]*unit.Unit, error) {
	run, err := w.Lint(changed)
	return run.Units, err
}

func (w *fakeWorkspace) Lint(changed []rewrite.File) (Run, error) {
	w.runs++
	u := newUnit("a.yaml", w.textWith(changed))
	severities := map[string]finding.Severity{unknown.Name: finding.Error, invalid.Name: finding.Error}
	in := settle.Input{Units: []*unit.Unit{u}, Policy: stage.Policy{Severities: severities}}
	for _, object := range u.Documents().Objects() {
		in.Others = append(in.Others, judge(object)...)
	}
	result, err := settle.Settle(context.Background(), in)
	return Run{Result: result, Units: in.Units}, err
}

func (w *fakeWorkspace) BuildCheckout(_ []string, _ bool, changed []rewrite.File) ([]*unit.Unit, error) {
	if w.elsewhere == nil {
		return nil, nil
	}
	text, err := w.elsewhere(w.textWith(changed))
	return []*unit.Unit{newUnit("elsewhere", text)}, err
}

func (w *fakeWorkspace) try(t *testing.T) Result {
	t.Helper()
	first, err := w.Lint(nil)
	if err != nil {
		t.Fatal(err)
	}
	return Try(first, w)
}

func TestOnlySafeFixesAreMade(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		remaining           int
	}{
		{"a key", "imgae:  app # ours\n", "image:  app # ours\n", 0},
		{"quotes that are missing", "tag: 1.10\n", "tag: \"1.10\"\n", 0},
		{"quotes too many", "port: '80'\n", "port: 80\n", 0},
		{"faults within a renamed field", "sepc: {imgae: app, port: '80'}\n", "spec: {image: app, port: 80}\n", 0},
		{"a number that would be octal", "port: '080'\n", "port: '080'\n", 1},
		{"two keys for one name", "sepc: a\nspce: b\n", "sepc: a\nspce: b\n", 2},
		{"a fix that does not help", "hopeless: 1\ntag: 1\n", "hopeless: 1\ntag: \"1\"\n", 1},
		{"a fix that brings a new fault", "imgae: refused\ntag: 1\n", "imgae: refused\ntag: \"1\"\n", 1},
		{"an encrypted file", "tag: 1\nsops: {mac: x}\n", "tag: 1\nsops: {mac: x}\n", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := &fakeWorkspace{text: head + c.before}
			result := w.try(t)
			if got := w.textWith(result.Files); got != head+c.after || len(result.Remaining.Findings) != c.remaining {
				t.Errorf("%d findings remain in\n%s", len(result.Remaining.Findings), got)
			}
		})
	}
}

func TestFixesAreGivenAsEditsOfTheirFindings(t *testing.T) {
	w := &fakeWorkspace{text: strings.Replace(head, "v1", "v0", 1) + "image: refused\ntag: 1.10\n"}
	want := map[int]*finding.SettledFix{
		0: {
			Description: `change the apiVersion to "v1"`,
			Edits:       []finding.Edit{{Line: 1, Column: 13, EndColumn: 15, Text: "v1"}},
		},
		2: {
			Description: "put the value in quotes",
			Edits: []finding.Edit{
				{Line: 5, Column: 6, EndColumn: 6, Text: `"`},
				{Line: 5, Column: 10, EndColumn: 10, Text: `"`},
			},
		},
	}
	if got := w.try(t).Fixes; !reflect.DeepEqual(got, want) {
		t.Errorf("got %d fixes: %+v and %+v", len(got), got[0], got[2])
	}
}

func TestAFileThatIsNotTheUsersStays(t *testing.T) {
	w := &fakeWorkspace{text: head + "tag: 1\n", readOnly: true}
	if result := w.try(t); result.Files != nil || w.runs != 1 {
		t.Errorf("%d files changed in %d runs", len(result.Files), w.runs)
	}
}

func TestAFixMustNotChangeAnythingElseInTheCheckout(t *testing.T) {
	// This acts like a template, which takes the string "false" for true.
	elsewhere := func(text string) (string, error) {
		return fmt.Sprintf("%senabled: %t\n", head, strings.Contains(text, `"false"`)), nil
	}
	w := &fakeWorkspace{text: head + "tag: false\nport: '80'\n", elsewhere: elsewhere}
	if got, want := w.textWith(w.try(t).Files), head+"tag: false\nport: 80\n"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestNothingIsFixedIfTheCheckoutCannotBeBuilt(t *testing.T) {
	cause := errors.New("too large")
	w := &fakeWorkspace{text: head + "tag: 1\n", elsewhere: func(string) (string, error) { return "", cause }}
	if result := w.try(t); result.Files != nil || !errors.Is(result.Untried, cause) {
		t.Errorf("%d files changed, and the cause is %v", len(result.Files), result.Untried)
	}
}

func TestTheNumberOfRunsDoesNotGrowWithTheFixes(t *testing.T) {
	const objects = 200
	for _, c := range []struct {
		image       string
		fixes, runs int
	}{
		{"app", 2 * objects, 2},
		{"refused", objects, 3},
	} {
		w := &fakeWorkspace{}
		for i := range objects {
			const pod = "---\n{apiVersion: v1, kind: Pod, metadata: {name: a%d}, tag: 1, imgae: %s}\n"
			w.text += fmt.Sprintf(pod, i, c.image)
		}
		if result := w.try(t); len(result.Fixes) != c.fixes || w.runs != c.runs {
			t.Errorf("with the image %s, %d fixes took %d runs", c.image, len(result.Fixes), w.runs)
		}
	}
}
