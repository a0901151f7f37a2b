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

// ruleFile is a file in schemas/rules. docs/operators.md describes the format.
type ruleFile struct {
	// OptOut lists the annotations, or the labels of a Namespace, with which an object skips the project's webhook.
	OptOut map[string]string `yaml:"optOut"`
	Rules  []*rule
}

// rule refuses each value at its paths that meets all of its conditions.
type rule struct {
	Message, Help string
	By            refuser
	// In lists the paths of the values to check. The first step of each is the kind.
	In []string
	// At is the path from such a value to the field on which the finding is reported.
	At string

	// With, Without and Repeats are conditions on fields. They spare most objects the cost of compiling When.
	With, Without, Repeats []string
	// Contains is a substring that the value must have.
	Contains string
	// Changed means that the rule applies only to an update that changes the value.
	Changed bool
	// When is a CEL expression that must be true of the value.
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
