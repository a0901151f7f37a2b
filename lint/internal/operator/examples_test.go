package operator_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/slipway-krm/slipway/lint"
)

type object = map[string]any

// exampleFile is all of a rule file, so that a misspelt key fails the test.
type exampleFile struct {
	OptOut map[string]string `yaml:"optOut"`
	Bases  map[string]object
	Rules  []struct {
		Message, Help, By, At, Contains, When string
		In, With, Without, Repeats            []string
		Changed                               bool
		Passes, Fails                         object
	}
}

func TestEachRulePassesAndFailsItsExamples(t *testing.T) {
	names := must(filepath.Glob("../../../schemas/rules/*.yaml"))
	if len(names) == 0 {
		t.Fatal("there are no rules")
	}
	creating := must(lint.New(lint.Config{}))
	for _, name := range names {
		var file exampleFile
		decoder := yaml.NewDecoder(bytes.NewReader(must(os.ReadFile(name))))
		decoder.KnownFields(true)
		if err := decoder.Decode(&file); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		group := strings.TrimSuffix(filepath.Base(name), ".yaml")
		for _, rule := range file.Rules {
			t.Run(rule.Message, func(t *testing.T) {
				kind := rule.In[0][:strings.IndexAny(rule.In[0], ".|")]
				base := patched(blank(t, creating, group, kind), file.Bases[kind])
				linter := creating
				if rule.Changed {
					linter = updating(t, base)
				}
				if found := judged(linter, patched(base, rule.Passes)); len(found) > 0 {
					t.Errorf("the passing object has %q", found)
				}
				found := judged(linter, patched(base, rule.Fails))
				if len(found) != 1 || !strings.HasPrefix(found[0], "operator/refused: "+rule.Message+" (as of ") {
					t.Errorf("the failing object has %q", found)
				}
			})
		}
	}
}

func TestAnObjectThatTakesTooMuchWorkIsUnchecked(t *testing.T) {
	linter := must(lint.New(lint.Config{}))
	vaults := object{}
	for i := range 1000 {
		vaults["vault-"+strconv.Itoa(i)] = i
	}
	token := object{"connectTokenSecretRef": object{"name": "connect", "key": "token"}}
	provider := object{"connectHost": "http://connect.test", "vaults": vaults, "auth": object{"secretRef": token}}
	store := blank(t, linter, "external-secrets.io", "SecretStore")
	found := judged(linter, patched(store, object{"spec": object{"provider": object{"onepassword": provider}}}))
	if len(found) != 1 || !strings.HasPrefix(found[0], "schema/unchecked: ") {
		t.Errorf("the store has %q", found)
	}
}

// blank is an object of the catalog's preferred version, without a spec.
func blank(t *testing.T, linter *lint.Linter, group, kind string) []byte {
	for _, known := range linter.Catalog().ProjectKinds() {
		if known.Kind == kind && strings.HasSuffix(known.Group, group) {
			apiVersion := linter.Catalog().ProjectVersions(known.GroupKind())[0].GroupVersion().String()
			metadata := object{"name": "example", "namespace": "shop"}
			return patched([]byte("{}"), object{"apiVersion": apiVersion, "kind": kind, "metadata": metadata})
		}
	}
	t.Fatalf("the catalog has no %s in %s", kind, group)
	return nil
}

func patched(base []byte, patch object) []byte {
	if patch == nil {
		return base
	}
	return must(jsonpatch.MergePatch(base, must(json.Marshal(patch))))
}

func updating(t *testing.T, previous []byte) *lint.Linter {
	name := filepath.Join(t.TempDir(), "previous.json")
	if err := os.WriteFile(name, previous, 0o600); err != nil {
		t.Fatal(err)
	}
	return must(lint.New(lint.Config{Previous: []string{name}}))
}

// judged lists the errors, and what shows that an example does not fit its schema or was not checked.
func judged(linter *lint.Linter, text []byte) (found []string) {
	for _, f := range must(linter.Lint("example.json", text)).Findings {
		if f.Severity == lint.Error || strings.HasPrefix(f.Rule, "schema/") {
			found = append(found, f.Rule+": "+f.Message)
		}
	}
	return found
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
