package expr

import (
	"strings"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// request is for a Pod that leaves its namespace open.
func request() *policy.Request {
	object := policy.Object{
		"metadata": map[string]any{"name": "web", "labels": map[string]any{"c": "3", "a": "1", "b": "2"}},
		"spec":     map[string]any{"containers": []any{map[string]any{"name": "web", "image": "web:1"}}},
	}
	return (&policy.Request{
		Kind:      schema.GroupVersionKind{Version: "v1", Kind: "Pod"},
		Operation: admission.Create,
		Namespace: "default",
		Name:      "web",
	}).With(object)
}

func describe(result policy.Result) string {
	var parts []string
	for _, violation := range result.Violations {
		parts = append(parts, violation.Message, violation.Computed)
	}
	if result.NotRun != nil {
		parts = append(parts, "not run:", result.NotRun.Error())
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func TestValidate(t *testing.T) {
	const (
		user      = "not run: it depends on who makes the request"
		open      = "not run: it depends on the namespace, which an object leaves open"
		costly    = "not run: it takes too many steps"
		failure   = "an expression could not be evaluated an expression could not be evaluated: "
		isAdmin   = "request.userInfo.username == 'admin'"
		megabytes = "lists.range(1000).map(i, 'aaaaaaaaaaaaaaaaaaaa').join()"
	)
	nested := "[[1]]" + strings.Repeat(".map(l, [l, l])", 40)
	variables := []registration.Variable{
		{Name: "images", Expression: "object.spec.containers.map(c, c.image)"},
		{Name: "isAdmin", Expression: isAdmin},
		{Name: "word", Expression: "'a'"},
		{Name: "loop", Expression: "dyn(variables).loop"},
		{Name: "long", Expression: megabytes},
		{Name: "nested", Expression: nested},
	}
	for _, test := range []struct{ condition, validation, message, want string }{
		{"true", "variables.images == ['web:1'] && oldObject == null && params.most == 2", "", ""},
		{"true", "request.operation == 'CREATE' && request.kind.kind == 'Pod' && 'name' in object.metadata", "", ""},
		{"true", "[variables.word, 'b'].size() == 2 && 'a-b'.replace('-', '') == ['a', 'b'].join()", "", ""},
		{"true", "false", "object.metadata.labels.map(key, key).join()", "no abc"},
		{"true", "false", "{'d': '1', 'b': '2', 'a': '3'}.transformList(k, v, k + v).join()", "no a3b2d1"},
		{"true", "false", "object.spec.absent", "no"},
		{"false", "false", "", ""},
		{"true", "object.spec.absent", "", failure + "no such key: absent"},
		{"object.spec.absent", "true", "", failure + "no such key: absent"},
		{"true", "object.metadata.name", "", failure + "its result is of type string, not bool"},
		{"true", "variables.loop", "", "not run: its variable loop uses itself"},
		{"true", "objekt.spec", "", "not run: it does not compile: undeclared reference to 'objekt'"},
		{"true", "object.metadata.name == '${NAME}'", "", "not run: it holds ${NAME}, which is not filled in"},

		{"true", isAdmin, "", user},
		{"true", "variables.isAdmin || true", "", ""},
		{"true", "variables.isAdmin && false", "", "no"},
		{"true", "object.spec.absent || variables.isAdmin", "", user},
		{"true", "request.?userInfo.?username.orValue('') == 'admin'", "", user},
		{"true", "authorizer.requestResource.check('get').allowed()", "", user},
		{isAdmin, "false", "", user},
		{isAdmin, "true", "", ""},
		{"true", "has(object.metadata.uid)", "", "not run: it reads metadata that the server assigns"},

		{"true", "object.metadata.namespace != 'default'", "", open},
		{"request.namespace == 'default'", "false", "", open},
		{"!(object.metadata.namespace in ['default', 'kube-system'])", "false", "", "no"},

		{"true", "lists.range(2000).all(i, lists.range(2000).all(j, true))", "", costly},
		{"true", "variables.long.replace('', variables.long) == ''", "", costly},
		{"true", "lists.range(9000).map(i, variables.long).join() == ''", "", costly},
		{"true", "[[1]]" + strings.Repeat(".map(l, l + l)", 25) + "[0].size() == 0", "", costly},
		{"true", nested + " == " + nested, "", costly},
		{"true", "optional.of(" + nested + ") in [optional.of(" + nested + ")]", "", costly},
		{"true", "(params.most == 2 ? variables.nested : []) == variables.nested", "", costly},
		{"true", "{'a': variables.nested}.a.indexOf(variables.nested[0]) == 0", "", costly},
		{"true", nested + ".size() == 1", "", ""},
		{"true", "lists.range(9000).map(i, 'a').join().size() == 9000", "", ""},
		{"true", "lists.range(200000).distinct() == []", "", costly},
		{"true", "sets.contains(lists.range(200000), lists.range(200000))", "", costly},
		{"true", "sets.contains(lists.range(300), lists.range(200))", "", ""},
		{"true", "[1]" + strings.Repeat(".map(l, {l: l})", 40) + " == []", "", costly},
	} {
		program := New(Spec{
			Conditions: []registration.MatchCondition{{Expression: test.condition}},
			Variables:  variables,
			Validations: []registration.Validation{
				{Expression: test.validation, Message: "no", MessageExpression: test.message},
			},
		})
		if got := describe(program.Validate(request(), map[string]any{"most": int64(2)})); got != test.want {
			t.Errorf("if %s then %s:\n got %q\nwant %q", test.condition, test.validation, got, test.want)
		}
	}
}

func TestSeveralViolations(t *testing.T) {
	validations := []registration.Validation{
		{Expression: "object.absent"},
		{Expression: "1 ==\n 2"},
		{Expression: "false"},
	}
	for want, spec := range map[string]Spec{
		"failed expression: 1 == 2 failed expression: false": {IgnoreErrors: true},
		"failed expression: 1 == 2":                          {IgnoreErrors: true, FirstOnly: true},
	} {
		spec.Validations = validations
		if got := describe(New(spec).Validate(request(), nil)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCodeHasTheVariablesInUse(t *testing.T) {
	result := New(Spec{
		Variables: []registration.Variable{
			{Name: "pod", Expression: "object.spec"},
			{Name: "all", Expression: "object.metadata"},
			{Name: "allContainers", Expression: "variables.pod.containers"},
		},
		Validations: []registration.Validation{{Expression: "variables.allContainers == []"}},
	}).Validate(request(), nil)
	want := "variables.allContainers == []\nvariables.pod.containers\nobject.spec"
	if len(result.Violations) != 1 || result.Violations[0].Code != want {
		t.Errorf("got %+v, want the code %q", result, want)
	}
}
