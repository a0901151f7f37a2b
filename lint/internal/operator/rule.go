package operator

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/schemas"
)

// ruleFile is a file in schemas/rules, which is named for a project's API group.
//
// Only the tests read its examples: "bases" has a valid object of each kind, and each rule has the merge patches
// "passes" and "fails", which are for the first kind that it names.
type ruleFile struct {
	// OptOut lists the annotations, or the labels of a Namespace, with which an object skips the project's webhook.
	OptOut map[string]string `yaml:"optOut"`
	Rules  []*rule
}

// rule refuses each value at its paths that meets all of its conditions.
type rule struct {
	// Message and Help are fixed text, in our own words.
	Message, Help string
	// By is byController only if the object fails even without the project's webhook.
	By refuser
	// In lists the paths of the values to check. The first step of each is the kind.
	// In a step, a|b is either key, * is each item or value, and ** is each string below.
	In []string
	// At is the path from such a value to the field on which the finding is reported.
	At string

	// With and Without are paths below the value that must all be set, or all be unset. Null, "" and [] are unset.
	With, Without []string
	// Repeats lists the fields in which the value must equal an earlier item of its list.
	Repeats []string
	// Contains is a substring that the value must have.
	Contains string
	// Changed means that the rule applies only to an update that changes the value.
	Changed bool
	// When is a CEL expression that must be true. It sees self, object, earlier (the items before the value),
	// ownNamespace (empty if unknown) and, with Changed, oldSelf. No defaults are filled in.
	// It is compiled only when a value meets the other conditions, so prefer those.
	When string

	program func() (cel.Program, error)
}

// refuser is the part of a project that refuses an object.
type refuser string

const (
	byCRD        refuser = "crd"
	byWebhook    refuser = "webhook"
	byController refuser = "controller"
)

// target is a rule with one of its paths, from the top of an object.
type target struct {
	*rule
	path path
}

// kindRules is the part of a file that is about one kind.
type kindRules struct {
	optOut  map[string]string
	targets []target
}

var (
	filesByText lazy.Map[string, *ruleFile]
	rulesByKind lazy.Map[schema.GroupKind, kindRules]
)

func rulesFor(kind schema.GroupKind) kindRules { return rulesByKind.Get(kind, selectRules) }

func selectRules(kind schema.GroupKind) (selected kindRules) {
	text := string(schemas.OperatorRules(kind.Group))
	if !strings.Contains(text, kind.Kind) {
		return selected
	}
	file := filesByText.Get(text, parseFile)
	selected.optOut = file.OptOut
	for _, r := range file.Rules {
		for _, in := range r.In {
			if steps := parsePath(in); slices.Contains(steps[0], kind.Kind) {
				selected.targets = append(selected.targets, target{r, steps[1:]})
			}
		}
	}
	return selected
}

func parseFile(text string) *ruleFile {
	file := &ruleFile{}
	if err := yaml.Unmarshal([]byte(text), file); err != nil {
		panic(fmt.Errorf("the embedded rules are damaged: %w", err))
	}
	for _, r := range file.Rules {
		r.program = sync.OnceValues(func() (cel.Program, error) { return compile(r.When) })
	}
	return file
}
