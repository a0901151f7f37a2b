package rego

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	regoschema "github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego/schema"
	"github.com/open-policy-agent/opa/v1/ast"
)

func compile(t *testing.T, rules string) *Program {
	t.Helper()
	program, fault := Compile(&regoschema.Source{Rego: "package p\n" + rules})
	if fault != nil {
		t.Fatal(fault)
	}
	return program
}

// objecting is a rule that gives the message "no" if its conditions hold.
func objecting(conditions string) string { return `violation[{"msg": "no"}] {` + conditions + "}\n" }

func run(program *Program, unknowns ...Unknown) string {
	messages, open := program.Run(Input{
		Review:     map[string]any{"object": map[string]any{"replicas": int64(3)}, "userInfo": map[string]any{}},
		Parameters: map[string]any{"most": int64(2)},
		Inventory:  func([]string) (ast.Value, int) { return nil, 0 },
		Unknowns:   unknowns,
	})
	if open != nil {
		messages = append(messages, "? "+open.Error())
	}
	return strings.Join(messages, "; ")
}

const (
	tooMany = "input.review.object.replicas > input.parameters.most"
	tooFew  = "input.review.object.replicas < input.parameters.most"
)

func TestWhatIsUnknownCountsOnlyWhereItDecides(t *testing.T) {
	const isAdmin = "is_admin { input.review.userInfo.groups[_] == \"admins\" }\n"
	for rules, want := range map[string]string{
		objecting(tooMany): "no",
		objecting(tooFew):  "",

		isAdmin + objecting("not is_admin; "+tooMany):                            "? the user",
		isAdmin + objecting("not is_admin; "+tooFew):                             "",
		isAdmin + objecting("is_admin") + objecting(tooMany):                     "no; ? the user",
		isAdmin + objecting("r := input.review; r.object.paused; not is_admin"):  "",
		objecting(`json.patch({}, [{"op": "add", "path": "/a", "value": 1}]).a`): "no",
		objecting(`input.review.userInfo.username == "kim"`):                     "? the user",
		objecting(`object.get(input.review, "userInfo", 0) == 0`):                "? the user",
		objecting("time.now_ns() > 0; " + tooMany):                               "? its Rego calls time.now_ns",
		objecting("time.now_ns() > 0; " + tooFew):                                "",
		objecting(`count([n | n := rand.intn("a", 2)]) == 0`):                    "? its Rego calls rand.intn",
		objecting("not opa.runtime().env.STAGE"):                                 "? its Rego calls opa.runtime",
		objecting("count(external_data({}).errors) > 0"):                         "? its Rego calls external_data",
		objecting(`time.weekday([0, "Local"]) == "Monday"`):                      "? its Rego needs a time zone",
		objecting(`time.weekday([0, "UTC"]) == "Thursday"`):                      "no",

		`violation[{"msg": 1}] { true }`:                           "? its Rego gives a msg that is no string",
		`violation[{"message": "it is under another key"}] {true}`: "",
	} {
		if got := run(compile(t, rules), UnknownInReview(errors.New("the user"), "userInfo")); got != want {
			t.Errorf("%s\ngot %q, want %q", rules, got, want)
		}
	}
}

func TestARuleWithTwoValuesIsAViolation(t *testing.T) {
	got := run(compile(t, "size = 1\nsize = 2\n"+objecting("size > 0")))
	if want := "its Rego fails: complete rules must not produce multiple outputs"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNothingIsSent(t *testing.T) {
	complain := func(http.ResponseWriter, *http.Request) { t.Error("got a request") }
	server := httptest.NewServer(http.HandlerFunc(complain))
	defer server.Close()
	given := fmt.Sprintf("request := {\"method\": \"get\", \"url\": %q}\nschema := {\"$ref\": %[1]q}\n", server.URL)
	for _, rules := range []string{
		objecting("http.send(request)"),
		objecting("not http.send(request).body"),
		objecting("[r | r := http.send(request)] == []"),
		objecting("send(request) with input as {}") + "send(r) = 1 { false } else = http.send(r)",
		objecting("same(request) with same as http.send") + "same(r) = r",
		objecting("json.match_schema({}, schema)"),
		objecting("json.verify_schema(schema)"),
		"import future.keywords\n" + objecting("every r in [request] { http.send(r) }"),
	} {
		if got := run(compile(t, rules+"\n"+given)); !strings.HasPrefix(got, "? its Rego calls ") {
			t.Errorf("%s\ngot %q", rules, got)
		}
	}
}

func TestLongOrLargeWorkIsStopped(t *testing.T) {
	doubled := func(first, step string) string {
		return "twice(x) = y { y := " + step + " }\n" +
			objecting("count(json.marshal("+strings.Repeat("twice(", 50)+first+strings.Repeat(")", 50)+")) > 0")
	}
	for _, rules := range []string{
		objecting("count(numbers.range(1, 100000000000)) > 0"),
		objecting("n := numbers.range(1, 2000); n[_] + n[_] + n[_] < 0"),
		objecting(`count(net.cidr_expand("::/0")) > 0`),
		objecting(`count(sprintf("%999999d", [1])) > 0`),
		objecting(`s := concat("", ["abc" | numbers.range(1, 30000)[_]]); count(replace(s, "", s)) > 0`),
		objecting(`json.patch([1], [{"op": "copy", "from": "", "path": "/0"} | numbers.range(1, 60)[_]])`),
		doubled(`"a"`, `concat("", [x, x])`),
		doubled("[1]", "array.concat(x, x)"),
		doubled("1", "[x, x]"),
		doubled("1", "["+strings.Repeat("x, ", 1000)+"x]"),
	} {
		if got := run(compile(t, rules)); got != "? "+errTooLong.Error() {
			t.Errorf("%s\ngot %q", rules, got)
		}
	}
}

func TestCompileFollowsGatekeeper(t *testing.T) {
	const v0, v1 = `violation[{"msg": "no"}] { true }`, `violation contains {"msg": "no"} if true`
	type source = regoschema.Source
	for _, test := range []struct {
		source source
		want   string
	}{
		{source{Rego: "package p\n" + v1, Version: "v1"}, ""},
		{source{Rego: "package p\nimport future.keywords\n" + v1}, ""},
		{source{Rego: "package p\nimport data.lib.a\n" + objecting("a.b"), Libs: []string{"package lib.a\nb = 1"}}, ""},
		{source{Rego: "package p\n" + v0, Version: "v1"}, "`if` keyword is required before rule body (line 2 of rego)"},
		{source{Rego: "package p\nimport rego.v1\n" + v1}, "rego.v1 cannot be imported"},
		{source{Rego: "package p\nimport input.review\n" + v0}, "and not input.review (line 2 of rego)"},
		{source{Rego: "package p\ndeny { true }"}, "there is no rule named violation (line 1 of rego)"},
		{source{Rego: "package p\n\n" + objecting("data.users[_]")}, "and not data.users (line 3 of rego)"},
		{source{Rego: "package p\n" + objecting("size(1)")}, "undefined function size (line 2 of rego)"},
		{source{Rego: "package p\n" + v0, Libs: []string{"package helpers"}}, "must lie under lib (line 1 of libs[0])"},
		{source{Rego: "package p\n" + v0, Libs: []string{"package lib.a\nyes {"}}, "(line 2 of libs[0])"},
		{source{Rego: ""}, "empty module"},
	} {
		program, fault := Compile(&test.source)
		if test.want == "" && (fault != nil || run(program) != "no") ||
			test.want != "" && (fault == nil || !strings.Contains(fault.Error(), test.want)) {
			t.Errorf("%+v\ngot %v, want %q", test.source, fault, test.want)
		}
	}
}

func TestMentions(t *testing.T) {
	for conditions, want := range map[string]struct {
		kinds          []string
		testsNamespace bool
	}{
		`data.inventory.namespace[_][_].Service[_]; data.inventory.cluster.v1.Node[_]`: {
			[]string{"Service", "Node"}, false,
		},
		`data.inventory.namespace[input.review.namespace].v1.Pod`:      {kinds: []string{"Pod"}},
		`data.inventory.cluster.v1.Namespace[input.review.namespace]`:  {[]string{"Namespace"}, true},
		`data.inventory.cluster.v1.Node; data.inventory.cluster[_][_]`: {},
		`data.inventory`: {},
		`m := sprintf("%v", [input.review.namespace])`:   {},
		`object.get(input.review, "namespace", 0) == ""`: {testsNamespace: true},

		`n := input.review.namespace; m := sprintf("%v", [n])`:     {},
		`n := input.review.namespace; startswith(n, "team-")`:      {testsNamespace: true},
		`input.other.metadata.namespace != input.review.namespace`: {},
		`input.parameters.namespace == input.review.namespace`:     {testsNamespace: true},
	} {
		program := compile(t, objecting(conditions))
		if kinds := program.InventoryKinds(); !slices.Equal(kinds, want.kinds) {
			t.Errorf("%s reads %q", conditions, kinds)
		}
		if tests := program.TestsNamespace(); tests != want.testsNamespace {
			t.Errorf("%s tests the namespace: %v", conditions, tests)
		}
	}
}
