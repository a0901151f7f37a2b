package policy_test

import (
	"reflect"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

const pod = `
apiVersion: v1
kind: Pod
metadata: {name: shop, labels: {app: shop}}
spec:
  hostPID: true
  securityContext: {runAsNonRoot: false}
  initContainers:
  - {name: setup, image: "mirror/setup:latest"}
  containers:
  - {name: shop, image: "mirror/shop:1", resources: {limits: {memory: 1Gi}}}
  - {name: proxy, image: "proxy:latest", ports: [{containerPort: 80}, {containerPort: 81, hostPort: 81}]}
`

func TestLocate(t *testing.T) {
	for _, test := range []struct{ want, expression string }{
		{"spec.hostPID", `!has(object.spec.hostPID)`},
		{"metadata.labels", `has(object.metadata.labels) && has(object.metadata.labels.team)`},
		{"spec.securityContext.runAsNonRoot", `object.spec.?securityContext.?runAsNonRoot.orValue(false)`},
		{"spec.containers[1].image", `object.spec.containers.all(c, c.image.startsWith("mirror/"))`},
		{"spec.containers[1]", `object.spec.containers.all(c, c.?resources.?limits.hasValue())`},
		{"spec.containers[1].ports[1].hostPort",
			`object.spec.containers.all(c, c.?ports.orValue([]).all(p, !has(p.hostPort)))`},
		{"spec.containers", `object.spec.containers.exists(c, c.name == "agent")`},
		{"spec.initContainers[0].image",
			`(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, !c.image.contains("setup"))`},
		// Two lists have the fault, so that neither decides alone.
		{"spec.containers[1].image",
			`(object.spec.containers + object.spec.?initContainers.orValue([])).all(c, !c.image.endsWith("latest"))`},
		{"", `object.kind != "Pod"`},
	} {
		object := parse(t)
		if got := policy.Locate(object, test.expression, refuserOf(t, test.expression)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.expression, got, test.want)
		}
		if !reflect.DeepEqual(object, parse(t)) {
			t.Errorf("%s: the object was changed", test.expression)
		}
	}
}

func TestLocateLimitsItsProbes(t *testing.T) {
	object := policy.Object{"items": make([]any, 10_000)}
	asked := 0
	got := policy.Locate(object, "items", func(policy.Object) bool { asked++; return false })
	if got != "items" || asked > 100 {
		t.Errorf("got %q after %d questions", got, asked)
	}
}

func TestLocateAllSharesProbes(t *testing.T) {
	const code = `!has(object.spec.hostPID)`
	refuses := refuserOf(t, code)
	asked := 0
	fieldsOf := func(violations ...policy.Violation) []string {
		asked = 0
		return policy.LocateAll(parse(t), violations, func(part policy.Object) []policy.Violation {
			if asked++; refuses(part) {
				return violations
			}
			return nil
		})
	}
	first, second := policy.Violation{Rule: "a", Code: code}, policy.Violation{Rule: "b", Code: code}
	fieldsOf(first)
	forOne := asked
	got := fieldsOf(first, second, policy.Violation{Field: "metadata"})
	if want := []string{"spec.hostPID", "spec.hostPID", "metadata"}; !reflect.DeepEqual(got, want) || asked != forOne {
		t.Errorf("got %q after %d questions, want %q after %d", got, asked, want, forOne)
	}
}

func TestLocateAllIgnoresAnImageThatOnlyExempts(t *testing.T) {
	const code = `object.spec.containers.all(c, c.image.startsWith("exempt/") || has(c.resources))`
	refuses := refuserOf(t, code)
	violations := []policy.Violation{{Message: "ask for resources", Code: code}}
	got := policy.LocateAll(parse(t), violations, func(part policy.Object) []policy.Violation {
		if refuses(part) {
			return violations
		}
		return nil
	})
	if got[0] != "spec.containers[1]" {
		t.Errorf("got %q", got)
	}
}

func parse(t *testing.T) (object policy.Object) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(pod), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// refuserOf returns a function that reports whether an expression is false. An error is another violation.
func refuserOf(t *testing.T, expression string) func(policy.Object) bool {
	t.Helper()
	env, err := cel.NewEnv(cel.OptionalTypes(), cel.Variable("object", cel.DynType))
	if err != nil {
		t.Fatal(err)
	}
	tree, issues := env.Compile(expression)
	if issues.Err() != nil {
		t.Fatal(issues.Err())
	}
	program, err := env.Program(tree)
	if err != nil {
		t.Fatal(err)
	}
	return func(object policy.Object) bool {
		value, _, _ := program.Eval(policy.Object{"object": object})
		return value == types.False
	}
}
