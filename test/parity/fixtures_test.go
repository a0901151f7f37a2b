// Package parity compares Slipway's verdicts with those of a live API server.
// Without the build tag "parity" it only checks the fixtures. See docs/figures.md.
package parity

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/schemas"
)

const (
	fixtures = "../../testdata/fixtures"
	// clusterState is what the server holds before any case is sent.
	clusterState = fixtures + "/cluster"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixtureFiles(pattern string) []string {
	return must(filepath.Glob(filepath.Join(fixtures, pattern+".yaml")))
}

func TestFixturesLintClean(t *testing.T) {
	// These say something of the API, not of the object.
	expected := []string{"is off by default", "is deprecated", "deprecated in v1.32", "use bakery.example.com/v1"}
	isExpected := func(message string) bool {
		return slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(message, text) })
	}
	for pattern, namespaces := range map[string][]string{
		"*/*":         {"shop"},
		"admission/*": {"restricted", "governed"},
		"limits/*":    {"rationed", "adopted"},
	} {
		for _, namespace := range namespaces {
			linter := must(lint.New(lint.Config{
				Existing: []string{clusterState}, DefaultNamespace: namespace,
				Rules: map[string]lint.Severity{"ref/*": lint.Off, "practice/*": lint.Off},
			}))
			for _, file := range fixtureFiles(pattern) {
				report := must(linter.Lint(file, must(os.ReadFile(file))))
				if report.Summary.Objects == 0 || report.Summary.Unchecked > 0 {
					t.Errorf("%s: %+v", file, report.Summary)
				}
				for _, f := range report.Findings {
					if f.Severity == lint.Error || !isExpected(f.Message) {
						t.Errorf("%s:%d: in %s: %s [%s]", f.File, f.Line, namespace, f.Message, f.Rule)
					}
				}
			}
		}
	}
}

// What the server makes up for an object, such as a Job's labels, must be no change to it.
func TestFixturesDoNotDifferFromThemselves(t *testing.T) {
	for _, file := range fixtureFiles("*/*") {
		config := &fn.Config{Lint: lint.Config{Schemas: []string{clusterState}, Previous: []string{file}}}
		_, changes, err := fn.NewWorkspace(config, fn.Request{Paths: []string{file}}).Diff(t.Context())
		if err != nil || len(changes) == 0 {
			t.Errorf("%s: no plan: %v", file, err)
		}
		for _, change := range changes {
			if change.Action != finding.Unchanged || change.Refused {
				t.Errorf("%s: %s", file, must(yaml.Marshal(change)))
			}
		}
	}
}

func TestEveryStoredKindHasAFixture(t *testing.T) {
	have := map[schema.GroupKind]bool{}
	for _, o := range loadFixtures("builtin/*") {
		have[o.GroupVersionKind().GroupKind()] = true
	}
	for _, r := range schemas.Resources() {
		kind := schema.GroupKind{Group: r.Group, Kind: r.Kind}
		if r.Stored && r.ServedBy(int(schemas.Latest())) && !have[kind] {
			t.Errorf("testdata/fixtures/builtin has no %s", kind)
		}
	}
}

type object = *unstructured.Unstructured

func loadFixtures(patterns ...string) (objects []object) {
	for _, pattern := range patterns {
		for _, file := range fixtureFiles(pattern) {
			for document := range strings.SplitSeq(string(must(os.ReadFile(file))), "\n---\n") {
				objects = append(objects, decode(must(yaml.YAMLToJSON([]byte(document)))))
			}
		}
	}
	return objects
}

func decode(text []byte) object {
	return must(runtime.Decode(unstructured.UnstructuredJSONScheme, text)).(object)
}
