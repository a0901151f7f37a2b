package classic

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// The objects, none of which has an owner.
const (
	pod = `{apiVersion: v1, kind: Pod,
		metadata: {name: web-1, namespace: shop, labels: {app: web}, annotations: {a/b: c}}}`
	// openPod may land in any namespace.
	openPod    = `{apiVersion: v1, kind: Pod, metadata: {name: web-1}}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop},
		spec: {template: {metadata: {labels: {app: web}}}}}`
	namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`
)

const (
	forPods    = `match: {resources: {kinds: [Pod]}}`
	needsOwner = `validate: {pattern: {metadata: {labels: {owner: "?*"}}}}`
	needsName  = `validate: {pattern: {metadata: {name: "?*"}}}`

	refused     = "refused by a"
	byUser      = `rule "a" depends on who makes the request`
	byNamespace = `rule "a" depends on the namespace, which an object leaves open`
	byVariable  = `rule "a" depends on a ${variable} that is not filled in`
)

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// verdict describes what an enforcing policy with these fields says of an object.
func verdict(t *testing.T, fields, object string, enabled ...*exception) string {
	t.Helper()
	spec := decode[policySpec](t, "{validationFailureAction: Enforce, "+fields+"}")
	p := &installed{compiled: compile(&spec, nil), name: "p", exceptions: exceptions{enabled: enabled}}
	o := unstructured.Unstructured{Object: decode[policy.Object](t, object)}
	r := (&policy.Request{
		Kind:           o.GroupVersionKind(),
		Operation:      admission.Create,
		Name:           o.GetName(),
		Namespace:      o.GetNamespace(),
		NamespaceKnown: o.GetNamespace() != "",
	}).With(o.Object)
	if !r.NamespaceKnown && !r.IsNamespace() {
		r.Namespace = "default"
	}
	var said []string
	for _, result := range []policy.Result{p.run(p.mutating, r), p.run(p.validating, r)} {
		for _, v := range result.Violations {
			switch {
			case v.Caveat != "":
				said = append(said, "caveat from "+v.Rule)
			case v.Enforced:
				said = append(said, "refused by "+v.Rule)
			default:
				said = append(said, "audited by "+v.Rule)
			}
		}
		if result.NotRun != nil {
			said = append(said, result.NotRun.Error())
		}
	}
	return strings.Join(said, "; ")
}

// rules names them a, b and so on.
func rules(bodies ...string) string {
	for i, body := range bodies {
		bodies[i] = fmt.Sprintf("{name: %c, %s}", 'a'+i, body)
	}
	return "rules: [" + strings.Join(bodies, ", ") + "]"
}

func TestMatchesKind(t *testing.T) {
	kind := schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}
	for want, selectors := range map[bool]string{
		true: "Deployment Deploy* * */* v1/Deployment */Deployment apps/v1/Deployment apps/*/* Deployment/* a*/v1/*/*",
		false: "deployment Pod v2/Deployment apps/Deployment batch/v1/* Deployment/scale " +
			"Deployment.scale */scale a/b/c/d/e",
	} {
		for selector := range strings.FieldsSeq(selectors) {
			if got := MatchesKind(selector, kind); got != want {
				t.Errorf("%s: got %t", selector, got)
			}
		}
	}
}

func TestMatchAndExclude(t *testing.T) {
	const (
		hasTeam   = `namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}`
		hasNoTeam = `namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}`
	)
	for _, test := range []struct{ match, exclude, object, want string }{
		{`names: [db, "web-?"]`, ``, pod, refused},
		{`name: db*`, ``, pod, ""},
		{`operations: [UPDATE, DELETE]`, ``, pod, ""},
		{`selector: {matchLabels: {"a*": "w?b"}}`, ``, pod, refused},
		{`selector: {matchExpressions: [{key: app, operator: NotIn, values: [web]}]}`, ``, pod, ""},
		{`annotations: {"a/*": "*"}`, ``, pod, refused},
		{`annotations: {a/b: d}`, ``, pod, ""},
		{`namespaces: [sh*]`, ``, namespace, refused},
		{hasNoTeam, ``, namespace, ""},
		{`namespaces: ["${NS}"]`, ``, pod, byVariable},

		{``, `resources: {namespaces: [shop]}`, pod, ""},
		{``, `any: [{resources: {names: [db]}}, {resources: {namespaces: [shop]}}]`, pod, ""},
		{``, `all: [{resources: {names: [db]}}, {resources: {namespaces: [shop]}}]`, pod, refused},
		{``, `any: [{}]`, pod, refused},
		{``, `clusterRoles: [admin]`, pod, byUser},
		{``, `clusterRoles: [admin], resources: {names: [db]}`, pod, refused},
		{``, `any: [{roles: [admin]}, {resources: {names: [web*]}}]`, pod, ""},

		{`namespaces: [shop]`, ``, openPod, byNamespace},
		{`namespaces: ["*"]`, ``, openPod, refused},
		{hasTeam, ``, openPod, byNamespace},
		{hasNoTeam, ``, openPod, refused},
		{``, `resources: {namespaces: [default]}`, openPod, refused},
		{``, `resources: {namespaces: [shop], names: [web*]}`, openPod, byNamespace},
		{``, `resources: {` + hasTeam + `}`, openPod, refused},
		{``, `resources: {` + hasNoTeam + `}`, openPod, byNamespace},
	} {
		const blocks = `match: {all: [{resources: {kinds: ["*"], %s}}]}, exclude: {%s}, `
		rule := fmt.Sprintf(blocks, test.match, test.exclude)
		if got := verdict(t, rules(rule+needsOwner), test.object); got != test.want {
			t.Errorf("%s\n got %q, want %q", rule, got, test.want)
		}
		if got := verdict(t, rules(rule+needsName), test.object); got != "" {
			t.Errorf("%s\n got %q for an object that fits the pattern", rule, got)
		}
	}
}

func TestLongWildcardIsGivenUp(t *testing.T) {
	long := strings.Repeat("a", 1<<16)
	if got := matchesWildcard("*"+long+"b", long+long); got.Unknown == nil {
		t.Errorf("got %v", got)
	}
}

func TestRules(t *testing.T) {
	const (
		owner   = forPods + ", " + needsOwner
		name    = forPods + ", " + needsName
		deny    = forPods + `, validate: {deny: {}}`
		erring  = forPods + `, validate: {pattern: {^(absent): [{b: c}], d: e}}`
		patch   = `mutate: {patchStrategicMerge: {a: b}`
		isOther = `[{name: other, expression: "object.metadata.name == 'other'"}]`
		never   = `validate: {cel: {expressions: [{expression: "false"}]}}`
	)
	overridden := func(overrides string) string {
		return rules(owner) + ", validationFailureActionOverrides: [" + overrides + "]"
	}
	cel := func(expression string) string {
		return rules(forPods + `, validate: {cel: {expressions: [{expression: "` + expression + `"}]}}`)
	}
	for _, test := range []struct{ spec, object, want string }{
		{rules(owner) + ", admission: false", pod, ""},
		{rules(deny, owner), pod, `refused by b; rule "a" needs JMESPath, for deny`},
		{rules(owner + ", context: [{name: x}]"), pod, `rule "a" needs a context`},
		{rules(owner + ", preconditions: {}"), pod, refused},
		{rules(owner + ", preconditions: [{key: x}]"), pod, `rule "a" needs JMESPath, for preconditions`},
		{rules(forPods + `, validate: {pattern: {a: "{{b}}"}}`), pod,
			`rule "a" needs JMESPath, for a variable in its pattern`},
		{rules(forPods + `, validate: {anyPattern: [{a: b}, {kind: Pod}]}`), pod, ""},
		{rules(forPods + `, validate: {anyPattern: [{a: b}, {(kind): Job}]}`), pod, refused},
		{rules(forPods + `, validate: {pattern: {metadata: {namespace: "!shop"}}}`), pod, refused},
		{rules(forPods + `, validate: {pattern: {metadata: {namespace: "!default"}}}`), openPod, byNamespace},
		{rules(forPods + `, validate: {pattern: {(metadata): {(namespace): shop}, a: b}}`), openPod, byNamespace},
		{rules(erring) + ", failurePolicy: Ignore", pod, "caveat from a"},
		{rules(erring), pod, refused},
		{rules(owner) + ", failurePolicy: Ignore", pod, refused},
		{rules(forPods + `, verifyImages: [{}]`), pod, `rule "a" needs a registry, for verifyImages`},
		{rules(forPods + ", " + patch + "}"), deployment, `rule "a" is a classic mutation`},
		{rules(forPods + ", " + patch + ", targets: [{kind: Job}]}"), pod, ""},
		{rules(forPods + `, generate: {kind: Job}`), pod, ""},

		{rules(forPods + ", " + never), pod, refused},
		{rules(forPods + ", " + never + ", celPreconditions: " + isOther), pod, ""},
		{cel("object.kind.orValue('') == object.?kind.orValue(object.absent)"), pod, ""},
		{cel("object.?absent.orValue(false)"), pod, refused},
		{rules(deny) + ", webhookConfiguration: {matchConditions: " + isOther + "}", pod, ""},

		{rules(name, owner), pod, "refused by b"},
		{rules(name, owner) + ", applyRules: One", pod, ""},
		{rules(deny, owner) + ", applyRules: One", pod, `rule "a" needs JMESPath, for deny`},
		{rules(forPods+", "+never+", celPreconditions: "+isOther, owner) + ", applyRules: One", pod, "refused by b"},

		{overridden(`{action: audit, namespaces: [sh*]}`), pod, "audited by a"},
		{overridden(`{action: Audit, namespaces: [lab]}`), openPod, refused},
		{overridden(`{action: Enforce, namespaces: [shop]}, {action: Audit}`), pod, refused},
		{overridden(`{action: Enforce, namespaces: [shop]}, {action: Audit}`), openPod, "caveat from a"},
		{rules(forPods + `, validate: {failureAction: Audit, pattern: {a: b}}`), pod, "audited by a"},

		{rules(owner), deployment, "refused by autogen-a"},
		{rules(owner, `match: {resources: {kinds: [Service], names: [x]}}`), deployment, ""},
		{rules(owner, `match: {resources: {kinds: [Service]}}, mutate: {patchesJson6902: x}`), deployment, ""},
		{rules(`match: {resources: {kinds: [Pod, Service]}}, ` + needsOwner), deployment, ""},
		{rules(owner + `, exclude: {resources: {kinds: [Job]}}`), deployment, ""},
		{rules(owner + `, exclude: {any: [{resources: {kinds: [Pod], namespaces: [shop]}}]}`), deployment, ""},
		{rules(`match: {any: [{resources: {kinds: [Pod]}}, {resources: {kinds: [Namespace]}}]}, ` + needsOwner),
			namespace, refused},
		{cel("has(object.metadata.labels)"), deployment, ""},
		{cel("object.?metadata.?labels.hasValue()"), deployment, "refused by autogen-a"},
	} {
		if got := verdict(t, test.spec, test.object); got != test.want {
			t.Errorf("%s\n got %q, want %q", test.spec, got, test.want)
		}
	}
}

func TestKeysOfAMutation(t *testing.T) {
	const anyKey = ""
	for text, want := range map[string]string{
		`patchStrategicMerge: {metadata: {annotations: {+(a): b}}}`:                        "annotations",
		`patchStrategicMerge: {spec: {+(tolerations): []}}`:                                "tolerations",
		`patchStrategicMerge: {spec: {containers: [{(name): "*", resources: {}}]}}`:        "limits requests claims",
		`patchStrategicMerge: {spec: {containers: [{name: sidecar}]}}`:                     anyKey,
		`patchStrategicMerge: {spec: "{{ other }}"}`:                                       anyKey,
		`patchStrategicMerge: {spec: {$patch: replace}}`:                                   anyKey,
		`patchesJson6902: "[{op: add, path: /spec/containers/0/env/-}]"`:                   "env",
		`patchesJson6902: "[{op: add, path: /spec/containers/-}]"`:                         anyKey,
		`patchesJson6902: "[{op: move, from: /spec/a, path: /spec/b}]"`:                    anyKey,
		`patchesJson6902: "{{ patches }}"`:                                                 anyKey,
		`foreach: [{patchStrategicMerge: {spec: {name: "{{element.name}}", image: web}}}]`: "image",
	} {
		if keys := decode[mutation](t, text).keys(); len(keys) == 0 || strings.Join(keys, " ") != want {
			t.Errorf("%s: got %q, want %q", text, keys, want)
		}
	}
}

func TestExceptions(t *testing.T) {
	for _, test := range []struct{ policy, rule, rest, object, want string }{
		{"p", "a", forPods, pod, ""},
		{"p", `"*"`, forPods, deployment, "refused by autogen-a"},
		{"p", "a", `match: {any: [{resources: {names: [web]}}]}`, deployment, "refused by autogen-a"},
		{"p", "autogen-*", `match: {any: [{resources: {names: [web]}}]}`, deployment, ""},
		{"shop/p", "a", forPods, pod, refused},
		{"p", "a", `match: {any: [{subjects: [{kind: User, name: ann}]}]}`, pod, byUser},
		{"p", "a", forPods + `, conditions: {all: [{key: x}]}`, pod,
			`rule "a" needs JMESPath, for the conditions of an exception`},
	} {
		text := fmt.Sprintf("{exceptions: [{policyName: %s, ruleNames: [%s]}], %s}", test.policy, test.rule, test.rest)
		e := decode[*exception](t, text)
		if got := verdict(t, rules(forPods+", "+needsOwner), test.object, e); got != test.want {
			t.Errorf("%s\n got %q, want %q", text, got, test.want)
		}
	}
}
